/* The limits of --fail-above that are on single calls, such as `median:parse:2%`. */
#ifndef ANNOTATE_CALL_LIMITS_H
#define ANNOTATE_CALL_LIMITS_H

#include "annotate/report/report.h"

/* A figure of one traced function in both runs. */
struct call_limit {
    const char *function, *figure; /* `function` lasts as long as the new profile */
    uint64_t old, new;
};

/* Whether the text has the form FIGURE:GLOB:LIMIT. */
bool call_limits_are_meant(const char *text);

/* For such a text, a struct call_limit for each matching function. Fails if there is none, or if one that ran
 * in both runs was traced in only one. The error's code is PROFILE_ERROR_NO_MATCH if neither run has such a
 * function at all. */
GArray *call_limits_find(const struct report *report, const char *text, GError **error);

#endif
