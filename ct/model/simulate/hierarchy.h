/* The simulated memory system: an instruction cache and a data cache in front of one last-level cache.
 *
 * Writes allocate. An access that straddles two lines touches both, and is one miss if either misses. With
 * write-back, the first level writes through and the last level keeps a dirty bit. The prefetcher watches
 * first-level misses for runs of adjacent lines within a page, and loads ahead of them into the last level.
 *
 * Nearly every access hits the first level, so a table of *hints* guesses the way of each line there. A guess
 * is checked against the way, so a stale hint is harmless, and a right one makes a hit in any way free of
 * branches. Both first-level caches share the table: instructions are told from data by their *key*. */
#ifndef MODEL_HIERARCHY_H
#define MODEL_HIERARCHY_H

#include "model/simulate/cache.h"

typedef enum { ACCESS_FETCH, ACCESS_READ, ACCESS_WRITE } AccessKind;

/* Each outcome implies those before it. */
typedef enum { OUTCOME_HIT, OUTCOME_FIRST_MISS, OUTCOME_LAST_MISS, OUTCOME_DIRTY_MISS } Outcome;

typedef struct {
    Geometry instructions, data, last;
    bool write_back, prefetch;
} HierarchyOptions;

enum { HINT_COUNT = 1 << 14, HINTED_LINE_LIMIT = 128, PREFETCH_STREAMS = 8 };

typedef struct {
    uint64_t line;
    int32_t run; /* steps to an adjacent line in a row; negative downwards */
} Stream;

typedef struct {
    uint16_t hints[HINT_COUNT];
    uint64_t clock; /* the last stamp */
    Cache instructions, data;
    Cache
        last; /* too large for the real CPU's cache, so it has no stamps: each set is kept in order of use */
    bool hinted[2]; /* for data and for instructions; hints work in the data cache's lines */
    Stream streams[PREFETCH_STREAMS];
    HierarchyOptions options;
} Hierarchy;

void hierarchy_init(Hierarchy *hierarchy, const HierarchyOptions *options);
/* Empties the caches. */
void hierarchy_clear(Hierarchy *hierarchy);

/* Turns an address into its key and back. The key of a low address still fits a signed 32-bit constant. */
static inline uint64_t hierarchy_key(AccessKind kind, uint64_t address)
{
    return kind == ACCESS_FETCH ? address ^ (UINT64_MAX << 31) : address;
}

static inline const Cache *hierarchy_first_level(const Hierarchy *hierarchy, AccessKind kind)
{
    return kind == ACCESS_FETCH ? &hierarchy->instructions : &hierarchy->data;
}

/* The longest access: no more than two lines of any cache may be touched. */
uint32_t hierarchy_longest_access(const Hierarchy *hierarchy);

/* The *reach* of an access, for hierarchy_guess: how far its last byte is from its first. It fits a byte. */
uint32_t hierarchy_reach(const Hierarchy *hierarchy, AccessKind kind, uint32_t size);

/* A reach for which no hint is ever right. */
static inline uint32_t hierarchy_reach_never(const Hierarchy *hierarchy)
{
    return hierarchy->hinted[0] ? hierarchy->options.data.line_size : UINT8_MAX;
}

/* Whether the access is a plain hit in the first level, and then in which way: renewing that way's stamp is
 * all that it would do. `lines` and `line_shift` are the data cache's, which a loop keeps in
 * registers.
 *
 * The hint is looked up by the access's first byte, and the way is compared with the line of its last. That
 * also rejects an access that straddles two lines: of two adjacent lines one is even and one odd, and the
 * hint for an even line only ever leads to even ones. */
static inline bool hierarchy_guess(const Hierarchy *hierarchy, const uint64_t *lines, uint32_t line_shift,
                                   uint64_t key, uint32_t reach, uint32_t *way)
{
    *way = hierarchy->hints[(key >> line_shift) % HINT_COUNT];
    return lines[*way] == (key + reach) >> line_shift;
}

/* Touches one line of a first-level cache, and leaves a hint for it. */
static inline __attribute__((always_inline)) bool hierarchy_misses_line(Hierarchy *hierarchy, bool fetches,
                                                                        uint64_t key)
{
    const Cache *cache = fetches ? &hierarchy->instructions : &hierarchy->data;
    uint64_t line = key >> cache->line_shift;
    uint32_t way = cache_way(cache, line);
    if (hierarchy->hinted[fetches])
        hierarchy->hints[line % HINT_COUNT] = way;
    return cache_fill(cache, way, line, ++hierarchy->clock);
}

/* The first half of an access. No other access's first half depends on the second, which can therefore wait.
 */
static inline __attribute__((always_inline)) bool hierarchy_misses_first(Hierarchy *hierarchy, bool fetches,
                                                                         uint64_t key, uint32_t size)
{
    uint32_t shift = fetches ? hierarchy->instructions.line_shift : hierarchy->data.line_shift;
    bool missed = hierarchy_misses_line(hierarchy, fetches, key);
    if (LIKELY_FALSE((key + size - 1) >> shift != key >> shift))
        missed |= hierarchy_misses_line(hierarchy, fetches, key + size - 1);
    return missed;
}

/* Starts to bring into the real CPU's cache the set that the second half will need. One of 16 ways fills two
 * of that cache's lines. */
static inline __attribute__((always_inline)) void hierarchy_prepare_last(const Hierarchy *hierarchy,
                                                                         uint64_t address)
{
    const Cache *last = &hierarchy->last;
    uint32_t start = cache_set_start(last, address >> last->line_shift, last->associativity);
    __builtin_prefetch(&last->lines[start]);
    __builtin_prefetch(&last->lines[start + last->associativity - 1]);
}

/* The second half. After a hit it is needed only for a write, with write-back. */
Outcome hierarchy_finish(Hierarchy *hierarchy, AccessKind kind, uint64_t address, uint32_t size,
                         bool missed_first);

#endif
