/* Arithmetic on lists of costs, which hold one number per event. */
#ifndef PROFILE_COSTS_H
#define PROFILE_COSTS_H

#include <stdbool.h>
#include <stdint.h>

static inline void costs_add(uint64_t *sum, const uint64_t *costs, uint32_t count)
{
    for (uint32_t event = 0; event < count; event++)
        sum[event] += costs[event];
}

/* Stops at zero. */
static inline void costs_subtract(uint64_t *rest, const uint64_t *costs, uint32_t count)
{
    for (uint32_t event = 0; event < count; event++)
        rest[event] -= costs[event] < rest[event] ? costs[event] : rest[event];
}

static inline void costs_lower_to(uint64_t *costs, const uint64_t *ceiling, uint32_t count)
{
    for (uint32_t event = 0; event < count; event++)
        if (costs[event] > ceiling[event])
            costs[event] = ceiling[event];
}

static inline void costs_raise_to(uint64_t *costs, const uint64_t *floor, uint32_t count)
{
    for (uint32_t event = 0; event < count; event++)
        if (costs[event] < floor[event])
            costs[event] = floor[event];
}

static inline bool costs_are_zero(const uint64_t *costs, uint32_t count)
{
    for (uint32_t event = 0; event < count; event++)
        if (costs[event])
            return false;
    return true;
}

#endif
