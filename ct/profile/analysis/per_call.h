/* What --trace-calls found, as reports show it. Costs are instructions.
 *
 * The recorder counts a function's calls by thread, but not by path. So a filter can choose a thread, and a
 * focus leaves only the functions that it names, since it keeps all their calls. An exclusion leaves none,
 * since it would change what each call cost. */
#ifndef PROFILE_PER_CALL_H
#define PROFILE_PER_CALL_H

#include "profile/analysis/analysis.h"

struct per_call {
    uint32_t function;
    struct cost_bin all;
    GArray *bins;       /* of struct cost_bin, in the order of their costs */
    GPtrArray *slowest; /* of const struct slow_call *: up to SLOWEST_CALLS, costliest first */
};

/* A struct per_call for each traced function that the filter leaves, the one with the costliest call first.
 */
GPtrArray *per_call_list(struct analysis *analysis);

/* Adds the calls of another function to these. */
void per_call_add(struct per_call *calls, const struct per_call *more);

enum per_call_figure {
    PER_CALL_MINIMUM,
    PER_CALL_MEDIAN,
    PER_CALL_MEAN,
    PER_CALL_P99,
    PER_CALL_MAXIMUM,
    PER_CALL_FIGURES
};

/* "minimum", "median", "mean", "p99" and "maximum". */
const char *per_call_figure_name(enum per_call_figure figure);

/* The median is the lowest cost that at least half of the calls do not exceed, and p99 the same for 99%. Each
 * is exact if the calls in its bin all cost the same, and within 0.4% otherwise. The mean is rounded. */
uint64_t per_call_figure(const struct per_call *calls, enum per_call_figure figure);

/* The nodes of analysis_site_tree from a root down to the call, as an array of uint32_t. It is empty if the
 * recorder had to fold the call's path. */
GArray *per_call_path(struct analysis *analysis, const struct slow_call *call);

#endif
