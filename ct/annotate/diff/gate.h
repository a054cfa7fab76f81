/* --fail-above: limits on how much a total may grow. */
#ifndef ANNOTATE_GATE_H
#define ANNOTATE_GATE_H

#include "annotate/report/report.h"

struct gate {
    const struct metric *metric;
    const char *limit; /* as it was given, without the event */
    uint64_t old, new;
    bool failed;
};

/* Judges each `[EVENT:]LIMIT` of the options, where the event is `usual` unless it is named. Returns an array
 * of struct gate, or NULL for a malformed limit. */
GArray *gates_judge(const struct report *report, const struct metric *usual, GError **error);

enum status gates_status(const GArray *gates);

#endif
