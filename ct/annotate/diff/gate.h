/* --fail-above: limits on how much a total may grow. */
#ifndef ANNOTATE_GATE_H
#define ANNOTATE_GATE_H

#include "annotate/report/report.h"

struct gate {
    const struct metric *metric;
    const char *name;              /* what is judged: "Ir", or "the median call of parse" */
    const char *function, *figure; /* for a limit on single calls (see call_limits.h); else NULL */
    const char *option;            /* as it was given: "D1mr:2%" */
    const char *limit;             /* the same without the event: "2%" */
    uint64_t old, new;
    bool failed;
    const char *scope; /* says so if much of a run was left out: "it judged only ..."; else empty */
};

/* Judges each `[EVENT:]LIMIT` of the options, where the event is `usual` unless it is named. Returns an array
 * of struct gate, or NULL for a malformed limit or for runs that are too unlike to judge (see likeness.h).
 *
 * In a whole suite, a limit on the calls of a function that this benchmark never ran gets no gate. If that
 * leaves none, this fails with PROFILE_ERROR_NO_MATCH. */
GArray *gates_judge(const struct report *report, const struct metric *usual, GError **error);

/* Whether a gate's scope would say that it judged almost nothing of one of the runs. */
bool gates_judge_almost_nothing(const struct report *report);

enum status gates_status(const GArray *gates);

#endif
