/* Each function's minimum, mean and maximum across the inputs, such as the ranks of an MPI job. The profile
 * has these for real functions as they were recorded; under a filter the inputs are read again, one at a
 * time. */
#include "annotate/views/writers.h"

#include <string.h>

#include "annotate/text/text.h"
#include "profile/costs.h"

enum { MINIMUM, MAXIMUM, SUM, LISTS };

/* By function. The id 0 stands for the totals. */
struct spreads {
    uint32_t events, end;
    uint64_t *costs;
    uint32_t *seen; /* the inputs that had the function */
};

static uint64_t *list_of(const struct spreads *spreads, uint32_t function, int list)
{
    return spreads->costs + ((size_t)function * LISTS + list) * spreads->events;
}

static void add_sample(struct spreads *spreads, uint32_t function, const uint64_t *costs)
{
    if (spreads->seen[function]++ == 0)
        costs_add(list_of(spreads, function, MINIMUM), costs, spreads->events);
    costs_lower_to(list_of(spreads, function, MINIMUM), costs, spreads->events);
    costs_raise_to(list_of(spreads, function, MAXIMUM), costs, spreads->events);
    costs_add(list_of(spreads, function, SUM), costs, spreads->events);
}

static void copy_recorded(struct view *view, struct spreads *spreads)
{
    enum spread_list first = view->by_inclusive ? SPREAD_INCLUSIVE_MINIMUM : SPREAD_SELF_MINIMUM;
    for (uint32_t id = 1; id < view->profile->inputs.end; id++)
        add_sample(spreads, 0, profile_input(view->profile, id)->totals);
    for (uint32_t id = 1; id < spreads->end; id++)
        for (int list = 0; list < LISTS; list++)
            profile_spread(view->profile, id, first + list, list_of(spreads, id, list));
}

static char *identity(const struct profile *profile, uint32_t id)
{
    const struct function *function = profile_function(profile, id);
    const struct object *object = profile_object(profile, function->object);
    return g_strdup_printf("%d %" G_GUINT64_FORMAT " %s %s", function->kind, function->offset,
                           *object->build_id ? object->build_id : object->path, function->name);
}

static bool add_input(struct view *view, struct spreads *spreads, GHashTable *ids, uint32_t input,
                      GError **error)
{
    struct profile *profile = report_reload(view->report, input, view->options->part, error);
    if (!profile)
        return false;
    struct analysis *analysis = analysis_of_piece(profile, &view->analysis->filter);
    const struct cost_table *functions = analysis ? analysis_functions(analysis) : &(struct cost_table){0};
    if (analysis)
        add_sample(spreads, 0, analysis->totals);
    for (uint32_t i = 0; i < functions->count; i++) {
        const struct cost_row *row = &functions->rows[i];
        g_autofree char *key = identity(profile, row->id);
        uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, key));
        if (id)
            add_sample(spreads, id, view->by_inclusive ? row->inclusive : row->self);
    }
    analysis_free(analysis);
    profile_free(profile);
    return true;
}

static bool measure_filtered(struct view *view, struct spreads *spreads, GError **error)
{
    if (!report_can_reload(view->report, error))
        return false;
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t id = 1; id < spreads->end; id++)
        g_hash_table_insert(ids, identity(view->profile, id), GUINT_TO_POINTER(id));
    for (uint32_t input = 1; input < view->profile->inputs.end; input++)
        if (!add_input(view, spreads, ids, input, error))
            return false;
    for (uint32_t id = 0; id < spreads->end; id++)
        if (spreads->seen[id] < view->profile->inputs.end - 1)
            memset(list_of(spreads, id, MINIMUM), 0, spreads->events * sizeof(uint64_t));
    return true;
}

static void add_cells(const struct view *view, struct table *table, const struct spreads *spreads,
                      uint32_t id)
{
    uint32_t inputs = view->profile->inputs.end - 1;
    for (guint i = 0; i < view->shown->len; i++) {
        const struct metric *metric = view->shown->pdata[i];
        uint64_t sum = metric_value(metric, list_of(spreads, id, SUM));
        uint64_t maximum = metric_value(metric, list_of(spreads, id, MAXIMUM));
        double imbalance = sum ? (double)maximum * inputs / (double)sum : 1;
        table_take(table, STYLE_PLAIN,
                   view->percents ? text_percent(sum, metric_value(metric, list_of(spreads, 0, SUM)))
                                  : g_strdup(""));
        table_take(table, STYLE_PLAIN,
                   view_amount(metric, metric_value(metric, list_of(spreads, id, MINIMUM))));
        table_take(table, STYLE_PLAIN,
                   view_amount(metric, sum / inputs + (sum % inputs >= inputs - inputs / 2)));
        table_take(table, STYLE_PLAIN, view_amount(metric, maximum));
        table_take(table, imbalance >= 1.1 ? STYLE_WARM : STYLE_PLAIN, g_strdup_printf("%.2f", imbalance));
    }
}

static void print_spreads(struct view *view, const struct spreads *spreads)
{
    g_autofree struct cost_row *rows = g_new(struct cost_row, spreads->end);
    struct cost_table sums = {.rows = rows};
    for (uint32_t id = 1; id < spreads->end; id++) {
        uint64_t *sum = list_of(spreads, id, SUM);
        if (!costs_are_zero(sum, spreads->events))
            rows[sums.count++] = (struct cost_row){.id = id, .self = sum, .inclusive = sum};
    }
    g_autoptr(GPtrArray) sorted = view_sort(view, &sums, false);
    uint32_t count = view_rows_to_show(view, sorted);
    view_header(view, false);
    terminal_heading(&view->terminal, "%s cost across %u profiles", view->by_inclusive ? "Inclusive" : "Self",
                     view->profile->inputs.end - 1);
    struct table *table = table_new();
    for (guint i = 0; i < view->shown->len; i++) {
        const char *titles[] = {((struct metric *)view->shown->pdata[i])->name, "minimum", "mean", "maximum",
                                "max/mean"};
        for (size_t column = 0; column < G_N_ELEMENTS(titles); column++)
            table_column(table, COLUMN_NUMBER, titles[column]);
    }
    table_column(table, COLUMN_NAME, "function");
    table_column(table, COLUMN_PLACE, "in");
    add_cells(view, table, spreads, 0);
    table_cell(table, STYLE_DIM, "(total)");
    table_skip_to(table, 0);
    for (uint32_t i = 0; i < count; i++) {
        const struct cost_row *row = sorted->pdata[i];
        add_cells(view, table, spreads, row->id);
        view_name_cell(view, table, row->id, "", 0);
        view_home_cell(view, table, row->id);
    }
    table_print(table, &view->terminal);
    view_print_rest(view, sorted->len - count);
}

bool view_spread(struct view *view, GError **error)
{
    if (view->profile->inputs.end <= 2) {
        report_fail(error, "the spread view compares several profiles, and there is only one");
        return false;
    }
    for (guint i = 0; i < view->shown->len; i++)
        if (((struct metric *)view->shown->pdata[i])->event < 0) {
            report_fail(error, "the spread view shows recorded events, and %s is derived",
                        ((struct metric *)view->shown->pdata[i])->name);
            return false;
        }
    uint32_t events = view->profile->event_count, end = view->profile->functions.end;
    g_autofree uint64_t *costs = g_new0(uint64_t, (size_t)end * LISTS * events);
    g_autofree uint32_t *seen = g_new0(uint32_t, end);
    struct spreads spreads = {events, end, costs, seen};
    if (!analysis_is_filtered(view->analysis))
        copy_recorded(view, &spreads);
    else if (!measure_filtered(view, &spreads, error))
        return false;
    print_spreads(view, &spreads);
    return true;
}
