/* Columns of text that line up and fit the terminal. Cells are added left to right, row after row. */
#ifndef ANNOTATE_TABLE_H
#define ANNOTATE_TABLE_H

#include "annotate/text/terminal.h"

/* Numbers are never cut, and the other kinds differ in the part that they give up. A table that is still too
 * wide goes without its spare counts, then the place that follows a name, then its spare shares. */
enum column_kind {
    COLUMN_NUMBER,
    COLUMN_SPARE_COUNT, /* if it is left out, the next column takes its title */
    COLUMN_SPARE_SHARE,
    COLUMN_NAME,
    COLUMN_PLACE,
    COLUMN_PATH,
    COLUMN_TEXT
};

struct table;

struct table *table_new(void);
void table_free(struct table *table);

/* A column whose cells are all empty is left out. With no titles there is no title row. */
void table_column(struct table *table, enum column_kind kind, const char *title);

void table_cell(struct table *table, enum style style, const char *text);

/* Like table_cell, and frees the text. */
void table_take(struct table *table, enum style style, char *text);

/* Puts a dim prefix and suffix, which are never cut, around the last cell. */
void table_decorate(struct table *table, const char *prefix, const char *suffix);

/* Has the last cell cut as a name, whatever its column. */
void table_cut_as_name(struct table *table);

/* Adds empty cells until the next one is in this column; a negative one counts from the right. */
void table_skip_to(struct table *table, int column);

void table_blank_row(struct table *table);

/* Prints the table and frees it. */
void table_print(struct table *table, struct terminal *terminal);

#endif
