#include "annotate/diff/sheet.h"

#include "annotate/text/text.h"

struct column {
    enum column_kind kind;
    const char *title;
};

struct cell {
    char *text, *prefix, *suffix;
    enum style style;
};

struct sheet {
    char *heading;
    guint column_count;
    struct column *columns;
    GArray *cells;
    enum style row_style;
    uint32_t left_out;
};

static void clear_cell(gpointer pointer)
{
    struct cell *cell = pointer;
    g_free(cell->text);
    g_free(cell->prefix);
    g_free(cell->suffix);
}

struct sheet *sheet_new(char *heading)
{
    struct sheet *sheet = g_new0(struct sheet, 1);
    sheet->heading = heading;
    sheet->cells = g_array_new(false, false, sizeof(struct cell));
    g_array_set_clear_func(sheet->cells, clear_cell);
    return sheet;
}

void sheet_column(struct sheet *sheet, enum column_kind kind, const char *title)
{
    g_assert(!sheet->cells->len);
    sheet->columns = g_renew(struct column, sheet->columns, sheet->column_count + 1);
    sheet->columns[sheet->column_count++] = (struct column){kind, title};
}

void sheet_row(struct sheet *sheet, struct change change)
{
    g_assert(sheet->cells->len % sheet->column_count == 0);
    sheet->row_style = change.new > change.old   ? STYLE_HOT
                       : change.new < change.old ? STYLE_GOOD
                                                 : STYLE_PLAIN;
}

void sheet_change_row(struct sheet *sheet, const struct metric *metric, struct change change, uint64_t whole)
{
    sheet_row(sheet, change);
    sheet_cell(sheet, change_amount(metric, change));
    sheet_cell(sheet, change_percent(change, whole));
}

void sheet_cell(struct sheet *sheet, char *text)
{
    struct cell cell = {text, .style = sheet->cells->len % sheet->column_count < 2 ? sheet->row_style
                                                                                   : STYLE_PLAIN};
    g_array_append_val(sheet->cells, cell);
}

void sheet_decorate(struct sheet *sheet, const char *prefix, const char *suffix)
{
    struct cell *cell = &g_array_index(sheet->cells, struct cell, sheet->cells->len - 1);
    cell->prefix = g_strdup(prefix);
    cell->suffix = g_strdup(suffix);
}

void sheet_leave_out(struct sheet *sheet, uint32_t count)
{
    sheet->left_out = count;
}

static void print_text(const struct sheet *sheet, struct terminal *terminal)
{
    if (sheet->heading)
        terminal_heading(terminal, "%s", sheet->heading);
    struct table *table = table_new();
    for (guint column = 0; column < sheet->column_count; column++)
        table_column(table, sheet->columns[column].kind, sheet->columns[column].title);
    for (guint i = 0; i < sheet->cells->len; i++) {
        const struct cell *cell = &g_array_index(sheet->cells, struct cell, i);
        table_cell(table, cell->style, cell->text);
        if (cell->prefix)
            table_decorate(table, cell->prefix, cell->suffix);
    }
    table_print(table, terminal);
    terminal_print_limited(terminal, sheet->left_out);
}

static char *markdown_cell(const struct terminal *terminal, const char *text)
{
    g_autofree char *clean = text_clean(text);
    g_autofree char *fitted =
        text_fit(clean, terminal->cuts ? SHEET_MARKDOWN_WIDTH : SIZE_MAX, TEXT_CUT_MIDDLE);
    return text_markdown_code(fitted);
}

/* Outside a table, the backslash that protects a | would show. */
char *sheet_markdown_code(const struct terminal *terminal, const char *text)
{
    g_autofree char *cell = markdown_cell(terminal, text);
    g_auto(GStrv) pieces = g_strsplit(cell, "\\|", -1);
    return g_strjoinv("|", pieces);
}

static void print_markdown(const struct sheet *sheet, const struct terminal *terminal)
{
    FILE *out = terminal->out;
    if (sheet->heading)
        fprintf(out, "\n#### %s\n", sheet->heading);
    fputs("\n|", out);
    for (guint column = 0; column < sheet->column_count; column++)
        fprintf(out, " %s |", *sheet->columns[column].title ? sheet->columns[column].title : "%");
    fputs("\n|", out);
    for (guint column = 0; column < sheet->column_count; column++)
        fputs(sheet->columns[column].kind == COLUMN_NUMBER ? " ---: |" : " --- |", out);
    for (guint i = 0; i < sheet->cells->len; i++) {
        const struct cell *cell = &g_array_index(sheet->cells, struct cell, i);
        guint column = i % sheet->column_count;
        g_autofree char *text = sheet->columns[column].kind == COLUMN_NUMBER
                                    ? g_strdup(cell->text)
                                    : markdown_cell(terminal, cell->text);
        fprintf(out, "%s %s%s |", column ? "" : "\n|", text, cell->suffix ? cell->suffix : "");
    }
    fputc('\n', out);
    if (sheet->left_out)
        fprintf(out, "\n%u more are not shown.\n", sheet->left_out);
}

void sheet_print(struct sheet *sheet, struct terminal *terminal, bool as_markdown)
{
    g_assert(sheet->cells->len % sheet->column_count == 0);
    if (sheet->cells->len && as_markdown)
        print_markdown(sheet, terminal);
    else if (sheet->cells->len)
        print_text(sheet, terminal);
    g_array_unref(sheet->cells);
    g_free(sheet->columns);
    g_free(sheet->heading);
    g_free(sheet);
}
