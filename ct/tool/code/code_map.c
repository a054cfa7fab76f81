#include "tool/code/code_map.h"

#include "tool/code/named_ranges.h"
#include "tool/code/names.h"
#include "tool/code/patterns.h"
#include "tool/code/unwind_table.h"
#include "tool/run/features.h"
#include "tool/run/state.h"

enum { CACHE_SIZE = 1024, PAGE_SHIFT = 12 };

/* A page on which an address has been looked up. */
typedef struct {
    Address number;
    ARRAY(Address) discovered;
} CodePage;

/* The first bytes of a generated function, as they were when it was discovered. */
typedef struct {
    size_t size;
    char bytes[64];
} Opening;

static struct {
    Table openings;   /* function -> Opening, until it is disowned */
    Table functions;  /* (object, offset of an entry or a cold part) -> Function */
    Table discovered; /* run-time address -> Function */
    Table pages;      /* page number -> CodePage */
    struct {
        Address address;
        Extent extent;
    } cache[CACHE_SIZE];
} map;

/* The symbol's bounds are run-time addresses here. */
static bool find_symbol(const Mapping *mapping, Address address, Symbol *symbol)
{
    if (!symbols_find(&mapping->object->symbols, address - mapping->bias, symbol))
        return false;
    symbol->start += mapping->bias;
    symbol->end += mapping->bias;
    return true;
}

static const SymbolEntry *sizeless_symbol(const Mapping *mapping, Address address)
{
    return symbols_sizeless(&mapping->object->symbols, address - mapping->bias);
}

static Function *known_function(const Mapping *mapping, Address entry)
{
    return table_get(&map.functions, mapping->object->id, entry - mapping->bias);
}

static void keep_opening(const Function *function)
{
    Opening *opening = memory_keep(sizeof *opening);
    const char *code = (const char *)function->offset.value;
    opening->size = sizeof opening->bytes;
    while (opening->size && !core_is_readable((Addr)code, opening->size))
        opening->size /= 2;
    VG_(memcpy)(opening->bytes, code, opening->size);
    table_put(&map.openings, function->id, 0, opening);
}

static Function *function_at(const Mapping *mapping, Address entry, const char *symbol)
{
    Function *function = known_function(mapping, entry);
    if (function)
        return function;
    Object *object = mapping->object;
    uintptr_t offset = entry - mapping->bias;
    function = names_add_function(object, offset, symbol);
    table_put(&map.functions, object->id, offset, function);
    if (object->generated)
        keep_opening(function);
    patterns_apply(function);
    for (size_t i = 0; (symbol = symbols_name_at(&object->symbols, offset, i)); i++)
        FEATURES_CALL(symbol_found, function, symbol);
    return function;
}

/* The length of "foo" in "foo.cold" or "foo.cold.2", or 0. With -fbasic-block-sections, clang also splits off
 * "foo.__part.1", and "foo.eh" for the landing pads. */
static size_t cold_part_of(const char *name)
{
    static const char *const suffixes[] = {".cold", ".__part", ".eh"};
    for (const char *dot = name; (dot = VG_(strchr)(dot, '.')); dot++) {
        for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
            size_t length = VG_(strlen)(suffixes[i]);
            if (VG_STREQN(length, dot, suffixes[i]) && (dot[length] == '\0' || dot[length] == '.'))
                return dot - name;
        }
    }
    return 0;
}

static bool may_own_cold_part(const Mapping *mapping, const Extent *from)
{
    return from && !extent_is_discovered(from) && from->function->object == mapping->object &&
           from->function->kind == FUNCTION_CODE;
}

/* A jump into a cold part comes from its function. Otherwise only the name can tell. If several static
 * functions have that name, one that has already run is preferred. */
static Function *owner_of_cold_part(const Mapping *mapping, const Symbol *part, const Extent *from)
{
    if (may_own_cold_part(mapping, from))
        return from->function;
    const SymbolEntries *all = &mapping->object->symbols.sized;
    size_t length = cold_part_of(part->name);
    Symbol best = *part;
    for (const SymbolEntry *entry = all->items; entry < all->items + all->count; entry++)
        if (VG_STREQN(length, entry->name, part->name) &&
            (!entry->name[length] || entry->name[length] == '@') &&
            (best.start == part->start || known_function(mapping, entry->offset + mapping->bias)))
            find_symbol(mapping, entry->offset + mapping->bias, &best);
    return function_at(mapping, best.start, best.name);
}

static Function *function_of_symbol(const Mapping *mapping, const Symbol *symbol, const Extent *from)
{
    Function *function = known_function(mapping, symbol->start);
    if (function)
        return function;
    if (!cold_part_of(symbol->name))
        return function_at(mapping, symbol->start, symbol->name);
    function = owner_of_cold_part(mapping, symbol, from);
    table_put(&map.functions, mapping->object->id, symbol->start - mapping->bias, function);
    return function;
}

static bool find_stubs(const Mapping *mapping, Address address, Extent *extent)
{
    Object *object = mapping->object;
    for (size_t i = 0; i < object->elf.stubs.count; i++) {
        OffsetRange range = object->elf.stubs.items[i];
        if (address - mapping->bias < range.start || address - mapping->bias >= range.end)
            continue;
        if (!object->stubs) {
            object->stubs = code_add_function(&recorder.code, FUNCTION_STUB, ".plt");
            object->stubs->object = object;
            object->stubs->offset.value = range.start;
        }
        *extent =
            (Extent){object->stubs, mapping->bias, range.start + mapping->bias, range.end + mapping->bias};
        return true;
    }
    return false;
}

bool code_map_is_stub(Address address)
{
    Extent extent;
    return find_stubs(objects_mapping(address), address, &extent);
}

static CodePage *code_page(Address address)
{
    CodePage *page = table_get(&map.pages, address >> PAGE_SHIFT, 0);
    if (!page) {
        page = host_allocate(sizeof *page);
        page->number = address >> PAGE_SHIFT;
        table_put(&map.pages, page->number, 0, page);
    }
    return page;
}

static Function *discover(const Mapping *mapping, Address address, const Extent *from)
{
    Function *function = table_get(&map.discovered, address, 0);
    if (function)
        return function;
    const SymbolEntry *symbol = sizeless_symbol(mapping, address);
    bool joins = from && extent_is_discovered(from) && from->function->object == mapping->object &&
                 !(symbol && symbol->is_function);
    function = joins ? from->function : function_at(mapping, address, NULL);
    table_put(&map.discovered, address, 0, function);
    array_push(&code_page(address)->discovered, address);
    return function;
}

static Extent look_up(Address address, const Extent *from)
{
    const Mapping *mapping = objects_mapping(address);
    Extent extent = {.bias = mapping->bias};
    Symbol symbol;
    code_page(address);
    if (find_stubs(mapping, address, &extent))
        return extent;
    if (find_symbol(mapping, address, &symbol))
        return (Extent){function_of_symbol(mapping, &symbol, from), mapping->bias, symbol.start, symbol.end};
    UnwindRange range;
    if (unwind_table_find(&mapping->object->elf, mapping->bias, address, &range)) {
        extent.start = range.start;
        extent.end = range.end;
        /* An unwind entry can span several symbols. The code between them is discovered. */
        Symbol other;
        if (!find_symbol(mapping, extent.start, &other) && !find_symbol(mapping, extent.end - 1, &other)) {
            /* The entry for a signal's return code starts a byte early, for the unwinder's sake. */
            if (!sizeless_symbol(mapping, extent.start) && address > extent.start &&
                sizeless_symbol(mapping, extent.start + 1))
                extent.start++;
            if (range.in_mid_frame && may_own_cold_part(mapping, from) &&
                !known_function(mapping, extent.start))
                table_put(&map.functions, mapping->object->id, extent.start - mapping->bias, from->function);
            extent.function = function_at(mapping, extent.start, NULL);
            return extent;
        }
    }
    const NamedRange *named = named_ranges_find(address);
    if (named)
        return (Extent){named->function, 0, named->start, named->end};
    return (Extent){discover(mapping, address, from), mapping->bias, 0, 0};
}

Extent code_map_find(Address address, const Extent *from)
{
    size_t at = (address ^ address >> 10) % CACHE_SIZE;
    if (map.cache[at].address != address || !map.cache[at].extent.function) {
        map.cache[at].extent = look_up(address, from);
        map.cache[at].address = address;
    }
    return map.cache[at].extent;
}

bool code_map_is_known(Address address)
{
    return code_map_is_described(address) || table_get(&map.discovered, address, 0);
}

bool code_map_continues_at(const Extent *from, Address address)
{
    return extent_contains(from, address) || code_map_find(address, from).function == from->function;
}

bool code_map_returns_within(const Extent *caller, Address return_address)
{
    if (!extent_is_discovered(caller))
        return extent_contains(caller, return_address);
    return code_map_find(return_address, caller).function == caller->function;
}

static void forget_on_page(CodePage *page, Address start, Address end)
{
    for (size_t i = page->discovered.count; i-- > 0;) {
        Address address = page->discovered.items[i];
        if (start <= address && address < end) {
            table_remove(&map.discovered, address, 0);
            page->discovered.items[i] = page->discovered.items[--page->discovered.count];
        }
    }
    if (start <= page->number << PAGE_SHIFT && page->number < end >> PAGE_SHIFT) {
        table_remove(&map.pages, page->number, 0);
        array_release(&page->discovered);
        host_release(page);
    }
}

typedef ARRAY(CodePage *) CodePages;

static CodePages pages_in(Address start, Address end)
{
    /* Most ranges are data, and some are huge, so walk whichever is shorter: the range or the known pages. */
    Address first = start >> PAGE_SHIFT, last = (end - 1) >> PAGE_SHIFT;
    bool by_range = last - first < map.pages.capacity;
    CodePages pages = {0};
    for (size_t i = 0; by_range ? i <= last - first : i < map.pages.capacity; i++) {
        CodePage *page = by_range ? table_get(&map.pages, first + i, 0) : map.pages.entries[i].value;
        if (page && first <= page->number && page->number <= last)
            array_push(&pages, page);
    }
    return pages;
}

bool code_map_forget(Address start, Address end)
{
    objects_forget(start, end); /* even if none of that part has run */
    CodePages pages = pages_in(start, end);
    if (!pages.count)
        return false;
    for (size_t i = 0; i < pages.count; i++)
        forget_on_page(pages.items[i], start, end);
    array_release(&pages);
    VG_(memset)(map.cache, 0, sizeof map.cache);
    return true;
}

bool code_map_is_described(Address address)
{
    const Mapping *mapping = objects_mapping(address);
    Symbol symbol;
    Extent extent;
    UnwindRange range;
    return find_stubs(mapping, address, &extent) || find_symbol(mapping, address, &symbol) ||
           unwind_table_find(&mapping->object->elf, mapping->bias, address, &range);
}

void code_map_each_discovered(Address start, Address end, void (*visit)(Function *, Address bias, void *data),
                              void *data)
{
    CodePages pages = pages_in(start, end);
    for (size_t i = 0; i < pages.count; i++) {
        for (size_t j = 0; j < pages.items[i]->discovered.count; j++) {
            Address address = pages.items[i]->discovered.items[j];
            if (start <= address && address < end)
                visit(table_get(&map.discovered, address, 0), objects_mapping(address)->bias, data);
        }
    }
    array_release(&pages);
}

bool code_map_disown(const Function *function, Address end)
{
    const Opening *opening = table_get(&map.openings, function->id, 0);
    if (!opening)
        return false;
    Address entry = function->offset.value;
    size_t size = end - entry < opening->size ? end - entry : opening->size;
    if (!core_is_readable(entry, size) || VG_(memcmp)((const void *)entry, opening->bytes, size) != 0)
        return false;
    table_remove(&map.openings, function->id, 0);
    table_remove(&map.functions, function->object->id, entry);
    return true;
}
