#include "tool/code/named_code.h"

#include "tool/code/code_map.h"
#include "tool/code/named_ranges.h"
#include "tool/run/features.h"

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

static void forget_what_ran(Address start, Address end)
{
    code_map_forget(start, end);
    FEATURES_CALL(code_forgotten, start, end);
    discard(start, end);
}

void named_code_remove(Address start, Address end)
{
    for (NamedRange range; named_ranges_remove_one(start, end, &range);)
        if (range.function)
            forget_what_ran(range.start, range.end);
}

/* Jumps within a discovered function have no helper, so all its blocks must go when a part gets a name. Once
 * is enough until something is translated again, however many parts follow. */
static void discard_function(const Function *function, Address bias)
{
    static Table discarded; /* function -> the core's count of translations when that was last done */
    void *now = (void *)(uintptr_t)VG_(get_bbs_translated)();
    if (!function->counters.count || table_get(&discarded, function->id, 0) == now)
        return;
    table_put(&discarded, function->id, 0, now);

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
        named_ranges_name_function(function, clearing->late_name);
}

static void clear(Address start, Address end, const char *late_name)
{
    named_code_remove(start, end);
    Clearing clearing = {start, end, late_name, false};
    code_map_each_discovered(start, end, clear_function, &clearing);
    if (clearing.has_run)
        forget_what_ran(start, end);
}

bool named_code_add(Address start, Address end, const char *name, bool may_be_late)
{
    if (code_map_is_described(start))
        return false;
    clear(start, end, may_be_late ? name : NULL);
    named_ranges_add(start, end, name);
    return true;
}
