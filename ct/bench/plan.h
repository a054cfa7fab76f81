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

/* Adds copies of the limits that the suite files give to `name`, which is the benchmark or one of its
 * regions. A later section's limits replace the earlier ones on the same event, and leave the others. */
void plan_add_limits(GPtrArray *limits, const struct options *options, const struct benchmark *benchmark,
                     const char *name);

/* Warns of the sections with settings that have had no effect. */
void plan_warn_of_unmatched_sections(const struct options *options);

#endif
