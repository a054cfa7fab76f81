/* One set-associative cache that replaces its least recently used line.
 *
 * A *line* is an address divided by the line size, and a *way* is a place for one, numbered through the whole
 * cache. A line stays in its way until it is evicted, and age is kept as a stamp beside it. So a hit is one
 * store, and other facts about a line can be kept in arrays by way. Line 0, which no program can touch,
 * stands for a free way. */
#ifndef MODEL_CACHE_H
#define MODEL_CACHE_H

#include "model/host.h"

typedef struct {
    uint32_t size, associativity, line_size;
} Geometry;

enum { CACHE_SMALLEST_LINE = 16, CACHE_LARGEST_LINE = 4096 };

/* Why no cache can have this geometry, or NULL. */
const char *geometry_fault(Geometry geometry);
/* Trades sets for ways until the number of sets is a power of two, keeping about the same size. */
Geometry geometry_rounded(Geometry geometry);

static inline uint32_t geometry_ways(Geometry geometry)
{
    return geometry.size / geometry.line_size;
}

typedef struct {
    uint64_t *lines, *stamps; /* by way */
    uint32_t first_way;       /* caches can share the two arrays */
    uint32_t associativity, set_mask, line_shift;
} Cache;

/* Empties the cache. */
void cache_clear(const Cache *cache);

/* The arrays are zeroed. The cache takes geometry_ways() of their items, from `first_way` on. */
Cache cache_make(Geometry geometry, uint64_t *lines, uint64_t *stamps, uint32_t first_way);

static inline uint32_t cache_set_start(const Cache *cache, uint64_t line, uint32_t associativity)
{
    return cache->first_way + (line & cache->set_mask) * associativity;
}

/* Keeps the compiler from turning a conditional move into a branch, which the real CPU could not predict. */
#define OPAQUE(variable) __asm__("" : "+r"(variable))

/* cache_way, not unrolled. */
uint32_t cache_way_slowly(const Cache *cache, uint64_t line);

/* The way that holds the line, or else the one that it should replace. */
static inline __attribute__((always_inline)) uint32_t cache_way(const Cache *cache, uint64_t line)
{
    enum { USUAL = 8 };
    if (cache->associativity != USUAL)
        return cache_way_slowly(cache, line);
    uint32_t start = cache_set_start(cache, line, USUAL), found = USUAL;
    const uint64_t *lines = cache->lines + start, *stamps = cache->stamps + start;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < USUAL; i++) {
        found = lines[i] == line ? i : found;
        OPAQUE(found);
    }
    if (found < USUAL)
        return start + found;

    uint64_t oldest = UINT64_MAX; /* a stamp, with its way in the low bits */
#pragma GCC unroll 8
    for (uint32_t i = 0; i < USUAL; i++) {
        uint64_t age = stamps[i] * USUAL + i;
        oldest = age < oldest ? age : oldest;
        OPAQUE(oldest);
    }
    return start + oldest % USUAL;
}

/* Puts the line in the way that cache_way gave, and says whether that was a miss. Stamps only grow. */
static inline bool cache_fill(const Cache *cache, uint32_t way, uint64_t line, uint64_t stamp)
{
    bool missed = cache->lines[way] != line;
    cache->lines[way] = line;
    cache->stamps[way] = stamp;
    return missed;
}

#endif
