/* The default report: on about one screen, what ran, where the cost went, and which of the user's lines
 * caused it. */
#include "annotate/views/writers.h"

#include "annotate/text/text.h"

enum { PATH_ROWS = 10, FUNCTION_ROWS = 8, LINE_ROWS = 5, HEAP_ROWS = 6 };

/* With a simulation, each function also shows its share of these. */
static GPtrArray *simulated_metrics(const struct view *view)
{
    static const char *const names[] = {"CEst", "L1m", "LLm", "Bm"};
    GPtrArray *metrics = g_ptr_array_new();
    for (size_t i = 0; !view->options->show && view->percents && i < G_N_ELEMENTS(names); i++) {
        const struct metric *metric = metrics_find(view->report->metrics, names[i], NULL);
        if (metric)
            g_ptr_array_add(metrics, (void *)metric);
    }
    return metrics;
}

static void print_top_functions(struct view *view, uint32_t limit)
{
    g_autoptr(GPtrArray) rows = view_sort(view, analysis_functions(view->analysis), false);
    g_autoptr(GPtrArray) metrics = simulated_metrics(view);
    struct view simulated = *view;
    simulated.shown = metrics;
    simulated.counts = false;

    terminal_heading(&view->terminal, "Top functions, by self cost");
    struct table *table = table_new();
    view_row_columns(view, table);
    view_cost_columns(&simulated, table, "");
    table_column(table, COLUMN_NUMBER, "calls");
    table_column(table, COLUMN_NAME, "function");
    table_column(table, COLUMN_PLACE, "in");
    for (guint i = 0, shown = 0; i < rows->len && shown < limit; i++) {
        const struct cost_row *row = rows->pdata[i];
        if (view_is_outside(view, row->id))
            continue;
        shown++;
        view_row_cells(view, table, row);
        view_cost_cells(&simulated, table, row->self);
        view_calls_cell(view, table, row->calls);
        view_name_cell(view, table, row->id, view_cycle_tag(view, row), 0);
        view_home_cell(view, table, row->id);
    }
    table_print(table, &view->terminal);
}

bool view_summary(struct view *view, GError **error G_GNUC_UNUSED)
{
    view_header(view, true);
    view_script_hint(view);
    if (view_total(view) == 0)
        return true;
    view_prefer_shares(view);
    view_heap_section(view, view_limit(view, HEAP_ROWS));
    if (view->profile->has_paths)
        view_hot_path(view, view_limit(view, PATH_ROWS));
    print_top_functions(view, view_limit(view, FUNCTION_ROWS));
    bool is_script = view->profile->script_rank;
    (is_script ? view_script_objects : view_hot_lines)(view, view_limit(view, LINE_ROWS));
    view_explain_cycles(view);
    fputc('\n', view->terminal.out);
    terminal_paragraph(&view->terminal, STYLE_DIM, "More: --view=%s%s, --function=NAME, --help",
                       view->profile->has_paths ? "top-down" : "functions",
                       is_script ? " --mine" : ", --view=source");
    return true;
}
