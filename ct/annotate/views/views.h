/* The text format: one of several views, which the options choose. */
#ifndef ANNOTATE_VIEWS_H
#define ANNOTATE_VIEWS_H

#include "annotate/views/cells.h"

report_writer views_write;
void views_print_help(FILE *out);

/* The command, the totals and all that a reader must know to trust the figures. With `every_event` it lists
 * each recorded and derived total. */
void view_header(struct view *view, bool every_event);

view_writer view_summary;

view_writer view_functions, view_objects, view_files, view_lines, view_callers;
view_writer view_threads, view_parts, view_spread, view_marks;
view_writer view_top_down, view_bottom_up;
view_writer view_sources, view_disassembly;

/* Sections of the summary. Each prints at most `limit` rows. */
void view_hot_path(struct view *view, uint32_t limit);
void view_hot_lines(struct view *view, uint32_t limit);

/* Annotates what --source names and, with `hot_files`, the files of the functions that reach the threshold.
 */
bool view_append_sources(struct view *view, bool hot_files, GError **error);

#endif
