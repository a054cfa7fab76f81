#include "model/simulate/line_use.h"

enum { PIECES_SHIFT = 5, ONE_ACCESS_COST = 1000 };

void line_use_init(LineUse *use, Hierarchy *hierarchy)
{
    const HierarchyOptions *options = &hierarchy->options;
    size_t ways[LEVELS] = {hierarchy->instructions.first_way + geometry_ways(options->instructions),
                           geometry_ways(options->last)};
    use->hierarchy = hierarchy;
    hierarchy->last.stamps = host_reserve(ways[LEVEL_LAST] * sizeof(uint64_t), PAGES_SPARSE);
    for (int level = 0; level < LEVELS; level++) {
        use->uses[level] = host_reserve(ways[level] * sizeof(Use), PAGES_SPARSE);
        use->filled[level] = host_reserve(ways[level] * sizeof(uint32_t), PAGES_SPARSE);
    }
}

static uint32_t piece_shift(const Cache *cache)
{
    return cache->line_shift > PIECES_SHIFT ? cache->line_shift - PIECES_SHIFT : 0;
}

static void judge(LineUse *use, int level, const Cache *cache, Use *line)
{
    if (line->loader.context && line->accesses)
        use->judge(use->owner, &line->loader, level, ONE_ACCESS_COST / line->accesses,
                   (1U << cache->line_shift) - (__builtin_popcount(line->touched) << piece_shift(cache)));
    line->loader.context = 0;
}

/* Gives the line's way, and sets `missed` if it had to be loaded. */
static uint32_t load(LineUse *use, int level, const Cache *cache, uint64_t line, const Loader *loader,
                     bool *missed)
{
    uint32_t way = cache_way(cache, line);
    bool was_free = !cache->stamps[way];
    *missed = cache_fill(cache, way, line, ++use->hierarchy->clock);
    if (was_free)
        use->filled[level][use->filled_count[level]++] = way;
    if (*missed) {
        judge(use, level, cache, &use->uses[level][way]);
        use->uses[level][way] = (Use){.loader = *loader};
    }
    return way;
}

/* The bytes are within one line. */
static void touch(const Cache *cache, Use *line, uint64_t address, uint32_t size)
{
    uint32_t offset = address & ((1U << cache->line_shift) - 1);
    uint32_t first = offset >> piece_shift(cache), last = (offset + size - 1) >> piece_shift(cache);
    line->touched |= (UINT32_MAX << first) & (UINT32_MAX >> (31 - last));
    line->accesses += line->accesses != UINT32_MAX;
}

/* The bytes are within one line of each cache. */
static Outcome access_piece(LineUse *use, AccessKind kind, uint64_t address, uint32_t size,
                            const Loader *loader)
{
    const Cache *first = hierarchy_first_level(use->hierarchy, kind), *last = &use->hierarchy->last;
    uint64_t last_line = address >> last->line_shift;
    bool first_missed, last_missed = false;
    uint32_t way = load(use, LEVEL_FIRST, first, hierarchy_key(kind, address) >> first->line_shift, loader,
                        &first_missed);
    Use *line = &use->uses[LEVEL_FIRST][way];
    if (first_missed)
        line->last_way = load(use, LEVEL_LAST, last, last_line, loader, &last_missed);
    touch(first, line, address, size);
    if (last->lines[line->last_way] == last_line)
        touch(last, &use->uses[LEVEL_LAST][line->last_way], address, size);
    return last_missed ? OUTCOME_LAST_MISS : first_missed ? OUTCOME_FIRST_MISS : OUTCOME_HIT;
}

Outcome line_use_access(LineUse *use, AccessKind kind, uint64_t address, uint32_t size, const Loader *loader)
{
    uint32_t shift = hierarchy_first_level(use->hierarchy, kind)->line_shift;
    if (use->hierarchy->last.line_shift < shift)
        shift = use->hierarchy->last.line_shift;
    uint32_t room = (1U << shift) - (address & ((1U << shift) - 1));
    if (size <= room)
        return access_piece(use, kind, address, size, loader);
    Outcome first = access_piece(use, kind, address, room, loader);
    Outcome second = access_piece(use, kind, address + room, size - room, loader);
    return second > first ? second : first;
}

void line_use_settle(LineUse *use)
{
    const Hierarchy *hierarchy = use->hierarchy;
    for (int level = 0; level < LEVELS; level++) {
        for (size_t i = 0; i < use->filled_count[level]; i++) {
            uint32_t way = use->filled[level][i];
            const Cache *cache = level == LEVEL_LAST                       ? &hierarchy->last
                                 : way < hierarchy->instructions.first_way ? &hierarchy->data
                                                                           : &hierarchy->instructions;
            judge(use, level, cache, &use->uses[level][way]);
        }
    }
}

void line_use_clear(LineUse *use)
{
    line_use_settle(use);
    use->filled_count[LEVEL_FIRST] = use->filled_count[LEVEL_LAST] = 0;
}

void line_use_map_contexts(LineUse *use, uint32_t (*change)(uint32_t context, const void *data),
                           const void *data)
{
    for (int level = 0; level < LEVELS; level++) {
        for (size_t i = 0; i < use->filled_count[level]; i++) {
            Loader *loader = &use->uses[level][use->filled[level][i]].loader;
            if (loader->context)
                loader->context = change(loader->context, data);
        }
    }
}
