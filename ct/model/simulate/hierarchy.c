#include "model/simulate/hierarchy.h"

enum { PREFETCH_PAGE_SHIFT = 12, PREFETCH_AFTER_STEPS = 2, PREFETCH_DISTANCE = 5 };

/* Unused hints lead to way 0, which matches no line. The next few keep sets within lines of the real CPU's
 * cache.
 */
enum { UNUSED_WAYS = 8 };

/* In the last level, a way holds its line with this added if it was written. */
#define DIRTY ((uint64_t)1 << 63)

void hierarchy_init(Hierarchy *hierarchy, const HierarchyOptions *options)
{
    *hierarchy = (Hierarchy){.options = *options};
    size_t data_ways = geometry_ways(options->data);
    size_t ways = UNUSED_WAYS + data_ways + geometry_ways(options->instructions);
    uint64_t *lines = host_reserve(2 * ways * sizeof *lines, PAGES_SPARSE), *stamps = lines + ways;
    lines[0] = UINT64_MAX;
    hierarchy->data = cache_make(options->data, lines, stamps, UNUSED_WAYS);
    hierarchy->instructions = cache_make(options->instructions, lines, stamps, UNUSED_WAYS + data_ways);
    size_t last_bytes = geometry_ways(options->last) * sizeof *lines;
    hierarchy->last = cache_make(options->last, host_reserve(last_bytes, PAGES_HOT), NULL, 0);

    hierarchy->hinted[0] =
        hierarchy->data.set_mask && options->data.line_size <= HINTED_LINE_LIMIT && ways <= UINT16_MAX;
    hierarchy->hinted[1] = hierarchy->hinted[0] && hierarchy->instructions.set_mask &&
                           options->instructions.line_size == options->data.line_size;
}

void hierarchy_clear(Hierarchy *hierarchy)
{
    if (!hierarchy->clock)
        return;
    hierarchy->clock = 0;
    cache_clear(&hierarchy->instructions);
    cache_clear(&hierarchy->data);
    cache_clear(&hierarchy->last);
    __builtin_memset(hierarchy->hints, 0, sizeof hierarchy->hints);
    __builtin_memset(hierarchy->streams, 0, sizeof hierarchy->streams);
}

uint32_t hierarchy_longest_access(const Hierarchy *hierarchy)
{
    const HierarchyOptions *options = &hierarchy->options;
    uint32_t size = options->instructions.line_size;
    size = options->data.line_size < size ? options->data.line_size : size;
    return options->last.line_size < size ? options->last.line_size : size;
}

uint32_t hierarchy_reach(const Hierarchy *hierarchy, AccessKind kind, uint32_t size)
{
    if (!hierarchy->hinted[kind == ACCESS_FETCH] || (kind == ACCESS_WRITE && hierarchy->options.write_back))
        return hierarchy_reach_never(hierarchy);
    return size - 1;
}

static inline Outcome touch_last_line(Hierarchy *hierarchy, uint64_t line, bool dirties)
{
    const Cache *last = &hierarchy->last;
    uint64_t *set = last->lines + cache_set_start(last, line, last->associativity), moving = set[0];
    for (uint32_t i = 1; (moving & ~DIRTY) != line; i++) {
        if (i == last->associativity || !moving) {
            set[0] = line | (dirties ? DIRTY : 0);
            return moving & DIRTY ? OUTCOME_DIRTY_MISS : OUTCOME_LAST_MISS;
        }
        uint64_t next = set[i];
        set[i] = moving;
        moving = next;
    }
    set[0] = moving | (dirties ? DIRTY : 0);
    return OUTCOME_FIRST_MISS;
}

static inline Outcome touch_last(Hierarchy *hierarchy, uint64_t address, uint32_t size, bool dirties)
{
    uint64_t line = address >> hierarchy->last.line_shift;
    Outcome outcome = touch_last_line(hierarchy, line, dirties);
    if (LIKELY_TRUE((address + size - 1) >> hierarchy->last.line_shift == line))
        return outcome;
    Outcome second = touch_last_line(hierarchy, line + 1, dirties);
    return second > outcome ? second : outcome;
}

static void prefetch(Hierarchy *hierarchy, uint64_t address)
{
    Stream *stream = &hierarchy->streams[(address >> PREFETCH_PAGE_SHIFT) % PREFETCH_STREAMS];
    uint64_t line = address >> hierarchy->last.line_shift;
    if (line == stream->line)
        return;
    if (line == stream->line + 1 && stream->run >= 0)
        stream->run += stream->run < PREFETCH_AFTER_STEPS;
    else if (line == stream->line - 1 && stream->run <= 0)
        stream->run -= stream->run > -PREFETCH_AFTER_STEPS;
    else
        stream->run = 0;
    stream->line = line;
    if (stream->run == PREFETCH_AFTER_STEPS)
        touch_last_line(hierarchy, line + PREFETCH_DISTANCE, false);
    else if (stream->run == -PREFETCH_AFTER_STEPS)
        touch_last_line(hierarchy, line - PREFETCH_DISTANCE, false);
}

Outcome hierarchy_finish(Hierarchy *hierarchy, AccessKind kind, uint64_t address, uint32_t size,
                         bool missed_first)
{
    bool dirties = kind == ACCESS_WRITE && hierarchy->options.write_back;
    if (LIKELY_FALSE(!missed_first)) {
        if (dirties)
            touch_last(hierarchy, address, size, true);
        return OUTCOME_HIT;
    }
    if (LIKELY_FALSE(hierarchy->options.prefetch))
        prefetch(hierarchy, address);
    return touch_last(hierarchy, address, size, dirties);
}
