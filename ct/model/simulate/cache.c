#include "model/simulate/cache.h"

static bool is_power_of_two(uint32_t number)
{
    return number && !(number & (number - 1));
}

const char *geometry_fault(Geometry geometry)
{
    if (!is_power_of_two(geometry.line_size))
        return "the line size is not a power of two";
    if (geometry.line_size < CACHE_SMALLEST_LINE || geometry.line_size > CACHE_LARGEST_LINE)
        return "the line size is not between 16 and 4096";
    if (geometry.size <= geometry.line_size)
        return "the cache is no larger than one line";
    uint64_t set_size = (uint64_t)geometry.associativity * geometry.line_size;
    if (!set_size || geometry.size % set_size || !is_power_of_two(geometry.size / set_size))
        return "the number of sets, size / (associativity * line size), is not a power of two";
    return NULL;
}

Geometry geometry_rounded(Geometry geometry)
{
    uint64_t set_size = (uint64_t)geometry.associativity * geometry.line_size;
    if (!set_size || geometry.size < set_size)
        return geometry;
    uint32_t sets = 1U << (31 - __builtin_clz(geometry.size / set_size));
    geometry.associativity = (geometry_ways(geometry) + sets / 2) / sets;
    geometry.size = sets * geometry.associativity * geometry.line_size;
    return geometry;
}

Cache cache_make(Geometry geometry, uint64_t *lines, uint64_t *stamps, uint32_t first_way)
{
    REQUIRE(!geometry_fault(geometry));
    return (Cache){.lines = lines,
                   .stamps = stamps,
                   .first_way = first_way,
                   .associativity = geometry.associativity,
                   .set_mask = geometry_ways(geometry) / geometry.associativity - 1,
                   .line_shift = __builtin_ctz(geometry.line_size)};
}

void cache_clear(const Cache *cache)
{
    size_t bytes = (size_t)(cache->set_mask + 1) * cache->associativity * sizeof(uint64_t);
    __builtin_memset(cache->lines + cache->first_way, 0, bytes);
    if (cache->stamps)
        __builtin_memset(cache->stamps + cache->first_way, 0, bytes);
}

uint32_t cache_way_slowly(const Cache *cache, uint64_t line)
{
    uint32_t start = cache_set_start(cache, line, cache->associativity), oldest = start;
    for (uint32_t way = start; way < start + cache->associativity; way++) {
        if (cache->lines[way] == line)
            return way;
        oldest = cache->stamps[way] < cache->stamps[oldest] ? way : oldest;
    }
    return oldest;
}
