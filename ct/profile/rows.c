/* The index is open-addressed. It is made lazily, so a table that is only appended to
 * never pays for hashing. */
#include "profile/rows.h"

#include <glib.h>
#include <string.h>
#include <sys/mman.h>

/* Page faults would otherwise take a third of the time of a large report. */
#define HUGE_PAGE ((size_t)2 << 20)

static void prefer_huge_pages(char *data, size_t size)
{
    size_t lead = (uintptr_t)data % 4096;
    if (size >= 2 * HUGE_PAGE)
        madvise(data - lead, size + lead, MADV_HUGEPAGE);
}

void *rows_allocate(size_t count, size_t size)
{
    char *data = g_malloc0_n(count + 1, size);
    prefer_huge_pages(data, (count + 1) * size);
    return data;
}

void rows_init(struct rows *rows, size_t row_size, size_t key_size)
{
    *rows = (struct rows){.row_size = row_size, .key_size = key_size, .end = 1, .indexed = 1, .capacity = 4};
    rows->data = g_malloc0_n(rows->capacity, row_size);
}

void rows_clear(struct rows *rows)
{
    g_free(rows->data);
    g_free(rows->slots);
    *rows = (struct rows){0};
}

void rows_reserve(struct rows *rows, size_t capacity)
{
    if (capacity <= rows->capacity)
        return;
    if (capacity > (size_t)1 << 31)
        g_error("a table of the profile needs more than 2^31 rows");
    rows->data = g_realloc_n(rows->data, capacity, rows->row_size);
    rows->capacity = capacity;
    prefer_huge_pages(rows->data, capacity * rows->row_size);
}

/* With the hash in the slot, neither a collision nor growth has to touch a row, which would miss the cache.
 */
struct rows_slot {
    uint32_t id, hash;
};

uint64_t rows_hash(const void *key, size_t size)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word;
        memcpy(&word, (const char *)key + at, 4);
        hash = (hash + word) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return hash;
}

/* The slot of the row with this key, or else an empty one, which is given the hash. */
static struct rows_slot *find_slot(const struct rows *rows, const void *key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct rows_slot *slot = &rows->slots[at & (rows->slot_count - 1)];
        if (!slot->id)
            slot->hash = hash;
        if (!slot->id || (slot->hash == hash && memcmp(rows_at(rows, slot->id), key, rows->key_size) == 0))
            return slot;
    }
}

static void grow_index(struct rows *rows)
{
    g_autofree struct rows_slot *old = rows->slots;
    size_t old_count = rows->slot_count;
    rows->slot_count = (size_t)1 << g_bit_storage(2 * (size_t)rows->end);
    rows->slots = rows_allocate(rows->slot_count, sizeof *rows->slots);
    for (size_t at = 0; at < old_count; at++)
        if (old[at].id)
            *find_slot(rows, rows_at(rows, old[at].id), old[at].hash) = old[at];
}

static struct rows_slot *search(struct rows *rows, const void *key)
{
    if (3 * rows->slot_count < 4 * (size_t)rows->end)
        grow_index(rows);
    for (; rows->indexed < rows->end; rows->indexed++) {
        const char *row = rows_at(rows, rows->indexed);
        struct rows_slot *slot = find_slot(rows, row, rows_hash(row, rows->key_size));
        if (!slot->id)
            slot->id = rows->indexed;
    }
    return find_slot(rows, key, rows_hash(key, rows->key_size));
}

uint32_t rows_find(struct rows *rows, const void *key)
{
    return search(rows, key)->id;
}

uint32_t rows_intern(struct rows *rows, const void *key)
{
    struct rows_slot *slot = search(rows, key);
    if (!slot->id) {
        memcpy(rows_add(rows), key, rows->key_size);
        slot->id = rows->indexed++;
    }
    return slot->id;
}

void rows_rekey(struct rows *rows)
{
    g_clear_pointer(&rows->slots, g_free);
    rows->slot_count = 0;
    rows->indexed = 1;
}

static uint32_t group_of(const struct rows *rows, uint32_t id, size_t field)
{
    return *(const uint32_t *)((const char *)rows_at(rows, id) + field);
}

uint32_t *rows_group(struct rows *rows, size_t field, uint32_t group_end)
{
    uint32_t *starts = rows_allocate((size_t)group_end + 1, sizeof *starts);
    bool sorted = true;
    for (uint32_t id = 1; id < rows->end; id++) {
        starts[group_of(rows, id, field)]++;
        sorted &= group_of(rows, id - 1, field) <= group_of(rows, id, field);
    }
    uint32_t start = 1;
    for (uint32_t group = 0; group <= group_end; group++) {
        uint32_t count = starts[group];
        starts[group] = start;
        start += count;
    }
    if (sorted)
        return starts;

    g_autofree uint32_t *next = g_memdup2(starts, group_end * sizeof *starts);
    char *data = rows_allocate(rows->end, rows->row_size);
    for (uint32_t id = 1; id < rows->end; id++)
        memcpy(data + next[group_of(rows, id, field)]++ * rows->row_size, rows_at(rows, id), rows->row_size);
    g_free(rows->data);
    rows->data = data;
    rows->capacity = rows->end;
    rows_rekey(rows);
    return starts;
}
