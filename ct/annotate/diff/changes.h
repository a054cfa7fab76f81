/* What --diff reports, chosen and ordered once for all its formats. */
#ifndef ANNOTATE_CHANGES_H
#define ANNOTATE_CHANGES_H

#include "annotate/diff/gate.h"
#include "annotate/text/json.h"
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

/* A value on both sides, in the unit that they share (see report/division.h). */
struct change {
    uint64_t old, new;
};

static inline uint64_t change_size(struct change change)
{
    return MAX(change.old, change.new) - MIN(change.old, change.new);
}

/* Sorts the larger change first. */
static inline int change_compare(struct change first, struct change second)
{
    return (change_size(first) < change_size(second)) - (change_size(first) > change_size(second));
}

static inline void change_add(struct change *sum, struct change more)
{
    *sum = (struct change){sum->old + more.old, sum->new + more.new};
}

/* `usual_limit` is the number of rows without --limit. Clear the result even if this fails. */
bool changes_find(struct changes *changes, struct report *report, uint32_t usual_limit, GError **error);
void changes_clear(struct changes *changes);

struct change changes_total(const struct changes *changes, const struct metric *metric);
struct change changes_cost(const struct changes *changes, struct diff_row *row, bool inclusive);
struct change changes_scaled_calls(const struct changes *changes, const uint64_t *calls);

const struct function *changes_function(const struct changes *changes, uint32_t match);
bool changes_is_start_up(const struct changes *changes, uint32_t match);
bool changes_is_own(const struct changes *changes, uint32_t match);

/* By match number, whether the pattern names a function that ran. NULL, with an error, if it names none. */
bool *changes_select(const struct changes *changes, char *pattern, GError **error);

/* What the report calls a function. Before printing any, ask for all that will be shown, and settle them. */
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
char *changes_calls(const struct changes *changes, struct change calls);

/* " [new]", " [inlined, gone]" and the like, or nothing; not to be freed. */
const char *changes_tag(const struct changes *changes, struct diff_row *function);

/* "rose by 1,234 (+1.23%), above the limit of 1%" and the like. */
char *changes_verdict(const struct gate *gate);

/* Sentences about what weakens the comparison, and with `with_division` about what its numbers are for. */
GPtrArray *changes_notes(const struct changes *changes, bool with_division);

/* Writes the object with `old`, `new` and `change`. */
void change_write_json(struct json *json, const char *key, struct change change, uint64_t divisor);

report_writer changes_write_json;

#endif
