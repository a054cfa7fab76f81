/* What a report can show: a recorded event, a weighted sum of events, or a rate of two such sums. */
#ifndef PROFILE_METRIC_H
#define PROFILE_METRIC_H

#include "profile/profile.h"

struct metric {
    const char *name;
    const char *description; /* in words; for a derived metric, with its formula. May be empty */
    int event;               /* the index of a recorded event, or -1 if derived */
    bool is_rate;            /* a rate does not add up: show metric_rate, and no share of the total */
    bool is_bytes;
    uint64_t per; /* what a report divides a value by when it prints it; 0 is the same as 1 */
    uint32_t event_count;
    uint64_t weights[PROFILE_MAX_EVENTS], divisor_weights[PROFILE_MAX_EVENTS];
};

/* An array of struct metric: the recorded events in order, then all that can be derived from them. */
GArray *metrics_list(struct profile *profile);

/* NULL, with an error that lists the choices, if there is no such metric. */
const struct metric *metrics_find(const GArray *metrics, const char *name, GError **error);

/* For a rate, its numerator. */
static inline uint64_t metric_value(const struct metric *metric, const uint64_t *costs)
{
    if (metric->event >= 0)
        return costs[metric->event];
    uint64_t sum = 0;
    for (uint32_t event = 0; event < metric->event_count; event++)
        sum += metric->weights[event] * costs[event];
    return sum;
}

uint64_t metric_divisor(const struct metric *metric, const uint64_t *costs);

/* The value over the divisor, or 0 if that is 0. */
double metric_rate(const struct metric *metric, const uint64_t *costs);

#endif
