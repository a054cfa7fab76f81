/* What a format is given. A format is a function declared in its own header and a row of the table in
 * formats.c. Main loads the profiles, opens the output, calls the function, and checks that the output was
 * written. */
#ifndef ANNOTATE_REPORT_H
#define ANNOTATE_REPORT_H

#include <stdio.h>

#include "annotate/report/division.h"
#include "annotate/report/options.h"
#include "annotate/report/printed_names.h"
#include "annotate/report/printed_paths.h"
#include "profile/analysis/analysis.h"
#include "profile/analysis/metric.h"
#include "profile/suite/suite.h"

/* With STATUS_INCOMPLETE a report was written, but some of a suite could not be judged. It exits as an error.
 */
enum status { STATUS_OK, STATUS_GATE_FAILED, STATUS_ERROR, STATUS_INCOMPLETE };

struct report {
    const struct options *options;
    FILE *out;
    struct profile *profile;
    struct analysis *analysis; /* under the options' filter */
    GArray *metrics;           /* of struct metric: all that the profile has */
    struct printed_names *names;
    struct printed_paths *paths;
    const struct suite_entry *benchmark; /* NULL unless the profile is one of a suite */
    struct division division;
    bool is_old;        /* the first side of a diff */
    struct report *old; /* with --diff, the first file's, while this one is the second's; else NULL */
};

/* With STATUS_ERROR it sets `error`, preferably before writing anything. */
typedef enum status report_writer(struct report *report, GError **error);

/* Loads and analyses files as the options say, and prints the profile's warnings. `out` is left NULL. */
struct report *report_load(const struct options *options, char *const *paths, GError **error);

/* The same for --diff: the second file's report, with the first's as `old`. Both have inlined frames, or
 * neither. */
struct report *report_load_pair(const struct options *options, GError **error);

/* Succeeds if each input is a regular file of the command line, which report_reload can read again. */
bool report_can_reload(const struct report *report, GError **error);

/* One input on its own, or with a `part` other than 0 only that part of it. Inputs count from 1. */
struct profile *report_reload(const struct report *report, uint32_t input, uint32_t part, GError **error);

/* A sentence for each pattern of the filter that matches no function, on either side of a diff. */
GPtrArray *report_unmatched_patterns(const struct report *report);

/* Where to find this side's source files. Freed with sources_free. */
struct sources *report_sources(const struct report *report);

void report_free(struct report *report);

/* The metrics that a comma-separated list such as --show names, each once, as an array of const struct metric
 * *. With a NULL list, the recorded events. */
GPtrArray *report_metrics(const struct report *report, const char *list, GError **error);

/* The same, but a rate, which does not add up along a path, is an error. */
GPtrArray *report_summable_metrics(const struct report *report, const char *list, GError **error);

/* Reads the `99` or `99%` that was given to an option. */
bool report_parse_percentage(const char *option, const char *text, double *percentage, GError **error);

/* Each prints a line on standard error. */
void report_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
void report_print_error(const GError *error);

/* Sets the error and returns STATUS_ERROR. */
enum status report_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
