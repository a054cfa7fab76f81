/* Lines without a cost show within --context of one that has, and a row of dots stands for the others. */
#include "annotate/views/listing.h"

#include "annotate/text/text.h"
#include "annotate/views/cells.h"
#include "profile/analysis/line_runs.h"

struct printer {
    struct view *view;
    const struct listing *listing;
    uint32_t function;
    struct table *table;
    guint next_site;
};

static const struct cost_row *row_at(const GPtrArray *rows, guint index)
{
    return rows && index < rows->len ? rows->pdata[index] : NULL;
}

/* `row` is NULL for a line without a cost. */
static void add_line(const struct printer *printer, uint32_t line, const struct cost_row *row)
{
    struct view *view = printer->view;
    struct table *table = printer->table;
    const struct source *source = printer->listing->source;
    size_t length;
    const char *text = source ? source_line(source, line, &length) : NULL;
    view_row_cells(view, table, row);
    bool is_counted = row && view->options->line_counts;
    view_calls_cell(
        view, table,
        is_counted ? line_runs_of(&view->line_runs, printer->function, (struct position){row->file, line})
                   : 0);
    table_take(table, STYLE_DIM, g_strdup_printf("%s%u", view_cycle_tag(view, row), line));
    bool is_hot = row && view_meets_threshold(view, view_value(view, row->inclusive));
    if (text)
        table_take(table, is_hot ? STYLE_BOLD : STYLE_PLAIN, g_strchomp(text_clean_source(text, length)));
    else
        table_cell(table, STYLE_WARM, source ? "<past the end of the file>" : "");
}

static void add_call(const struct printer *printer, const struct cost_row *site, bool names_caller)
{
    struct view *view = printer->view;
    struct table *table = printer->table;
    g_autofree char *name = view_name(view, site->id),
                    *calls = text_quotient(site->calls, view->report->division.unit);
    g_autofree char *caller = names_caller ? view_name(view, site->caller) : NULL;
    g_autofree char *prefix = g_strconcat("    => ", view_cycle_tag(view, site), NULL);
    g_autofree char *suffix = profile_function(view->profile, site->id)->kind == FUNCTION_INLINED
                                  ? g_strdup(" [inlined]")
                                  : g_strdup_printf(" (%sx)", calls);
    view_cost_cells(view, table, site->inclusive);
    table_skip_to(table, -1);
    table_take(table, STYLE_PLACE, g_strconcat(name, caller ? " from " : NULL, caller, NULL));
    table_decorate(table, prefix, suffix);
    if (!caller)
        table_cut_as_name(table);
}

/* Where several functions make calls on the line, each call says which. */
static void add_calls(struct printer *printer, uint32_t line)
{
    const GPtrArray *sites = printer->listing->sites;
    const struct cost_row *site;
    guint first = printer->next_site;
    while ((site = row_at(sites, first)) && site->line < line)
        first++;
    bool has_several_callers = false;
    guint end = first;
    for (; (site = row_at(sites, end)) && site->line == line; end++)
        has_several_callers |= site->caller != row_at(sites, first)->caller;
    for (guint i = first; i < end; i++)
        add_call(printer, sites->pdata[i], has_several_callers);
    printer->next_site = end;
}

static void add_lines(struct printer *printer)
{
    const struct listing *listing = printer->listing;
    uint64_t context = printer->view->context, line_count = listing->source ? listing->source->line_count : 0;
    uint64_t next = 1;
    const struct cost_row *row;
    for (guint i = 0; (row = row_at(listing->lines, i)); i++) {
        uint64_t first = MAX(next, row->line - MIN(row->line, context));
        if (i && first > next && listing->source)
            view_gap_row(printer->table);
        for (uint64_t line = first; line < row->line && line <= line_count; line++)
            add_line(printer, (uint32_t)line, NULL);
        add_line(printer, row->line, row);
        add_calls(printer, row->line);
        const struct cost_row *following = row_at(listing->lines, i + 1);
        uint64_t last = MIN(row->line + context, line_count);
        if (following)
            last = MIN(last, following->line - 1);
        for (next = (uint64_t)row->line + 1; next <= last; next++)
            add_line(printer, (uint32_t)next, NULL);
    }
}

void listing_print(struct view *view, const struct listing *listing, uint32_t function)
{
    struct printer printer = {view, listing, function, table_new(), 0};
    view_row_columns(view, printer.table);
    table_column(printer.table, COLUMN_NUMBER, "times run");
    table_column(printer.table, COLUMN_NUMBER, "line");
    table_column(printer.table, COLUMN_TEXT, "");
    add_lines(&printer);
    if (listing->rest)
        view_rest_row(view, printer.table, listing->rest, "<no known line>");
    table_print(printer.table, &view->terminal);
}
