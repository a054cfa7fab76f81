/* What --trace-calls recorded: a row for each function, and then for each, how the cost of its calls varies
 * and which were the slowest. */
#include "annotate/views/writers.h"

#include <math.h>

#include "annotate/report/frames.h"
#include "annotate/text/text.h"
#include "profile/analysis/per_call.h"

enum {
    HISTOGRAM_ROWS = 10,
    LONGEST_BAR = 40,
    DETAILED_FUNCTIONS = 5,
    LISTED_FUNCTIONS = 20,
    FEW_SLOWEST = 3
};

/* The width that the numbers before a slow call are likely to take. */
enum { NUMBERS_WIDTH = 40 };

static void count_cell(struct table *table, uint64_t count)
{
    table_take(table, STYLE_PLAIN, text_count(count));
}

static void print_functions(struct view *view, const GPtrArray *list)
{
    uint32_t count = MIN(list->len, view_limit(view, LISTED_FUNCTIONS));
    terminal_heading(&view->terminal, "Instructions per call, by the slowest call");
    struct table *table = table_new();
    table_column(table, COLUMN_NUMBER, "calls");
    for (enum per_call_figure figure = 0; figure < PER_CALL_FIGURES; figure++)
        table_column(table, COLUMN_NUMBER, per_call_figure_name(figure));
    table_column(table, COLUMN_NAME, "function");
    table_column(table, COLUMN_PLACE, "in");
    for (guint i = 0; i < count; i++) {
        const struct per_call *calls = list->pdata[i];
        count_cell(table, calls->all.count);
        for (enum per_call_figure figure = 0; figure < PER_CALL_FIGURES; figure++)
            count_cell(table, per_call_figure(calls, figure));
        view_name_cell(view, table, calls->function, "", 0);
        view_home_cell(view, table, calls->function);
    }
    table_print(table, &view->terminal);
    terminal_print_limited(&view->terminal, list->len - count);
}

/* The rows cover equal ratios of cost. Each gives the costs that occurred in it, and empty ones are left out.
 */
static void print_histogram(struct view *view, const struct per_call *calls)
{
    struct cost_bin rows[HISTOGRAM_ROWS] = {0};
    double lowest = (double)calls->all.lowest, span = log((double)calls->all.highest / lowest);
    uint64_t most = 0;
    for (guint i = 0; i < calls->bins->len; i++) {
        const struct cost_bin *bin = &g_array_index(calls->bins, struct cost_bin, i);
        double share = span > 0 ? log((double)bin->lowest / lowest) / span : 0;
        struct cost_bin *row = &rows[MIN((size_t)(share * HISTOGRAM_ROWS), HISTOGRAM_ROWS - 1)];
        cost_bin_add(row, bin);
        most = MAX(most, row->count);
    }
    struct table *table = table_new();
    table_column(table, COLUMN_NUMBER, "from");
    table_column(table, COLUMN_NUMBER, "to");
    table_column(table, COLUMN_NUMBER, "of the cost");
    table_column(table, COLUMN_NUMBER, "calls");
    table_column(table, COLUMN_TEXT, "");
    for (const struct cost_bin *row = rows; row < rows + HISTOGRAM_ROWS; row++) {
        if (!row->count)
            continue;
        count_cell(table, row->lowest);
        count_cell(table, row->highest);
        table_take(table, terminal_heat(row->sum, calls->all.sum), text_percent(row->sum, calls->all.sum));
        count_cell(table, row->count);
        table_take(table, STYLE_DIM,
                   g_strnfill((gsize)ceil((double)row->count / (double)most * LONGEST_BAR), '#'));
    }
    table_print(table, &view->terminal);
}

/* Gives up whole frames from the start of a path until it fits, but never the last one. */
static char *fit_path(const char *clean, size_t width)
{
    const char *start = clean, *next;
    while (text_width(start) + (start > clean ? strlen("...") : 0) > width &&
           (next = strstr(start + 1, " > ")))
        start = next;
    return g_strconcat(start > clean ? "..." : "", start, NULL);
}

/* "from main > parse > item (3 levels), at parse.c:12", without the frames that every program starts with. */
static char *describe_path(struct view *view, const struct slow_call *call, const bool *is_start_up)
{
    const struct tree *tree = analysis_site_tree(view->analysis);
    g_autoptr(GArray) path = per_call_path(view->analysis, call);
    const uint32_t *nodes = (const uint32_t *)path->data;
    if (!path->len)
        return g_strdup("its path was folded");
    const struct node *last = tree_node(tree, nodes[path->len - 1]);
    guint end = path->len - (last->function == call->function), first = 0;
    for (guint i = 0; i + 1 < end; i++)
        first = is_start_up[nodes[i]] ? i + 1 : first;
    g_autoptr(GString) text = g_string_new("");
    for (guint i = first, levels; i < end; i += levels) {
        uint32_t function = tree_node(tree, nodes[i])->function;
        for (levels = 1; i + levels < end && tree_node(tree, nodes[i + levels])->function == function;)
            levels++;
        g_autofree char *name = view_name(view, function);
        g_string_append_printf(text, "%s%s", i > first ? " > " : "", name);
        if (levels > 1)
            g_string_append_printf(text, " (%u levels)", levels);
    }
    const struct position *position = profile_position(view->profile, last->position);
    g_autofree char *place = view_place(view, end < path->len ? position->file : 0, position->line);
    g_string_append_printf(text, "%s%s", *place ? ", at " : "", place);
    g_autofree char *clean = text_clean(text->str);
    size_t room = MAX(view->terminal.width, 2 * (size_t)NUMBERS_WIDTH) - NUMBERS_WIDTH;
    g_autofree char *fitted = view->terminal.cuts ? fit_path(clean, room) : g_strdup(clean);
    return g_strconcat(end ? "from " : "", fitted, NULL);
}

static void print_slowest(struct view *view, const struct per_call *calls, uint32_t count,
                          const bool *is_start_up)
{
    g_autofree char *name = frames_name(profile_function(view->profile, calls->function), false);
    struct table *table = table_new();
    table_column(table, COLUMN_NUMBER, "cost");
    table_column(table, COLUMN_NUMBER, "clock");
    table_column(table, COLUMN_NUMBER, "thread");
    table_column(table, COLUMN_PATH, "file");
    table_column(table, COLUMN_TEXT, "slowest calls");
    for (guint i = 0; i < MIN(calls->slowest->len, count); i++) {
        const struct slow_call *call = calls->slowest->pdata[i];
        g_autofree char *values = call_values_describe(call->values);
        table_take(table, STYLE_BOLD, text_count(call->cost));
        count_cell(table, call->clock);
        view_number_cell(table, call->thread);
        view_input_cell(view, table, call->input);
        table_take(table, STYLE_PLAIN, g_strconcat(name, values, NULL));
        table_skip_to(table, -1);
        table_take(table, STYLE_DIM, describe_path(view, call, is_start_up));
    }
    /* The values are what the user came for, so a long line may run over. */
    struct terminal uncut = view->terminal;
    uncut.cuts = false;
    table_print(table, &uncut);
}

static bool explain_absence(const struct view *view, GError **error)
{
    if (view->profile->call_bins.end == 1)
        report_fail(error, "the profile has no single calls; record it with --trace-calls=FUNCTION");
    else
        report_fail(error, "the filter leaves no traced function%s",
                    view->options->focus ? "; in this view, --focus must name the traced function itself"
                                         : "");
    return false;
}

bool view_calls(struct view *view, GError **error)
{
    if (view->options->show && strcmp(view->options->show, "Ir") != 0)
        return !report_fail(error, "single calls are measured in Ir only");
    if (view->options->exclude || view->options->per)
        return !report_fail(error, "single calls are shown whole, so this view takes no --exclude or --per");
    g_autoptr(GPtrArray) list = per_call_list(view->analysis);
    if (!list->len)
        return explain_absence(view, error);
    g_autofree bool *is_start_up = frames_find_start_up(view->profile, analysis_site_tree(view->analysis));
    view_header(view, false);
    print_functions(view, list);
    uint32_t detailed = MIN(list->len, view_limit(view, DETAILED_FUNCTIONS));
    for (guint i = 0; i < detailed; i++) {
        const struct per_call *calls = list->pdata[i];
        g_autofree char *name = view_name(view, calls->function),
                        *count = text_counted(calls->all.count, "call");
        terminal_heading(&view->terminal, "%s: %s", name, count);
        if (calls->bins->len > 1) {
            print_histogram(view, calls);
            fputc('\n', view->terminal.out);
        }
        print_slowest(view, calls, view_limit(view, list->len > 1 ? FEW_SLOWEST : SLOWEST_CALLS),
                      is_start_up);
    }
    if (list->len > 1 && !view->options->limit) {
        fputc('\n', view->terminal.out);
        terminal_paragraph(&view->terminal, STYLE_DIM,
                           "More: --focus=NAME for one function, --limit=0 for all");
    }
    return true;
}
