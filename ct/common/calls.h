/* What the recorder and the reports both know of --trace-calls.
 *
 * The costs of single calls are counted in *bins*. Each cost below 256 has a bin of its own, and each
 * doubling after that is cut into 128. So the costs in one bin differ by less than 0.8%. */
#ifndef COMMON_CALLS_H
#define COMMON_CALLS_H

#include <stdint.h>

/* The number of the slowest calls that are kept for each function. */
enum { SLOWEST_CALLS = 10 };

/* How a traced call ended. docs/format.md gives these numbers. */
enum call_ending { CALL_RETURNED, CALL_UNWOUND, CALL_UNFINISHED };

struct cost_bin {
    uint64_t count, sum, lowest, highest;
};

/* Bins are numbered in the order of their costs. */
static inline uint32_t cost_bin_index(uint64_t cost)
{
    enum { BITS = 7 };
    uint32_t shift = 63 - BITS - (uint32_t)__builtin_clzll(cost | 1 << BITS);
    return (shift << BITS) + (uint32_t)(cost >> shift);
}

static inline void cost_bin_add(struct cost_bin *bin, const struct cost_bin *more)
{
    if (!bin->count || more->lowest < bin->lowest)
        bin->lowest = more->lowest;
    if (more->highest > bin->highest)
        bin->highest = more->highest;
    bin->count += more->count;
    bin->sum += more->sum;
}

#endif
