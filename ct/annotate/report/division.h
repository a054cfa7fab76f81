/* Costs for each call of a function (--per), or for each iteration of a benchmark.
 *
 * An analysis keeps its exact totals, so shares and rates are not affected. A number is divided only when it
 * is printed, by `metric.per` for a cost and by `division.unit` for calls. The two sides of a diff may have
 * different divisors. Each side's numbers are then first scaled to a unit that both share. */
#ifndef ANNOTATE_DIVISION_H
#define ANNOTATE_DIVISION_H

#include "annotate/report/options.h"
#include "profile/analysis/metric.h"

#define DIVISION_OF_LEVELS "The heap's peak and leaks are not divided."

struct division {
    const char *function; /* of --per; NULL for iterations */
    uint64_t count;       /* of its calls, or of the iterations, or 1 */
    uint64_t old_count;   /* the same on a diff's other side, if this is the new one */
    uint64_t unit;        /* the count, except in a diff whose sides have different ones */
    const struct profile *profile;
    GArray *metrics; /* the report's, whose `per` it sets */
};

/* `iterations` is 0 unless the profile is that of a loop. Fails if --per names nothing that was called. */
bool division_find(struct division *division, const struct options *options, struct profile *profile,
                   uint64_t iterations, GArray *metrics, GError **error);

/* Gives a diff's two sides one unit. */
void division_align(struct division *old, struct division *new);

/* What one side's own values of a metric are divided by. */
uint64_t division_count(const struct division *side, const struct metric *metric);

/* One side's calls or cost, in the shared unit. */
uint64_t division_calls(const struct division *side, uint64_t calls);
uint64_t division_cost(const struct division *side, const struct metric *metric, const uint64_t *costs);

/* A sentence that says what the numbers are divided by, to be freed with g_free; NULL if by nothing. */
char *division_describe(const struct division *division);

/* For a format that has only whole numbers: the quotient of one of a series of values. `remainder`, at first
 * 0, is carried from each to the next, so that the quotients add up to that of the sum. */
uint64_t division_carry(uint64_t value, uint64_t divisor, uint64_t *remainder);

#endif
