/* How many times each source line ran, over the whole profile.
 *
 * A line ran as often as its most often run instruction. So, as in gcov, the line of a loop's test counts
 * once more than its body. Where a line was compiled several times, as by inlining, the copies add up. */
#ifndef PROFILE_LINE_RUNS_H
#define PROFILE_LINE_RUNS_H

#include "profile/profile.h"

/* Fills a table for line_runs_of. The profile must have paths. */
void line_runs_count(const struct profile *profile, struct rows *table);

/* The runs of a line in one function, inlined or real, or with function 0 in all. */
uint64_t line_runs_of(struct rows *table, uint32_t function, struct position line);

#endif
