/* What --diff reports, chosen and ordered once for all its formats. */
#ifndef ANNOTATE_CHANGES_H
#define ANNOTATE_CHANGES_H

#include "annotate/diff/gate.h"
#include "profile/compare/diff.h"

struct changes {
    struct report *report;
    struct diff *diff;
    GArray *gates;
    GPtrArray *totals;            /* the metrics whose totals are shown */
    const struct metric *metric;  /* that of the rows: of the first failed gate, --show or the first event */
    GPtrArray *functions, *paths; /* the struct diff_row that changed, largest first; no paths is NULL */
    bool by_inclusive;
    uint32_t limit;
};

/* A value on both sides. */
struct change {
    uint64_t old, new;
};

/* `usual_limit` is the number of rows without --limit. Clear the result even if this fails. */
bool changes_find(struct changes *changes, struct report *report, uint32_t usual_limit, GError **error);
void changes_clear(struct changes *changes);

struct change changes_total(const struct changes *changes, const struct metric *metric);
struct change changes_cost(const struct changes *changes, struct diff_row *row, bool inclusive);

const struct function *changes_function(const struct changes *changes, uint32_t match);

/* What the report calls a function. Before printing any, settle the names of the rows that will be shown. */
const char *changes_name(const struct changes *changes, uint32_t match);
void changes_settle_names(const struct changes *changes);

/* The match numbers of a path's frames, outermost first. */
GArray *changes_frames(const struct changes *changes, const struct diff_row *path);

/* The rest are freed with g_free. "+1,234", and that as a share of `whole`: "+1.23%". */
char *change_amount(const struct metric *metric, struct change change);

/* A count, or a number of bytes, to the last digit. */
char *change_exact(const struct metric *metric, uint64_t value);
char *change_percent(struct change change, uint64_t whole);

/* "3", or "2 -> 3". */
char *changes_calls(const struct diff_row *row);

/* " [new]", " [inlined, gone]" and the like, or nothing; not to be freed. */
const char *changes_mark(const struct changes *changes, struct diff_row *function);

/* "main > a > b", without the frames that run before main or a thread's first function. */
char *changes_path_text(const struct changes *changes, const struct diff_row *path);

/* "rose by 1,234 (+1.23%), above the limit of 1%" and the like. */
char *changes_verdict(const struct gate *gate);

/* Sentences about what weakens the comparison. */
GPtrArray *changes_notes(const struct changes *changes);

report_writer changes_write_text, changes_write_markdown, changes_write_json;

#endif
