/* The columns and cells that text views share, so that a cost, a name or a place looks the same in all. */
#ifndef ANNOTATE_VIEW_CELLS_H
#define ANNOTATE_VIEW_CELLS_H

#include "annotate/text/table.h"
#include "annotate/views/view.h"

/* A count with its commas, or bytes with their unit. Freed with g_free. */
char *view_amount(const struct metric *metric, uint64_t value);

/* The columns, and the cells, for one list of costs in all shown metrics. NULL costs give empty cells. */
void view_cost_columns(const struct view *view, struct table *table, const char *title);
void view_cost_cells(const struct view *view, struct table *table, const uint64_t *costs);

/* Inclusive and self cost, or with several metrics the one that --inclusive chooses. */
void view_row_columns(const struct view *view, struct table *table);
void view_row_cells(const struct view *view, struct table *table, const struct cost_row *row);

/* Rows of a listing, whose columns are those of view_row_columns, a number and a text. A gap stands for what
 * is left out, and the rest for the cost that belongs to no other row. */
void view_gap_row(struct table *table);
void view_rest_row(const struct view *view, struct table *table, const struct cost_row *rest,
                   const char *text);

/* An empty cell for 0. */
void view_count_cell(struct table *table, uint64_t count);
void view_calls_cell(const struct view *view, struct table *table, uint64_t calls);

/* The number of a thread or a part; likewise empty for 0. */
void view_number_cell(struct table *table, uint32_t number);
/* The file that an input came from; empty if there is only one. */
void view_input_cell(const struct view *view, struct table *table, uint32_t input);

/* A function's name as the options want it. It is not escaped, and is freed with g_free. */
char *view_name(const struct view *view, uint32_t id);

/* `flags` are a tree node's, or 0. */
void view_name_cell(const struct view *view, struct table *table, uint32_t id, const char *prefix,
                    uint32_t flags);

/* "file.c:12", and empty for file 0. Freed with g_free. */
char *view_place(const struct view *view, uint32_t file, uint32_t line);

/* Where a function is: its source line if it is the user's or inlined, and otherwise its object. */
void view_home_cell(const struct view *view, struct table *table, uint32_t id);

void view_position_cell(const struct view *view, struct table *table, uint32_t id);

/* "~" for a row whose inclusive cost is an upper bound, and otherwise, or for NULL, "". */
const char *view_cycle_tag(struct view *view, const struct cost_row *row);

/* Says what that tag means, if one was made since the last call. */
void view_explain_cycles(struct view *view);

#endif
