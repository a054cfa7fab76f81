#include "tool/code/named_code.h"

#include "tool/code/objects.h"
#include "tool/code/patterns.h"
#include "tool/run/features.h"
#include "tool/run/state.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_oset.h"

typedef struct {
    Address start, end;
    Function *function; /* NULL until an address in it is looked up */
    char name[];
} NamedRange;

static struct {
    OSet *ranges;
    Table functions; /* (start, hash of the name) -> Function */
    Table discarded; /* function -> the core's count of translations when all of its own were discarded */
} named;

static Word compare_range(const void *key, const void *element)
{
    Address address = *(const Address *)key;
    const NamedRange *range = element;
    return address < range->start ? -1 : address >= range->end;
}

static void give_name(Function *function, const char *name)
{
    function->name = memory_keep_text(name, VG_(strlen)(name));
    table_put(&named.functions, function->offset.value, table_hash_text(name), function);
    patterns_apply(function);
}

bool named_code_find(Address address, Extent *extent)
{
    NamedRange *range = named.ranges ? VG_(OSetGen_Lookup)(named.ranges, &address) : NULL;
    if (!range)
        return false;
    if (!range->function) {
        range->function = table_get(&named.functions, range->start, table_hash_text(range->name));
        if (!range->function || !VG_STREQ(range->function->name, range->name)) {
            range->function = code_add_function(&recorder.code, FUNCTION_GENERATED, NULL);
            range->function->object = objects_generated();
            range->function->offset.value = range->start;
            give_name(range->function, range->name);
        }
    }
    *extent = (Extent){range->function, 0, range->start, range->end};
    return true;
}

/* The core searches all its translations unless the range lies within one aligned piece. */
static void discard(Address start, Address end)
{
    enum { PIECE = 8192, MOST_PIECES = 8 };
    while (start < end) {
        Address size = end - start, room = PIECE - start % PIECE;
        if (size > room && size <= (Address)MOST_PIECES * PIECE)
            size = room;
        VG_(discard_translations)(start, size, "ctrace");
        start += size;
    }
}

static void retire(Address start, Address end)
{
    code_map_forget(start, end);
    FEATURES_CALL(code_forgotten, start, end);
    discard(start, end);
}

void named_code_remove(Address start, Address end)
{
    while (named.ranges) {
        VG_(OSetGen_ResetIterAt)(named.ranges, &start);
        NamedRange *range = VG_(OSetGen_Next)(named.ranges);
        if (!range || range->start >= end)
            break;
        VG_(OSetGen_Remove)(named.ranges, &range->start);
        if (range->function)
            retire(range->start, range->end);
        VG_(OSetGen_FreeNode)(named.ranges, range);
    }
}

/* Jumps within a discovered function have no helper, so all its blocks must go when a part gets a name. Once
 * is enough until something is translated again, however many parts follow. */
static void discard_function(const Function *function, Address bias)
{
    void *now = (void *)(uintptr_t)VG_(get_bbs_translated)();
    if (!function->counters.count || table_get(&named.discarded, function->id, 0) == now)
        return;
    table_put(&named.discarded, function->id, 0, now);

    Address low = UINTPTR_MAX, high = 0;
    for (size_t i = 0; i < function->counters.count; i++) {
        Address block = function->counters.items[i]->start.value + bias;
        low = block < low ? block : low;
        high = block > high ? block : high;
    }
    discard(low, high + 1);
}

typedef struct {
    Address start, end;
    const char *late_name;
    bool has_run;
} Clearing;

static void clear_function(Function *function, Address bias, void *data)
{
    Clearing *clearing = data;
    clearing->has_run = true;
    discard_function(function, bias);
    Address entry = function->offset.value;
    if (clearing->late_name && clearing->start <= entry && entry < clearing->end &&
        code_map_disown(function, clearing->end))
        give_name(function, clearing->late_name);
}

static void clear(Address start, Address end, const char *late_name)
{
    named_code_remove(start, end);
    Clearing clearing = {start, end, late_name, false};
    code_map_each_discovered(start, end, clear_function, &clearing);
    if (clearing.has_run)
        retire(start, end);
}

bool named_code_add(Address start, Address end, const char *name, bool may_be_late)
{
    if (code_map_is_described(start))
        return false;
    clear(start, end, may_be_late ? name : NULL);
    if (!named.ranges)
        named.ranges =
            VG_(OSetGen_Create)(offsetof(NamedRange, start), compare_range, VG_(malloc), "ctrace", VG_(free));
    NamedRange *range = VG_(OSetGen_AllocNode)(named.ranges, sizeof *range + VG_(strlen)(name) + 1);
    *range = (NamedRange){.start = start, .end = end};
    VG_(strcpy)(range->name, name);
    VG_(OSetGen_Insert)(named.ranges, range);
    return true;
}
