#include "tool/code/unwind_table.h"

#include "tool/valgrind/core.h"

/* The one layout of .eh_frame_hdr that linkers write: 32-bit entries relative to its start. */
typedef struct {
    uint8_t version, frame_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t start, entry;
    } table[];
} UnwindIndex;

typedef struct {
    uint32_t length;       /* of what follows this field */
    uint32_t common_entry; /* 0 in a common entry, which has none of the fields below */
    int32_t start;         /* relative to this field, or absolute in code that is not position-independent */
    uint32_t size;
    uint8_t rest[]; /* the length of the augmentation, the augmentation, and the instructions */
} UnwindEntry;

static bool find_in_index(const ElfFile *elf, Address bias, Address address, UnwindRow *row)
{
    enum { UNSIGNED_32 = 0x03, SIGNED_32_FROM_START = 0x3b };
    uintptr_t origin = elf->unwind_index.start;
    size_t size = elf->unwind_index.end - origin;
    const UnwindIndex *index = (const UnwindIndex *)(origin + bias);
    if (size < sizeof *index || !core_is_readable(origin + bias, size) || index->version != 1 ||
        index->count_encoding != UNSIGNED_32 || index->table_encoding != SIGNED_32_FROM_START ||
        index->count > (size - sizeof *index) / sizeof *index->table)
        return false;

    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (origin + bias + index->table[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low)
        *row = (UnwindRow){origin + index->table[low - 1].start, origin + index->table[low - 1].entry};
    return low;
}

static Int compare_rows(const void *left, const void *right)
{
    const UnwindRow *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void read_rows(ElfFile *elf, Address bias)
{
    uintptr_t at = elf->unwind_entries.start, end = elf->unwind_entries.end;
    if (at == end || !core_is_readable(at + bias, end - at))
        return;
    while (end - at >= sizeof(UnwindEntry)) {
        const UnwindEntry *entry = (const UnwindEntry *)(at + bias);
        if (entry->length > end - at - sizeof entry->length)
            break;
        if (entry->length && entry->common_entry)
            array_push(&elf->unwind_rows, (UnwindRow){at + offsetof(UnwindEntry, start) + entry->start, at});
        at += sizeof entry->length + entry->length;
    }
    VG_(ssort)(elf->unwind_rows.items, elf->unwind_rows.count, sizeof(UnwindRow), compare_rows);
    elf->unwind_entries = (OffsetRange){0};
}

static bool find_in_rows(ElfFile *elf, Address bias, Address address, UnwindRow *row)
{
    read_rows(elf, bias);
    size_t low = 0, high = elf->unwind_rows.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (elf->unwind_rows.items[middle].start <= address - bias)
            low = middle + 1;
        else
            high = middle;
    }
    if (low)
        *row = elf->unwind_rows.items[low - 1];
    return low;
}

/* The instructions of a function's entry begin by advancing to the code that changes something. */
static bool starts_in_mid_frame(const UnwindEntry *entry)
{
    enum { DEFINE_CFA_FIRST = 0x0c, DEFINE_CFA_LAST = 0x0f, KIND_MASK = 0xc0, SAVED_REGISTER = 0x80 };
    size_t size = sizeof entry->length + entry->length;
    if (size <= sizeof *entry || !core_is_readable((Addr)entry, size) ||
        size <= sizeof *entry + 1 + entry->rest[0])
        return false;
    uint8_t first = entry->rest[1 + entry->rest[0]];
    return (DEFINE_CFA_FIRST <= first && first <= DEFINE_CFA_LAST) || (first & KIND_MASK) == SAVED_REGISTER;
}

bool unwind_table_find(ElfFile *elf, Address bias, Address address, UnwindRange *range)
{
    UnwindRow row;
    if (!find_in_index(elf, bias, address, &row) && !find_in_rows(elf, bias, address, &row))
        return false;
    const UnwindEntry *entry = (const UnwindEntry *)(row.entry + bias);
    Address start = row.start + bias;
    if (!core_is_readable((Addr)entry, sizeof *entry) ||
        ((Address)&entry->start + entry->start != start && (uint32_t)entry->start != start))
        return false;
    *range = (UnwindRange){start, start + entry->size, starts_in_mid_frame(entry)};
    return address < range->end;
}
