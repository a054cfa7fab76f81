/* --diff for people: on a terminal, and as Markdown for a pull request. This file has the summary, and what
 * goes around every view. */
#include "annotate/diff/changes_text.h"

#include "annotate/diff/diff_views.h"
#include "annotate/diff/routes.h"
#include "annotate/diff/sheet.h"
#include "annotate/text/text.h"

/* The numbers beside a path take about NUMBERS_WIDTH columns. */
enum { SHORT_LIST = 10, LONG_LIST = 30, NUMBERS_WIDTH = 36 };

static void print_totals(const struct changes *changes, struct terminal *terminal, bool as_markdown)
{
    struct sheet *sheet = sheet_new(g_strdup("Totals"));
    static const char *const titles[] = {"change", "", "old", "new"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        sheet_column(sheet, COLUMN_NUMBER, titles[i]);
    sheet_column(sheet, COLUMN_NAME, "event");
    for (guint i = 0; i < changes->totals->len; i++) {
        const struct metric *metric = changes->totals->pdata[i];
        struct change total = changes_total(changes, metric);
        sheet_change_row(sheet, metric, total, total.old);
        sheet_cell(sheet, change_exact(metric, total.old));
        sheet_cell(sheet, change_exact(metric, total.new));
        sheet_cell(sheet, g_strdup(metric->name));
    }
    sheet_print(sheet, terminal, as_markdown);
}

static struct sheet *ranked_sheet(const struct changes *changes, const char *subject)
{
    const char *order = changes->by_inclusive ? "inclusive" : "self";
    struct sheet *sheet = sheet_new(g_strdup_printf("%s, by change in %s cost", subject, order));
    sheet_column(sheet, COLUMN_NUMBER, order);
    sheet_column(sheet, COLUMN_NUMBER, "");
    return sheet;
}

/* A function that changed only through its callees is no cause. Those are last in the list, and are left out
 * unless the order is by inclusive cost. */
static guint count_causes(const struct changes *changes)
{
    guint count = changes->functions->len;
    while (count && !changes->by_inclusive &&
           !change_size(changes_cost(changes, changes->functions->pdata[count - 1], false)))
        count--;
    return count ? count : changes->functions->len;
}

static void print_functions(const struct changes *changes, struct terminal *terminal, bool as_markdown)
{
    bool inclusive = changes->by_inclusive;
    struct sheet *sheet = ranked_sheet(changes, "Functions");
    sheet_column(sheet, COLUMN_NUMBER, inclusive ? "self" : "inclusive");
    sheet_column(sheet, COLUMN_NUMBER, "calls");
    sheet_column(sheet, COLUMN_NAME, "function");
    guint causes = count_causes(changes), count = MIN(causes, changes->limit);
    for (guint i = 0; i < count; i++)
        changes_name(changes, ((struct diff_row *)changes->functions->pdata[i])->match);
    changes_settle_names(changes);
    for (guint i = 0; i < count; i++) {
        struct diff_row *row = changes->functions->pdata[i];
        sheet_change_row(sheet, changes->metric, changes_cost(changes, row, inclusive),
                         changes_total(changes, changes->metric).old);
        sheet_cell(sheet, change_amount(changes->metric, changes_cost(changes, row, !inclusive)));
        sheet_cell(sheet, changes_calls(changes, changes_scaled_calls(changes, row->calls)));
        sheet_cell(sheet, g_strdup(changes_name(changes, row->match)));
        sheet_decorate(sheet, "", changes_tag(changes, row));
    }
    sheet_leave_out(sheet, causes - count);
    sheet_print(sheet, terminal, as_markdown);
}

/* The room that the numbers before a path take. It is never less than usual, so most diffs cut paths alike.
 */
static size_t numbers_width(const struct changes *changes, const struct rows *routes, const GArray *ids,
                            guint count)
{
    size_t amounts = 0, calls = 0;
    for (guint i = 0; i < count; i++) {
        const struct route *route = rows_at(routes, g_array_index(ids, uint32_t, i));
        g_autofree char *amount =
            change_amount(changes->metric, changes->by_inclusive ? route->inclusive : route->self);
        g_autofree char *called = changes_calls(changes, route->calls);
        amounts = MAX(amounts, text_width(amount));
        calls = MAX(calls, text_width(called));
    }
    return MAX(NUMBERS_WIDTH, amounts + strlen("  +100.00%  ") + calls + strlen("  "));
}

static void print_lists(const struct changes *changes, struct terminal *terminal, bool as_markdown)
{
    if (!changes->paths) {
        print_functions(changes, terminal, as_markdown);
        return;
    }
    struct rows routes;
    routes_find(changes, &routes);
    g_autoptr(GArray) ids = routes_changed(&routes, changes->by_inclusive);
    guint count = MIN(ids->len, changes->limit);
    routes_ask_names(changes, &routes, ids, count);
    print_functions(changes, terminal, as_markdown);

    size_t numbers = numbers_width(changes, &routes, ids, count);
    size_t width = !terminal->cuts ? SIZE_MAX
                   : as_markdown   ? SHEET_MARKDOWN_WIDTH
                                   : terminal->width - MIN(terminal->width, numbers);
    g_autoptr(GPtrArray) texts = routes_describe(changes, &routes, ids, count, width);
    struct sheet *sheet = ranked_sheet(changes, "Call paths");
    sheet_column(sheet, COLUMN_NUMBER, "calls");
    sheet_column(sheet, COLUMN_PATH, "path");
    for (guint i = 0; i < count; i++) {
        const struct route *route = rows_at(&routes, g_array_index(ids, uint32_t, i));
        sheet_change_row(sheet, changes->metric, changes->by_inclusive ? route->inclusive : route->self,
                         changes_total(changes, changes->metric).old);
        sheet_cell(sheet, changes_calls(changes, route->calls));
        sheet_cell(sheet, g_strdup(texts->pdata[i]));
    }
    sheet_leave_out(sheet, ids->len - count);
    sheet_print(sheet, terminal, as_markdown);
    rows_clear(&routes);
}

static void view_summary(const struct changes *changes, struct terminal *terminal)
{
    print_lists(changes, terminal, false);
}

static void view_functions(const struct changes *changes, struct terminal *terminal)
{
    print_functions(changes, terminal, false);
}

#define LIST (TAKES(LIMIT) | TAKES(INCLUSIVE))
#define SOURCES (TAKES(INCLUDE) | TAKES(OLD_SOURCES))

/* The first row is the default. */
static const struct diff_view_kind {
    const char *name;
    diff_view *write;
    bool (*check)(const struct changes *changes, GError **error);
    option_set takes;
    uint32_t usual_limit;
    const char *subject; /* of the sentence that names the event */
} kinds[] = {
    {"summary", view_summary, NULL, LIST, SHORT_LIST, "Functions and paths show"},
    {"functions", view_functions, NULL, LIST, LONG_LIST, "Functions show"},
    {"callers", diff_view_callers, diff_view_check_callers, TAKES(FUNCTION) | TAKES(LIMIT), LONG_LIST,
     "Costs are"},
    {"lines", diff_view_lines, NULL, LIST | SOURCES, LONG_LIST, "Lines show"},
    {"source", diff_view_source, diff_view_check_source, SOURCES | TAKES(SOURCE) | TAKES(CONTEXT), UINT32_MAX,
     NULL},
    {"top-down", diff_view_top_down, diff_view_check_tree, TAKES(THRESHOLD), 0, "The tree shows"},
    {"bottom-up", diff_view_bottom_up, diff_view_check_tree, TAKES(THRESHOLD) | TAKES(LIMIT), SHORT_LIST,
     "The tree shows"},
};

static const struct diff_view_kind *choose_kind(const struct options *options, GError **error)
{
    const char *name = options->view       ? options->view
                       : options->function ? "callers"
                       : options->source   ? "source"
                                           : "summary";
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct diff_view_kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        if (g_str_equal(kind->name, name))
            return kind;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", kind->name);
    }
    report_fail(error, "--diff has no view '%s'; its views are %s", name, names->str);
    return NULL;
}

option_set changes_views_take(void)
{
    option_set all = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        all |= kinds[i].takes;
    return all;
}

const char *changes_choose_view(const struct options *options, option_set *ignored, GError **error)
{
    const struct diff_view_kind *kind = choose_kind(options, error);
    *ignored = kind ? options->given & changes_views_take() & ~kind->takes : 0;
    return kind ? kind->name : NULL;
}

static void print_text(const struct changes *changes, const struct diff_view_kind *kind,
                       struct terminal *terminal)
{
    const struct report *report = changes->report;
    if (report->benchmark)
        terminal_heading(terminal, "%s, in %s -> %s", report->benchmark->name, report->old->benchmark->folder,
                         report->benchmark->folder);
    else
        terminal_heading(terminal, "%s -> %s", report->options->files[0], report->options->files[1]);
    g_autoptr(GPtrArray) notes = changes_notes(changes, true);
    for (guint i = 0; i < notes->len; i++)
        terminal_paragraph(terminal, STYLE_WARM, "%s", (char *)notes->pdata[i]);
    print_totals(changes, terminal, false);
    kind->write(changes, terminal);
    fputc('\n', terminal->out);
    if (!changes->functions->len)
        terminal_paragraph(terminal, STYLE_DIM, "No function changed in %s.", changes->metric->name);
    else if (kind->subject)
        terminal_paragraph(terminal, STYLE_DIM, "%s %s; percentages are of its old total.", kind->subject,
                           changes->metric->name);
    else
        terminal_paragraph(terminal, STYLE_DIM, "Lines show the change in %s; + is new, - gone and ~ edited.",
                           changes->metric->name);
    for (guint i = 0; i < changes->gates->len; i++) {
        const struct gate *gate = &g_array_index(changes->gates, struct gate, i);
        g_autofree char *verdict = changes_verdict(gate);
        terminal_paragraph(terminal, gate->failed ? STYLE_HOT : STYLE_GOOD, "%s: %s %s.",
                           gate->failed ? "FAILED" : "Passed", gate->name, verdict);
    }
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
        g_autofree char *name = text_markdown_code(gate->name), *verdict = changes_verdict(gate);
        fprintf(out, "%s- %s: %s %s.\n", i ? "" : "\n", gate->failed ? "**Failed**" : "Passed", name,
                verdict);
    }
    print_totals(changes, terminal, true);
    print_lists(changes, terminal, true);
    fprintf(out,
            changes->functions->len ? "\nFunctions and paths show %s; percentages are of its old total.\n"
                                    : "\nNo function changed in %s.\n",
            event);
    g_autoptr(GPtrArray) notes = changes_notes(changes, true);
    for (guint i = 0; i < notes->len; i++) {
        g_autofree char *note = text_markdown_sentence(notes->pdata[i]);
        fprintf(out, "\n%s\n", note);
    }
}

static enum status write_changes(struct report *report, bool as_markdown, GError **error)
{
    const struct diff_view_kind *kind = choose_kind(report->options, error);
    struct changes changes = {0};
    enum status status = STATUS_ERROR;
    if (kind && changes_find(&changes, report, kind->usual_limit, error) &&
        (!kind->check || kind->check(&changes, error))) {
        struct terminal terminal = terminal_open(report->out);
        terminal.cuts = !report->options->full_names;
        if (as_markdown)
            print_markdown(&changes, &terminal);
        else
            print_text(&changes, kind, &terminal);
        status = gates_status(changes.gates);
    }
    changes_clear(&changes);
    return status;
}

enum status changes_write_text(struct report *report, GError **error)
{
    return write_changes(report, false, error);
}

enum status changes_write_markdown(struct report *report, GError **error)
{
    return write_changes(report, true, error);
}
