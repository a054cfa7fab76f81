/* A table of changes, which prints on a terminal or as Markdown. Cells are added left to right. */
#ifndef ANNOTATE_SHEET_H
#define ANNOTATE_SHEET_H

#include "annotate/diff/changes.h"
#include "annotate/text/table.h"

/* Markdown has no width, so users' text is cut to this. */
enum { SHEET_MARKDOWN_WIDTH = 160 };

struct sheet;

/* The heading, which may be NULL, is taken. It is our own words, and never users' text. */
struct sheet *sheet_new(char *heading);
void sheet_column(struct sheet *sheet, enum column_kind kind, const char *title);

/* Starts a row, whose first two cells are coloured by this change. */
void sheet_row(struct sheet *sheet, struct change change);

/* Starts a row with two cells: the change, and that as a share of `whole`. */
void sheet_change_row(struct sheet *sheet, const struct metric *metric, struct change change, uint64_t whole);

/* Takes the text. */
void sheet_cell(struct sheet *sheet, char *text);

/* Puts our own words around the last cell. They are copied. */
void sheet_decorate(struct sheet *sheet, const char *prefix, const char *suffix);

/* Says that this many more rows are not shown. */
void sheet_leave_out(struct sheet *sheet, uint32_t count);

/* Prints it unless it has no rows, and frees it. */
void sheet_print(struct sheet *sheet, struct terminal *terminal, bool as_markdown);

/* Users' text as a code span of bounded width, for use outside a table, to be freed with g_free. */
char *sheet_markdown_code(const struct terminal *terminal, const char *text);

#endif
