/* The list of functions, and the callers and callees of a function. */
#include "annotate/views/writers.h"

#include <string.h>

#include "annotate/text/text.h"

enum { MOST_MATCHES = 5, MOST_NEIGHBOURS = 25 };

/* By function, the rows that name it as callee or as caller, costliest first. */
struct neighbours {
    GPtrArray **callers, **callees;
    uint32_t end;
};

static void add_neighbour(GPtrArray **list, void *row)
{
    if (!*list)
        *list = g_ptr_array_new();
    g_ptr_array_add(*list, row);
}

static struct neighbours neighbours_new(struct view *view, const struct cost_table *calls)
{
    uint32_t end = view->profile->functions.end;
    struct neighbours neighbours = {g_new0(GPtrArray *, end), g_new0(GPtrArray *, end), end};
    g_autoptr(GPtrArray) rows = view_sort(view, calls, true);
    for (guint i = 0; i < rows->len; i++) {
        struct cost_row *row = rows->pdata[i];
        add_neighbour(&neighbours.callers[row->id], row);
        add_neighbour(&neighbours.callees[row->caller], row);
    }
    return neighbours;
}

static void neighbours_free(struct neighbours *neighbours)
{
    for (uint32_t id = 0; id < neighbours->end; id++) {
        g_clear_pointer(&neighbours->callers[id], g_ptr_array_unref);
        g_clear_pointer(&neighbours->callees[id], g_ptr_array_unref);
    }
    g_free(neighbours->callers);
    g_free(neighbours->callees);
}

/* The name in a row of pairs, sites or functions, after `lead` and any tag of a cycle. */
static void add_name(struct view *view, struct table *table, const struct cost_row *row, bool of_caller,
                     const char *lead)
{
    g_autofree char *prefix = g_strconcat(lead, view_cycle_tag(view, row), NULL);
    view_name_cell(view, table, of_caller ? row->caller : row->id, prefix, 0);
}

static void add_tree_rows(struct view *view, struct table *table, const GPtrArray *pairs, bool are_callers)
{
    for (guint i = 0; pairs && i < pairs->len; i++) {
        const struct cost_row *pair = pairs->pdata[i];
        view_cost_cells(view, table, pair->inclusive);
        table_skip_to(table, -3);
        view_calls_cell(view, table, pair->calls);
        add_name(view, table, pair, are_callers, are_callers ? "< " : ">   ");
        view_home_cell(view, table, are_callers ? pair->caller : pair->id);
    }
}

static void print_functions(struct view *view, const GPtrArray *rows, uint32_t count, bool callers,
                            bool callees)
{
    bool is_tree = callers || callees;
    struct neighbours neighbours = {0};
    if (is_tree)
        neighbours = neighbours_new(view, analysis_pairs(view->analysis));
    struct table *table = table_new();
    view_row_columns(view, table);
    table_column(table, COLUMN_NUMBER, "calls");
    table_column(table, COLUMN_NAME, "function");
    table_column(table, COLUMN_PLACE, "in");
    for (uint32_t i = 0; i < count; i++) {
        const struct cost_row *row = rows->pdata[i];
        if (is_tree && i)
            table_blank_row(table);
        if (callers)
            add_tree_rows(view, table, neighbours.callers[row->id], true);
        view_row_cells(view, table, row);
        view_calls_cell(view, table, row->calls);
        add_name(view, table, row, false, is_tree ? "* " : "");
        view_home_cell(view, table, row->id);
        if (callees)
            add_tree_rows(view, table, neighbours.callees[row->id], false);
    }
    table_print(table, &view->terminal);
    neighbours_free(&neighbours);
}

bool view_functions(struct view *view, GError **error)
{
    const struct options *options = view->options;
    const char *tree = options->tree ? options->tree : "none";
    bool callers = strcmp(tree, "caller") == 0 || strcmp(tree, "both") == 0;
    bool callees = strcmp(tree, "calling") == 0 || strcmp(tree, "both") == 0;
    if (!callers && !callees && strcmp(tree, "none") != 0) {
        report_fail(error, "--tree takes none, caller, calling or both, not '%s'", tree);
        return false;
    }
    g_autoptr(GPtrArray) rows = view_sort(view, analysis_functions(view->analysis), view->by_inclusive);
    uint32_t count = view_rows_to_show(view, rows);
    view->needs_counts = true;
    view_header(view, false);
    terminal_heading(&view->terminal, "Functions, by %s%s%s",
                     view->by_calls       ? "calls"
                     : view->by_inclusive ? "inclusive cost"
                                          : "self cost",
                     callers ? "; < is a caller" : "", callees ? "; > is a callee" : "");
    print_functions(view, rows, count, callers, callees);
    view_explain_cycles(view);
    view_print_rest(view, rows->len - count);
    bool hot_files = options_given(options, OPTION_AUTO)
                         ? options->annotate_all
                         : !options->source && (options->include || options_given(options, OPTION_CONTEXT));
    return !(hot_files || options->source) || view_append_sources(view, hot_files, error);
}

static void add_call_cells(const struct view *view, struct table *table, const uint64_t *costs,
                           uint64_t calls)
{
    view_cost_cells(view, table, costs);
    view_calls_cell(view, table, calls);
    uint64_t value = view_value(view, costs);
    if (calls && value && value / calls < 10)
        table_take(table, STYLE_PLAIN, g_strdup_printf("%.2f", (double)value / (double)calls));
    else
        view_count_cell(table, calls ? value / calls + (value % calls >= calls - calls / 2) : 0);
}

static uint32_t add_site_rows(struct view *view, struct table *table, const GPtrArray *sites,
                              bool are_callers)
{
    uint32_t all = sites ? sites->len : 0, count = MIN(all, view_limit(view, MOST_NEIGHBOURS));
    for (uint32_t i = 0; i < count; i++) {
        const struct cost_row *site = sites->pdata[i];
        add_call_cells(view, table, site->inclusive, site->calls);
        add_name(view, table, site, are_callers, are_callers ? "from " : "  to ");
        table_take(table, STYLE_PLACE, view_place(view, site->file, site->line));
    }
    return all - count;
}

static void print_callers(struct view *view, const struct neighbours *neighbours, const struct cost_row *row)
{
    g_autofree char *name = view_name(view, row->id);
    terminal_heading(&view->terminal, "Callers and callees of %s%s", name,
                     profile_function(view->profile, row->id)->kind == FUNCTION_INLINED ? " [inlined]" : "");
    struct table *table = table_new();
    view_cost_columns(view, table, view->shown->len > 1 ? "" : "inclusive");
    table_column(table, COLUMN_NUMBER, "calls");
    table_column(table, COLUMN_NUMBER, "per call");
    table_column(table, COLUMN_NAME, "function");
    table_column(table, COLUMN_PLACE, "at");
    uint32_t left_out = add_site_rows(view, table, neighbours->callers[row->id], true);
    add_call_cells(view, table, row->inclusive, row->calls);
    add_name(view, table, row, false, "* ");
    view_home_cell(view, table, row->id);
    add_call_cells(view, table, row->self, row->calls);
    table_cell(table, STYLE_DIM, "  self");
    table_skip_to(table, 0);
    left_out += add_site_rows(view, table, neighbours->callees[row->id], false);
    table_print(table, &view->terminal);
    terminal_print_limited(&view->terminal, left_out);
}

bool view_callers(struct view *view, GError **error)
{
    if (!view->options->function) {
        report_fail(error, "the callers view needs --function=NAME");
        return false;
    }
    g_autoptr(GPtrArray) rows = view_find_functions(view, view->options->function, error);
    if (!rows)
        return false;
    view_header(view, false);
    struct neighbours neighbours = neighbours_new(view, analysis_sites(view->analysis));
    uint32_t count = MIN(rows->len, view_limit(view, MOST_MATCHES));
    for (uint32_t i = 0; i < count; i++)
        print_callers(view, &neighbours, rows->pdata[i]);
    view_explain_cycles(view);
    if (count < rows->len)
        terminal_paragraph(&view->terminal, STYLE_DIM,
                           "%u more functions match; a higher --limit shows them.", rows->len - count);
    neighbours_free(&neighbours);
    return true;
}
