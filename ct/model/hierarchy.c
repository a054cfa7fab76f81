#include "model/hierarchy.h"

enum { PREFETCH_PAGE_SHIFT = 12, PREFETCH_AFTER_STEPS = 2, PREFETCH_DISTANCE = 5 };

/* Way 0 belongs to neither first-level cache. Unused hints lead there, and it matches no line. */
static size_t first_level_bytes(const HierarchyOptions *options)
{
    return (1 + (size_t)geometry_ways(options->instructions) + geometry_ways(options->data)) *
           sizeof(uint64_t);
}

static size_t last_level_bytes(const HierarchyOptions *options)
{
    return (size_t)geometry_ways(options->last) * sizeof(uint64_t);
}

void hierarchy_init(Hierarchy *hierarchy, const HierarchyOptions *options)
{
    hierarchy->options = *options;
    options = &hierarchy->options;
    uint64_t *lines = host_reserve(first_level_bytes(options), PAGES_SPARSE);
    uint64_t *stamps = host_reserve(first_level_bytes(options), PAGES_SPARSE);
    hierarchy->data = cache_make(options->data, lines, stamps, 1);
    hierarchy->instructions =
        cache_make(options->instructions, lines, stamps, 1 + geometry_ways(options->data));
    lines[0] = UINT64_MAX;
    hierarchy->last = cache_make(options->last, host_reserve(last_level_bytes(options), PAGES_SPARSE),
                                 host_reserve(last_level_bytes(options), PAGES_SPARSE), 0);
    hierarchy->dirty = options->write_back ? host_reserve(geometry_ways(options->last), PAGES_SPARSE) : NULL;

    hierarchy->hinted[0] = hierarchy->data.set_mask && options->data.line_size <= HINTED_LINE_LIMIT;
    hierarchy->hinted[1] = hierarchy->hinted[0] && hierarchy->instructions.set_mask &&
                           options->instructions.line_size == options->data.line_size;
    for (size_t i = 0; i < HINT_COUNT; i++)
        hierarchy->hints[i] = 0;
    for (size_t i = 0; i < PREFETCH_STREAMS; i++)
        hierarchy->streams[i] = (Stream){0};
}

void hierarchy_release(Hierarchy *hierarchy)
{
    const HierarchyOptions *options = &hierarchy->options;
    host_unreserve(hierarchy->data.lines, first_level_bytes(options));
    host_unreserve(hierarchy->data.stamps, first_level_bytes(options));
    host_unreserve(hierarchy->last.lines, last_level_bytes(options));
    host_unreserve(hierarchy->last.stamps, last_level_bytes(options));
    if (hierarchy->dirty)
        host_unreserve(hierarchy->dirty, geometry_ways(options->last));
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
    if (!hierarchy->hinted[kind == ACCESS_FETCH] || (kind == ACCESS_WRITE && hierarchy->dirty))
        return hierarchy_reach_never(hierarchy);
    return size - 1;
}

static Outcome touch_last_line(Hierarchy *hierarchy, uint64_t line, bool writes)
{
    uint32_t way = cache_way(&hierarchy->last, line);
    bool missed = cache_fill(&hierarchy->last, way, line, ++hierarchy->clock);
    if (!hierarchy->dirty)
        return missed ? OUTCOME_LAST_MISS : OUTCOME_FIRST_MISS;
    bool was_dirty = hierarchy->dirty[way];
    hierarchy->dirty[way] = writes || (was_dirty && !missed);
    return !missed ? OUTCOME_FIRST_MISS : was_dirty ? OUTCOME_DIRTY_MISS : OUTCOME_LAST_MISS;
}

static Outcome touch_last(Hierarchy *hierarchy, uint64_t address, uint32_t size, bool writes)
{
    uint64_t line = address >> hierarchy->last.line_shift;
    Outcome outcome = touch_last_line(hierarchy, line, writes);
    if (LIKELY_TRUE((address + size - 1) >> hierarchy->last.line_shift == line))
        return outcome;
    Outcome second = touch_last_line(hierarchy, line + 1, writes);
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

static inline bool misses_first_line(Hierarchy *hierarchy, const Cache *cache, uint64_t line, bool hinted)
{
    uint32_t way = cache_way(cache, line);
    if (hinted)
        hierarchy->hints[line % HINT_COUNT] = way;
    return cache_fill(cache, way, line, ++hierarchy->clock);
}

Outcome hierarchy_access(Hierarchy *hierarchy, AccessKind kind, uint64_t address, uint32_t size)
{
    const Cache *cache = hierarchy_first_level(hierarchy, kind);
    bool hinted = hierarchy->hinted[kind == ACCESS_FETCH], writes = kind == ACCESS_WRITE;
    uint64_t key = hierarchy_key(kind, address), line = key >> cache->line_shift;
    bool missed = misses_first_line(hierarchy, cache, line, hinted);
    if ((key + size - 1) >> cache->line_shift != line)
        missed |= misses_first_line(hierarchy, cache,
                                    hierarchy_key(kind, address + size - 1) >> cache->line_shift, hinted);
    if (!missed) {
        if (writes && hierarchy->dirty)
            touch_last(hierarchy, address, size, true);
        return OUTCOME_HIT;
    }
    if (hierarchy->options.prefetch)
        prefetch(hierarchy, address);
    return touch_last(hierarchy, address, size, writes);
}
