/* --diff for people: on a terminal, and as Markdown for a pull request. Both lay out the same cells. */
#include "annotate/diff/changes.h"

#include <string.h>

#include "annotate/text/table.h"
#include "annotate/text/text.h"

enum { USUAL_LIMIT = 10, MOST_COLUMNS = 6, MARKDOWN_NAME_WIDTH = 160 };

/* A table whose last column is users' text, and whose others are numbers. */
struct sheet {
    char *heading;
    const char *titles[MOST_COLUMNS + 1];
    GArray *rows;
    uint32_t left_out;
};

struct sheet_row {
    char *cells[MOST_COLUMNS];
    const char *mark;
    struct change change;
};

static void row_clear(gpointer row)
{
    for (int i = 0; i < MOST_COLUMNS; i++)
        g_free(((struct sheet_row *)row)->cells[i]);
}

static GArray *rows_new(void)
{
    GArray *rows = g_array_new(false, false, sizeof(struct sheet_row));
    g_array_set_clear_func(rows, row_clear);
    return rows;
}

static struct sheet totals_sheet(const struct changes *changes)
{
    struct sheet sheet = {g_strdup("Totals"), {"change", "", "old", "new", "event"}, rows_new(), 0};
    for (guint i = 0; i < changes->totals->len; i++) {
        const struct metric *metric = changes->totals->pdata[i];
        struct change total = changes_total(changes, metric);
        struct sheet_row row = {{change_amount(metric, total), change_percent(total, total.old),
                                 change_exact(metric, total.old), change_exact(metric, total.new),
                                 g_strdup(metric->name)},
                                "",
                                total};
        g_array_append_val(sheet.rows, row);
    }
    return sheet;
}

static struct sheet changes_sheet(const struct changes *changes, const GPtrArray *rows, bool are_paths)
{
    bool inclusive = changes->by_inclusive;
    const char *first = inclusive ? "inclusive" : "self", *second = inclusive ? "self" : "inclusive";
    struct sheet sheet = are_paths ? (struct sheet){.titles = {first, "", "calls", "path"}}
                                   : (struct sheet){.titles = {first, "", second, "calls", "function"}};
    sheet.heading =
        g_strdup_printf("%s, by change in %s cost", are_paths ? "Call paths" : "Functions", first);
    sheet.rows = rows_new();
    sheet.left_out = rows->len - MIN(rows->len, changes->limit);
    for (guint i = 0; i < rows->len - sheet.left_out; i++) {
        struct diff_row *from = rows->pdata[i];
        struct change change = changes_cost(changes, from, inclusive);
        struct sheet_row row = {{change_amount(changes->metric, change),
                                 change_percent(change, changes_total(changes, changes->metric).old)},
                                "",
                                change};
        char **cell = row.cells + 2;
        if (!are_paths)
            *cell++ = change_amount(changes->metric, changes_cost(changes, from, !inclusive));
        *cell++ = changes_calls(from);
        *cell = are_paths ? changes_path_text(changes, from) : g_strdup(changes_name(changes, from->match));
        row.mark = are_paths ? "" : changes_mark(changes, from);
        g_array_append_val(sheet.rows, row);
    }
    return sheet;
}

typedef void sheet_printer(struct terminal *terminal, const struct sheet *sheet);

static void print_sheets(const struct changes *changes, struct terminal *terminal, sheet_printer *print)
{
    changes_settle_names(changes);
    struct sheet sheets[3] = {totals_sheet(changes), changes_sheet(changes, changes->functions, false)};
    if (changes->paths)
        sheets[2] = changes_sheet(changes, changes->paths, true);
    for (struct sheet *sheet = sheets; sheet < sheets + (changes->paths ? 3 : 2); sheet++) {
        if (sheet->rows->len)
            print(terminal, sheet);
        g_array_unref(sheet->rows);
        g_free(sheet->heading);
    }
}

static void print_text_sheet(struct terminal *terminal, const struct sheet *sheet)
{
    terminal_heading(terminal, "%s", sheet->heading);
    struct table *table = table_new();
    for (const char *const *title = sheet->titles; *title; title++)
        table_column(table,
                     title[1]                      ? COLUMN_NUMBER
                     : strcmp(*title, "path") == 0 ? COLUMN_PATH
                                                   : COLUMN_NAME,
                     *title);
    for (guint i = 0; i < sheet->rows->len; i++) {
        const struct sheet_row *row = &g_array_index(sheet->rows, struct sheet_row, i);
        enum style style = row->change.new > row->change.old   ? STYLE_HOT
                           : row->change.new < row->change.old ? STYLE_GOOD
                                                               : STYLE_PLAIN;
        for (int column = 0; sheet->titles[column]; column++)
            table_cell(table, column < 2 ? style : STYLE_PLAIN, row->cells[column]);
        table_decorate(table, "", row->mark);
    }
    table_print(table, terminal);
    terminal_print_limited(terminal, sheet->left_out);
}

static void print_text(const struct changes *changes, struct terminal *terminal)
{
    char *const *files = changes->report->options->files;
    terminal_heading(terminal, "%s -> %s", files[0], files[1]);
    g_autoptr(GPtrArray) notes = changes_notes(changes);
    for (guint i = 0; i < notes->len; i++)
        terminal_paragraph(terminal, STYLE_WARM, "%s", (char *)notes->pdata[i]);
    print_sheets(changes, terminal, print_text_sheet);
    fputc('\n', terminal->out);
    terminal_paragraph(terminal, STYLE_DIM,
                       changes->functions->len
                           ? "Functions and paths show %s; percentages are of its old total."
                           : "No function changed in %s.",
                       changes->metric->name);
    for (guint i = 0; i < changes->gates->len; i++) {
        const struct gate *gate = &g_array_index(changes->gates, struct gate, i);
        g_autofree char *verdict = changes_verdict(gate);
        terminal_paragraph(terminal, gate->failed ? STYLE_HOT : STYLE_GOOD, "%s: %s %s.",
                           gate->failed ? "FAILED" : "Passed", gate->metric->name, verdict);
    }
}

static void print_markdown_sheet(struct terminal *terminal, const struct sheet *sheet)
{
    FILE *out = terminal->out;
    fprintf(out, "\n#### %s\n\n|", sheet->heading);
    for (const char *const *title = sheet->titles; *title; title++)
        fprintf(out, " %s |", **title ? *title : "%");
    fputs("\n|", out);
    for (const char *const *title = sheet->titles; *title; title++)
        fputs(title[1] ? " ---: |" : " --- |", out);
    for (guint i = 0; i < sheet->rows->len; i++) {
        const struct sheet_row *row = &g_array_index(sheet->rows, struct sheet_row, i);
        int column = 0;
        fputs("\n|", out);
        for (; sheet->titles[column + 1]; column++)
            fprintf(out, " %s |", row->cells[column]);
        g_autofree char *clean = text_clean(row->cells[column]);
        g_autofree char *fitted =
            text_fit(clean, terminal->cuts ? MARKDOWN_NAME_WIDTH : SIZE_MAX, TEXT_CUT_MIDDLE);
        g_autofree char *code = text_markdown_code(fitted);
        fprintf(out, " %s%s |", code, row->mark);
    }
    fputc('\n', out);
    if (sheet->left_out)
        fprintf(out, "\n%u more are not shown.\n", sheet->left_out);
}

static void print_markdown(const struct changes *changes, struct terminal *terminal)
{
    FILE *out = terminal->out;
    struct change total = changes_total(changes, changes->metric);
    g_autofree char *event = text_markdown_code(changes->metric->name),
                    *percent = change_percent(total, total.old);
    const char *outcome = !changes->gates->len                        ? ""
                          : gates_status(changes->gates) == STATUS_OK ? " passed"
                                                                      : " failed";
    fprintf(out, "### ctrace%s: %s %s\n", outcome, event, percent);
    for (guint i = 0; i < changes->gates->len; i++) {
        const struct gate *gate = &g_array_index(changes->gates, struct gate, i);
        g_autofree char *name = text_markdown_code(gate->metric->name), *verdict = changes_verdict(gate);
        fprintf(out, "%s- %s: %s %s.\n", i ? "" : "\n", gate->failed ? "**Failed**" : "Passed", name,
                verdict);
    }
    print_sheets(changes, terminal, print_markdown_sheet);
    fprintf(out,
            changes->functions->len ? "\nFunctions and paths show %s; percentages are of its old total.\n"
                                    : "\nNo function changed in %s.\n",
            event);
    g_autoptr(GPtrArray) notes = changes_notes(changes);
    for (guint i = 0; i < notes->len; i++) {
        g_autofree char *note = text_markdown_sentence(notes->pdata[i]);
        fprintf(out, "\n%s\n", note);
    }
}

static enum status write_changes(struct report *report,
                                 void (*print)(const struct changes *, struct terminal *), GError **error)
{
    struct changes changes;
    enum status status = STATUS_ERROR;
    if (changes_find(&changes, report, USUAL_LIMIT, error)) {
        struct terminal terminal = terminal_open(report->out);
        terminal.cuts = !report->options->full_names;
        print(&changes, &terminal);
        status = gates_status(changes.gates);
    }
    changes_clear(&changes);
    return status;
}

enum status changes_write_text(struct report *report, GError **error)
{
    return write_changes(report, print_text, error);
}

enum status changes_write_markdown(struct report *report, GError **error)
{
    return write_changes(report, print_markdown, error);
}
