/* One set-associative cache that replaces its least recently used line.
 *
 * A *line* is an address divided by the line size, and a *way* is a place for one, numbered through the whole
 * cache. A line stays in its way until it is evicted, and age is kept as a stamp beside it. So a hit is one
 * store, and other facts about a line can be kept in arrays by way. Line 0, which no program can touch, marks
 * a free way. */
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

/* The arrays are zeroed. The cache takes geometry_ways() of their items, from `first_way` on. */
Cache cache_make(Geometry geometry, uint64_t *lines, uint64_t *stamps, uint32_t first_way);

/* The way that holds the line, or else the one that it should replace. */
static inline __attribute__((always_inline)) uint32_t cache_find(const Cache *cache, uint64_t line,
                                                                 uint32_t associativity)
{
    uint32_t first = cache->first_way + (line & cache->set_mask) * associativity;
    const uint64_t *lines = cache->lines + first, *stamps = cache->stamps + first;
    /* Neither loop has a branch on the data, which the host's predictor could not learn. */
    uint32_t found = associativity;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < associativity; i++)
        found = lines[i] == line ? i : found;
    if (found < associativity)
        return first + found;

    uint64_t oldest = UINT64_MAX;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < associativity; i++) {
        found = stamps[i] < oldest ? i : found;
        oldest = stamps[i] < oldest ? stamps[i] : oldest;
    }
    return first + found;
}

/* cache_find, unrolled for the usual associativities. */
uint32_t cache_way(const Cache *cache, uint64_t line);

/* Puts the line in the way that cache_way gave, and says whether that was a miss. Stamps only grow. */
static inline bool cache_fill(const Cache *cache, uint32_t way, uint64_t line, uint64_t stamp)
{
    bool missed = cache->lines[way] != line;
    cache->lines[way] = line;
    cache->stamps[way] = stamp;
    return missed;
}

#endif
