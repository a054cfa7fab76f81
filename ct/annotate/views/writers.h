/* The functions that write the views, for the table in views.c, and the headers that every view needs. */
#ifndef ANNOTATE_VIEW_WRITERS_H
#define ANNOTATE_VIEW_WRITERS_H

#include "annotate/views/cells.h"
#include "annotate/views/header.h"

view_writer view_summary;

view_writer view_functions, view_objects, view_files, view_lines, view_callers;
view_writer view_threads, view_parts, view_spread, view_marks, view_heap, view_calls;
view_writer view_top_down, view_bottom_up;
view_writer view_sources, view_disassembly;

/* Sections of the summary. Each prints at most `limit` rows. */
void view_hot_path(struct view *view, uint32_t limit);
void view_hot_lines(struct view *view, uint32_t limit);
void view_heap_section(struct view *view, uint32_t limit); /* nothing unless the heap was recorded */

/* The user's lines, each with what it is to blame for as its self cost. Freed with cost_table_free. */
struct cost_table *view_blame_lines(struct view *view);
/* A line's place and its text. Files that have changed since the run are added to `newer`, and the second
 * function warns of those after the table. */
void view_line_cells(struct view *view, struct table *table, const struct cost_row *row, GHashTable *newer);
void view_warn_of_lines(struct view *view, GHashTable *newer);

/* In place of the hot lines, for a Python or JavaScript program. */
void view_script_objects(struct view *view, uint32_t limit);

/* Says how to see a script's functions, if the profile is of its runtime and has none. */
void view_script_hint(struct view *view);

/* Annotates what --source names. With `hot_files`, it also annotates the files of the functions that reach
 * the threshold. */
bool view_append_sources(struct view *view, bool hot_files, GError **error);

#endif
