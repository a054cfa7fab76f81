/* The folders of ctrace_bench that the command line names in place of files. */
#ifndef ANNOTATE_FOLDERS_H
#define ANNOTATE_FOLDERS_H

#include "annotate/report/report.h"
#include "profile/compare/diff.h"
#include "profile/suite/suite.h"

/* Without --diff there is only a new side, which may be read from several folders. */
struct folders {
    struct suite *sides[DIFF_SIDES];
};

/* Whether any of the files is a folder. */
bool folders_are_named(const struct options *options);

/* Clear the result even if this fails. */
bool folders_read(struct folders *folders, const struct options *options, GError **error);
void folders_clear(struct folders *folders);

/* A copy of the options that names one benchmark's profile, or with both entries its two profiles. One entry
 * may be NULL. */
struct options folders_options_for(const struct options *options, const struct suite_entry *old,
                                   const struct suite_entry *new);
/* Frees what that copy does not share with the original. */
void folders_clear_options(struct options *copy);

/* The same for the benchmark that --benchmark names. */
bool folders_choose(const struct folders *folders, const struct options *options, struct options *copy,
                    GError **error);

#endif
