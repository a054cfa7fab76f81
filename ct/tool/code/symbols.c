#include "tool/code/symbols.h"

#include "tool/valgrind/core.h"

#include <elf.h>

static bool is_code(const ElfFile *elf, uintptr_t offset)
{
    for (size_t i = 0; i < elf->segments.count; i++)
        if (offset - elf->segments.items[i].offset < elf->segments.items[i].size &&
            elf->segments.items[i].protection & VKI_PROT_EXEC)
            return true;
    return false;
}

/* valgrind.h starts such a name with _vgw or _vgr, and a number. */
static bool is_wrapper(const char *name)
{
    return name[0] == '_' && name[1] == 'v' && name[2] == 'g' && (name[3] == 'w' || name[3] == 'r') &&
           VG_(isdigit)(name[4]);
}

void symbols_add(Symbols *symbols, const ElfFile *elf, const ElfTable *table)
{
    /* Growing step by step would leave as much memory behind as the array takes. */
    symbols->sized.capacity = symbols->sized.count + table->symbols_size / sizeof(ELF(Sym)) + 1;
    symbols->sized.items = host_resize(symbols->sized.items, symbols->sized.capacity * sizeof(SymbolEntry));
    for (size_t at = 0; at + sizeof(ELF(Sym)) <= table->symbols_size; at += sizeof(ELF(Sym))) {
        ELF(Sym) symbol;
        __builtin_memcpy(&symbol, table->symbols + at, sizeof symbol);
        if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS || !symbol.st_value ||
            symbol.st_name >= table->names_size || !is_code(elf, symbol.st_value))
            continue;
        int type = ELF32_ST_TYPE(symbol.st_info);
        SymbolEntry entry = {symbol.st_value, table->names + symbol.st_name,
                             symbol.st_size < INT32_MAX ? symbol.st_size : INT32_MAX,
                             type != STT_NOTYPE || ELF32_ST_BIND(symbol.st_info) != STB_LOCAL,
                             type == STT_GNU_IFUNC};
        char first = *entry.name;
        /* clang gives the parts of a function no type, and hand-written assembly often has none. */
        bool may_be_code =
            type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT || type == STT_NOTYPE;
        if (entry.size && first && may_be_code) {
            array_push(&symbols->sized, entry);
            symbols->has_wrappers |= is_wrapper(entry.name);
        } else if (!entry.size && first && (type == STT_FUNC || type == STT_NOTYPE)) {
            if (first != '$' && first != '.') /* those mark kinds of content, not functions */
                array_push(&symbols->sizeless, entry);
        }
    }
}

static bool comes_before(const SymbolEntry *a, const SymbolEntry *b)
{
    return a->offset != b->offset ? a->offset < b->offset : a->size < b->size;
}

/* A merge sort. The core's own sort moves bytes one by one, which a library of 50,000 symbols makes felt. */
static void sort(SymbolEntry *entries, SymbolEntry *scratch, size_t count)
{
    size_t half = count / 2;
    if (!half)
        return;
    sort(entries, scratch, half);
    sort(entries + half, scratch, count - half);
    if (!comes_before(&entries[half], &entries[half - 1]))
        return;
    for (size_t i = 0; i < half; i++)
        scratch[i] = entries[i];
    for (size_t left = 0, right = half, to = 0; left < half; to++)
        entries[to] = right < count && comes_before(&entries[right], &scratch[left]) ? entries[right++]
                                                                                     : scratch[left++];
}

void symbols_sort(Symbols *symbols)
{
    SymbolEntry *scratch =
        host_resize(NULL, ((symbols->sized.count + symbols->sizeless.count) / 2 + 1) * sizeof *scratch);
    sort(symbols->sized.items, scratch, symbols->sized.count);
    sort(symbols->sizeless.items, scratch, symbols->sizeless.count);
    host_release(scratch);
}

/* How many of the entries start before the offset. */
static size_t count_before(const SymbolEntries *entries, uintptr_t offset)
{
    size_t low = 0, high = entries->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (entries->items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The shorter name is better, not counting its version, then one with a version, then the alphabet decides.
 * But an MPI function is known by the name of its profiling interface. */
static bool is_better(const char *name, const char *other)
{
    if (VG_STREQN(5, name, "PMPI_") && VG_STREQ(name + 1, other))
        return true;
    if (VG_STREQN(5, other, "PMPI_") && VG_STREQ(other + 1, name))
        return false;
    size_t length = VG_(strcspn)(name, "@"), other_length = VG_(strcspn)(other, "@");
    if (length != other_length)
        return length < other_length;
    return name[length] != other[length] ? name[length] == '@' : VG_(strcmp)(name, other) < 0;
}

/* Where symbols overlap, each ends where the next starts. Of those with one start, the shortest has its whole
 * range, and each longer one has what it adds. */
bool symbols_find(const Symbols *symbols, uintptr_t offset, Symbol *symbol)
{
    const SymbolEntry *entries = symbols->sized.items;
    size_t next = count_before(&symbols->sized, offset + 1), i = next;
    if (!next)
        return false;
    uintptr_t start = entries[next - 1].offset;
    while (i > 0 && entries[i - 1].offset == start && entries[i - 1].size > offset - start)
        i--;
    if (i == next)
        return false;
    *symbol = (Symbol){start, start + entries[i].size, entries[i].name};
    if (i > 0 && entries[i - 1].offset == start)
        symbol->start += entries[i - 1].size;
    if (next < symbols->sized.count && entries[next].offset < symbol->end)
        symbol->end = entries[next].offset;
    for (size_t other = i + 1; other < next && entries[other].size == entries[i].size; other++)
        if (is_better(entries[other].name, symbol->name))
            symbol->name = entries[other].name;
    return true;
}

const SymbolEntry *symbols_sizeless(const Symbols *symbols, uintptr_t offset)
{
    const SymbolEntries *all = &symbols->sizeless;
    const SymbolEntry *best = NULL;
    for (size_t i = count_before(all, offset); i < all->count && all->items[i].offset == offset; i++) {
        const SymbolEntry *entry = &all->items[i];
        if (!best || (entry->is_function != best->is_function ? entry->is_function
                                                              : VG_(strcmp)(entry->name, best->name) < 0))
            best = entry;
    }
    return best;
}

bool symbols_is_resolver(const Symbols *symbols, uintptr_t offset)
{
    const SymbolEntries *all = &symbols->sized;
    for (size_t i = count_before(all, offset); i < all->count && all->items[i].offset == offset; i++)
        if (all->items[i].is_resolver)
            return true;
    return false;
}

const char *symbols_name_at(const Symbols *symbols, uintptr_t offset, size_t index)
{
    size_t first = count_before(&symbols->sized, offset),
           count = count_before(&symbols->sized, offset + 1) - first;
    if (index < count)
        return symbols->sized.items[first + index].name;
    index -= count;
    const SymbolEntries *all = &symbols->sizeless;
    for (size_t i = count_before(all, offset); i < all->count && all->items[i].offset == offset; i++)
        if (all->items[i].is_function && index-- == 0)
            return all->items[i].name;
    return NULL;
}
