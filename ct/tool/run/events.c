#include "tool/run/events.h"

#include "tool/run/options.h"

typedef enum { ALWAYS, CACHES, WRITE_BACK, BRANCHES, LINE_USE, BUS, SYSTEM, SYSTEM_CPU, HEAP } Group;

static const struct {
    const char *name;
    Group group;
} table[EVENT_KINDS] = {
    [EVENT_IR] = {"Ir", ALWAYS},
    [EVENT_DR] = {"Dr", CACHES},
    [EVENT_DW] = {"Dw", CACHES},
    [EVENT_I1MR] = {"I1mr", CACHES},
    [EVENT_D1MR] = {"D1mr", CACHES},
    [EVENT_D1MW] = {"D1mw", CACHES},
    [EVENT_ILMR] = {"ILmr", CACHES},
    [EVENT_DLMR] = {"DLmr", CACHES},
    [EVENT_DLMW] = {"DLmw", CACHES},
    [EVENT_ILDMR] = {"ILdmr", WRITE_BACK},
    [EVENT_DLDMR] = {"DLdmr", WRITE_BACK},
    [EVENT_DLDMW] = {"DLdmw", WRITE_BACK},
    [EVENT_BC] = {"Bc", BRANCHES},
    [EVENT_BCM] = {"Bcm", BRANCHES},
    [EVENT_BI] = {"Bi", BRANCHES},
    [EVENT_BIM] = {"Bim", BRANCHES},
    [EVENT_ACCESS_COST_1] = {"AcCost1", LINE_USE},
    [EVENT_SPATIAL_LOSS_1] = {"SpLoss1", LINE_USE},
    [EVENT_ACCESS_COST_2] = {"AcCost2", LINE_USE},
    [EVENT_SPATIAL_LOSS_2] = {"SpLoss2", LINE_USE},
    [EVENT_GE] = {"Ge", BUS},
    [EVENT_SYSTEM_COUNT] = {"sysCount", SYSTEM},
    [EVENT_SYSTEM_TIME] = {"sysTime", SYSTEM},
    [EVENT_SYSTEM_CPU_TIME] = {"sysCpuTime", SYSTEM_CPU},
    [EVENT_ALLOCS] = {"Allocs", HEAP},
    [EVENT_ALLOC_BYTES] = {"AllocBytes", HEAP},
    [EVENT_TEMP_ALLOCS] = {"TempAllocs", HEAP},
    [EVENT_PEAK_BYTES] = {"PeakBytes", HEAP},
    [EVENT_LEAK_BYTES] = {"LeakBytes", HEAP},
};

static struct {
    Columns columns;
    Event by_column[EVENT_KINDS];
    uint32_t count;
} events;

void events_init(void)
{
    const bool wanted[] = {
        [ALWAYS] = true,
        [CACHES] = options.cache_sim,
        [WRITE_BACK] = options.cache_sim && options.write_back && !options.cache_use,
        [BRANCHES] = options.branch_sim,
        [LINE_USE] = options.cache_use,
        [BUS] = options.collect_bus,
        [SYSTEM] = options.system_time != SYSTEM_TIME_OFF,
        [SYSTEM_CPU] = options.system_time == SYSTEM_TIME_NSEC,
        [HEAP] = options.collect_heap,
    };
    for (Event event = 0; event < EVENT_KINDS; event++) {
        if (wanted[table[event].group]) {
            events.columns.of[event] = events.count;
            events.by_column[events.count++] = event;
        }
    }
}

uint32_t events_count(void)
{
    return events.count;
}

const char *events_name(uint32_t column)
{
    return table[events.by_column[column]].name;
}

const Columns *events_columns(void)
{
    return &events.columns;
}

bool events_are_probed(void)
{
    return events.count > 1 && table[events.by_column[1]].group != HEAP;
}

void events_add_part(uint64_t *totals, const uint64_t *part)
{
    for (uint32_t column = 0; column < events.count; column++) {
        if (events.by_column[column] == EVENT_PEAK_BYTES)
            totals[column] = part[column] > totals[column] ? part[column] : totals[column];
        else if (events.by_column[column] == EVENT_LEAK_BYTES)
            totals[column] = part[column];
        else
            totals[column] += part[column];
    }
}

void events_describe(Output *out)
{
    static const char *const units[] = {
        [SYSTEM_TIME_MSEC] = "ms", [SYSTEM_TIME_USEC] = "us", [SYSTEM_TIME_NSEC] = "ns"};
    if (events.columns.of[EVENT_SYSTEM_TIME])
        output_format(out, "event: sysTime : sysTime (elapsed %s)\n", units[options.system_time]);
    if (events.columns.of[EVENT_SYSTEM_CPU_TIME])
        output_string(out, "event: sysCpuTime : sysCpuTime (system cpu ns)\n");
    output_string(out, "events:");
    for (uint32_t column = 0; column < events.count; column++)
        output_format(out, " %s", table[events.by_column[column]].name);
    output_char(out, '\n');
}

/* The summary has Callgrind's layout to the space, since scripts cut it up. A figure may be split in two. */
typedef struct {
    Int whole, first, second;
} Widths;

typedef struct {
    uint64_t first, second;
} Split;

static Int width_of(uint64_t number)
{
    char text[32];
    return VG_(sprintf)(text, "%'llu", (ULong)number);
}

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void print_count(const char *label, Widths widths, uint64_t count)
{
    VG_(umsg)("%-15s%'*llu\n", label, widths.whole, (ULong)count);
}

static void print_split(const char *label, Widths widths, Split split, const char *first, const char *second)
{
    VG_(umsg)
    ("%-15s%'*llu  (%'*llu %s + %'*llu %s)\n", label, widths.whole, (ULong)split.first + split.second,
     widths.first, (ULong)split.first, first, widths.second, (ULong)split.second, second);
}

static void print_rates(const char *label, Widths widths, Split part, Split whole, const char *first_gap,
                        const char *second_gap)
{
    VG_(umsg)
    ("%-15s%*.1f%% (%*.1f%%%s+ %*.1f%%%s)\n", label, widths.whole,
     percent(part.first + part.second, whole.first + whole.second), widths.first,
     percent(part.first, whole.first), first_gap, widths.second, percent(part.second, whole.second),
     second_gap);
}

static void print_caches(const uint64_t *cost, Widths widths)
{
    print_count("I1  misses:", widths, cost[EVENT_I1MR]);
    print_count("LLi misses:", widths, cost[EVENT_ILMR]);
    VG_(umsg)("I1  miss rate: %*.2f%%\n", widths.whole, percent(cost[EVENT_I1MR], cost[EVENT_IR]));
    VG_(umsg)("LLi miss rate: %*.2f%%\n\n", widths.whole, percent(cost[EVENT_ILMR], cost[EVENT_IR]));

    Split data = {cost[EVENT_DR], cost[EVENT_DW]};
    Split first = {cost[EVENT_D1MR], cost[EVENT_D1MW]}, last = {cost[EVENT_DLMR], cost[EVENT_DLMW]};
    print_split("D   refs:", widths, data, "rd", "wr");
    print_split("D1  misses:", widths, first, "rd", "wr");
    print_split("LLd misses:", widths, last, "rd", "wr");
    print_rates("D1  miss rate:", widths, first, data, "   ", "  ");
    print_rates("LLd miss rate:", widths, last, data, "   ", "  ");
    VG_(umsg)("\n");

    data.first += cost[EVENT_IR];
    first.first += cost[EVENT_I1MR];
    last.first += cost[EVENT_ILMR];
    print_split("LL refs:", widths, first, "rd", "wr");
    print_split("LL misses:", widths, last, "rd", "wr");
    print_rates("LL miss rate:", widths, last, data, "   ", "  ");
}

static void print_branches(const uint64_t *cost, Widths widths)
{
    Split all = {cost[EVENT_BC], cost[EVENT_BI]}, wrong = {cost[EVENT_BCM], cost[EVENT_BIM]};
    VG_(umsg)("\n");
    print_split("Branches:", widths, all, "cond", "ind");
    print_split("Mispredicts:", widths, wrong, "cond", "ind");
    print_rates("Mispred rate:", widths, wrong, all, "     ", "   ");
}

static void print_heap(const uint64_t *cost, Widths widths)
{
    VG_(umsg)("\n");
    print_count("Allocations:", widths, cost[EVENT_ALLOCS]);
    print_count("  temporary:", widths, cost[EVENT_TEMP_ALLOCS]);
    print_count("Bytes in all:", widths, cost[EVENT_ALLOC_BYTES]);
    print_count("  at the peak:", widths, cost[EVENT_PEAK_BYTES]);
    print_count("  at the end:", widths, cost[EVENT_LEAK_BYTES]);
}

void events_print_summary(const uint64_t *totals)
{
    uint64_t cost[EVENT_KINDS] = {0};
    uint32_t shown = 1;
    VG_(umsg)("Events    :");
    for (uint32_t column = 0; column < events.count; column++) {
        VG_(umsg)(" %s", table[events.by_column[column]].name);
        cost[events.by_column[column]] = totals[column];
        shown = totals[column] ? column + 1 : shown;
    }
    VG_(umsg)("\nCollected :");
    for (uint32_t column = 0; column < shown; column++)
        VG_(umsg)(" %llu", (ULong)totals[column]);
    VG_(umsg)("\n\n");

    Widths widths = {width_of(cost[EVENT_IR]), width_of(cost[options.cache_sim ? EVENT_DR : EVENT_BC]),
                     width_of(cost[options.cache_sim ? EVENT_DW : EVENT_BI])};
    print_count("I   refs:", widths, cost[EVENT_IR]);
    if (options.cache_sim)
        print_caches(cost, widths);
    if (options.branch_sim)
        print_branches(cost, widths);
    if (options.collect_heap)
        print_heap(cost, widths);
}
