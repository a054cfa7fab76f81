/* What the text views share: the options as they apply to this profile, and the cells that every table has.
 */
#ifndef ANNOTATE_VIEW_H
#define ANNOTATE_VIEW_H

#include "annotate/report.h"
#include "annotate/sources.h"
#include "annotate/table.h"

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
    bool by_inclusive;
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

/* Whether a cost is at least the share that --threshold leaves out: 1% by default. */
bool view_is_notable(const struct view *view, uint64_t value);

/* --limit, or `otherwise` if it was not given. */
uint32_t view_limit(const struct view *view, uint32_t otherwise);

/* A table's rows as an array of const struct cost_row *, costliest first by the sort keys. */
GPtrArray *view_sort(const struct view *view, const struct cost_table *table, bool by_inclusive);

/* How many of the sorted rows it takes to reach every threshold, at most --limit. */
uint32_t view_rows_to_show(const struct view *view, const GPtrArray *sorted);

/* The name as the options want it. It is not escaped, and is freed with g_free. */
char *view_name(const struct options *options, const struct function *function);

/* Whether a function's source and object are known to be the user's rather than the system's. */
bool view_is_own(const struct view *view, uint32_t id);

/* Whether a function is one of those that run before a program's or a thread's first function. */
bool view_is_start_up(const struct function *function);

/* The functions that match a pattern, as view_sort gives them by inclusive cost; NULL if there are none. */
GPtrArray *view_find_functions(struct view *view, char *pattern, GError **error);

/* The columns, and the cells, for one list of costs in all shown metrics. NULL costs give empty cells. */
void view_cost_columns(const struct view *view, struct table *table, const char *title);
void view_cost_cells(const struct view *view, struct table *table, const uint64_t *costs);

/* Inclusive and self cost, or with several metrics the one that --inclusive chooses. */
void view_row_columns(const struct view *view, struct table *table);
void view_row_cells(const struct view *view, struct table *table, const struct cost_row *row);

/* An empty cell for 0. */
void view_count_cell(struct table *table, uint64_t count);

/* `flags` are a tree node's, or 0. */
void view_name_cell(const struct view *view, struct table *table, uint32_t id, const char *prefix,
                    uint32_t flags);

/* "file.c:12", and empty for file 0. Freed with g_free. */
char *view_place(const struct view *view, uint32_t file, uint32_t line);

/* Where a function is: its source line if it is the user's or inlined, and otherwise its object. */
void view_home_cell(const struct view *view, struct table *table, uint32_t id);

void view_position_cell(const struct view *view, struct table *table, uint32_t id);

/* A source file, or NULL. `is_newer` tells whether it changed after the profile was written. */
const struct source *view_source(const struct view *view, uint32_t file, bool *is_newer);

void view_warn_newer(struct view *view, const char *path);

/* A source line, cleaned and without its indentation; empty if there is none. Freed with g_free. */
char *view_source_text(const struct view *view, uint32_t file, uint32_t line);

/* Succeeds if each input is a file of the command line, which can be read again on its own. */
bool view_has_own_inputs(const struct view *view, GError **error);

/* Says how many rows were left out, if any, and how to see them. */
void view_print_rest(struct view *view, uint32_t left_out);

#endif
