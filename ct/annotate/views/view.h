/* The state of a text view: the options as they apply to this profile, and the order and number of rows that
 * follow from them. */
#ifndef ANNOTATE_VIEW_H
#define ANNOTATE_VIEW_H

#include "annotate/report/report.h"
#include "annotate/report/sources.h"
#include "annotate/text/terminal.h"

/* From this width on, the summary and the trees have room for counts beside their percentages. */
enum { VIEW_WIDE = 110 };

struct sort_key {
    const struct metric *metric;
    double threshold; /* the percentage of its total that a list must reach; 0 asks for nothing */
};

struct view {
    struct report *report;
    const struct options *options;
    struct profile *profile;
    struct analysis *analysis;
    struct terminal terminal;
    struct sources *sources;
    GPtrArray *shown;             /* of const struct metric * */
    GArray *sort_keys;            /* of struct sort_key */
    const struct metric *primary; /* what trees and shares go by: the first sort key that is no rate */
    double threshold;
    uint32_t context;
    bool counts, percents; /* which cells a cost gets */
    bool needs_counts;     /* in a narrow table the shares give way, and not the counts */
    bool by_inclusive;
    bool by_calls;         /* calls come before the sort keys, and the threshold is a share of them */
    struct rows line_runs; /* see line_runs.h; all zeros without --line-counts */
    bool has_cycle_tags;   /* that are yet to be explained */
};

/* Writes a view, or sets the error and returns false. */
typedef bool view_writer(struct view *view, GError **error);

/* Without --show, the first event is shown, or with `all_events` every recorded one. The view must be closed
 * even if this fails. */
bool view_open(struct view *view, struct report *report, bool all_events, GError **error);
void view_close(struct view *view);

static inline uint64_t view_value(const struct view *view, const uint64_t *costs)
{
    return metric_value(view->primary, costs);
}

static inline uint64_t view_total(const struct view *view)
{
    return view_value(view, view->analysis->totals);
}

/* Shows counts only if there are no shares, or there is room for both. */
void view_prefer_shares(struct view *view);

/* Whether a cost is at least the share that --threshold leaves out: 1% by default. */
bool view_meets_threshold(const struct view *view, uint64_t value);

/* Whether the function is <hidden> and stands for all that --only or --mine keeps no frame above. The header
 * gives its share, and the summary leaves it out. */
bool view_is_outside(const struct view *view, uint32_t function);

/* Its row, or NULL. */
const struct cost_row *view_outside(const struct view *view);

/* --limit, or `otherwise` if it was not given. */
uint32_t view_limit(const struct view *view, uint32_t otherwise);

/* A table's rows as an array of const struct cost_row *, costliest first by the sort keys. */
GPtrArray *view_sort(const struct view *view, const struct cost_table *table, bool by_inclusive);

/* How many of the sorted rows it takes to reach every threshold, at most --limit. */
uint32_t view_rows_to_show(const struct view *view, const GPtrArray *sorted);

/* The functions that match a pattern, as view_sort gives them by inclusive cost; NULL if there are none. */
GPtrArray *view_find_functions(struct view *view, char *pattern, GError **error);

/* A source file, or NULL. `is_newer` tells whether it changed after the profile was written. */
const struct source *view_source(const struct view *view, uint32_t file, bool *is_newer);

/* For the views of lines: says so if the filter has left much of the cost without one. */
void view_warn_without_lines(struct view *view);

/* Says how to get the lines of the object that has the most cost without any, if that is more than `least`.
 */
void view_advise(struct view *view, uint64_t least);

void view_warn_newer(struct view *view, const char *path);

/* A source line, cleaned and without its indentation; empty if there is none. Freed with g_free. */
char *view_source_text(const struct view *view, uint32_t file, uint32_t line);

/* Says how many rows were left out, if any, and how to see them. */
void view_print_rest(struct view *view, uint32_t left_out);

#endif
