/* Turns the sources into the list of what to run: asks each for its benchmarks, gives those their settings,
 * and chooses among them. */
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include "bench/benchmark.h"

/* The benchmarks that are needed, in order. For the base of --against, a source that cannot be listed gets
 * only a warning, since it may be new. */
GPtrArray *plan_make(const struct options *options, bool is_base, GError **error);

/* Whether --filter keeps this name. */
bool plan_keeps(const struct options *options, const char *name);

/* The limits of a benchmark, or of one of its regions: the last that the suite files give it. */
const GPtrArray *plan_limits(const struct options *options, const struct benchmark *benchmark,
                             const char *name);

/* Warns of the sections that have given their settings to no benchmark. */
void plan_warn_of_unmatched_sections(const struct options *options);

#endif
