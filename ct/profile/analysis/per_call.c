#include "profile/analysis/per_call.h"

static void per_call_free(gpointer pointer)
{
    struct per_call *calls = pointer;
    g_array_unref(calls->bins);
    g_ptr_array_unref(calls->slowest);
    g_free(calls);
}

static int compare_numbers(uint64_t first, uint64_t second)
{
    return (first > second) - (first < second);
}

static gint compare_bins(gconstpointer left, gconstpointer right)
{
    return compare_numbers(((const struct cost_bin *)left)->lowest, ((const struct cost_bin *)right)->lowest);
}

static gint compare_calls(gconstpointer left, gconstpointer right)
{
    const struct slow_call *first = *(void *const *)left, *second = *(void *const *)right;
    return first->cost != second->cost ? compare_numbers(second->cost, first->cost)
                                       : compare_numbers(first->clock, second->clock);
}

static gint compare_functions(gconstpointer left, gconstpointer right)
{
    const struct per_call *first = *(void *const *)left, *second = *(void *const *)right;
    return compare_numbers(second->all.highest, first->all.highest);
}

/* Several threads may each have a row for the same bin. */
static void finish(struct per_call *calls)
{
    g_array_sort(calls->bins, compare_bins);
    struct cost_bin *bins = (struct cost_bin *)calls->bins->data;
    guint last = 0;
    for (guint i = 1; i < calls->bins->len; i++) {
        if (cost_bin_index(bins[i].lowest) == cost_bin_index(bins[last].lowest))
            cost_bin_add(&bins[last], &bins[i]);
        else
            bins[++last] = bins[i];
    }
    g_array_set_size(calls->bins, last + 1);
    g_ptr_array_sort(calls->slowest, compare_calls);
    g_ptr_array_set_size(calls->slowest, (gint)MIN(calls->slowest->len, SLOWEST_CALLS));
}

static bool is_shown(struct analysis *analysis, uint32_t function)
{
    const struct filter *filter = &analysis->filter;
    return !analysis_is_filtered(analysis) || (analysis_function(analysis, function) && !filter->exclude &&
                                               (!filter->focus || analysis_is_focus(analysis, function)));
}

GPtrArray *per_call_list(struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    uint32_t thread = analysis->filter.thread;
    GPtrArray *list = g_ptr_array_new_with_free_func(per_call_free);
    g_autofree struct per_call **by_function = g_new0(struct per_call *, profile->functions.end);
    for (uint32_t id = 1; id < profile->call_bins.end; id++) {
        const struct call_bin *bin = rows_at(&profile->call_bins, id);
        struct per_call **calls = &by_function[bin->function];
        if ((thread && bin->thread != thread) || (!*calls && !is_shown(analysis, bin->function)))
            continue;
        if (!*calls) {
            *calls = g_new(struct per_call, 1);
            **calls = (struct per_call){
                bin->function, {0}, g_array_new(false, false, sizeof(struct cost_bin)), g_ptr_array_new()};
            g_ptr_array_add(list, *calls);
        }
        cost_bin_add(&(*calls)->all, &bin->costs);
        g_array_append_val((*calls)->bins, bin->costs);
    }
    for (uint32_t id = 1; id < profile->slow_calls.end; id++) {
        struct slow_call *call = rows_at(&profile->slow_calls, id);
        if (by_function[call->function] && (!thread || call->thread == thread))
            g_ptr_array_add(by_function[call->function]->slowest, call);
    }
    for (guint i = 0; i < list->len; i++)
        finish(list->pdata[i]);
    g_ptr_array_sort(list, compare_functions);
    return list;
}

void per_call_add(struct per_call *calls, const struct per_call *more)
{
    cost_bin_add(&calls->all, &more->all);
    g_array_append_vals(calls->bins, more->bins->data, more->bins->len);
    g_ptr_array_extend(calls->slowest, more->slowest, NULL, NULL);
    finish(calls);
}

static uint64_t percentile(const struct per_call *calls, uint32_t percent)
{
    uint64_t count = calls->all.count, rank = count / 100 * percent + (count % 100 * percent + 99) / 100;
    const struct cost_bin *bin = (const struct cost_bin *)calls->bins->data;
    for (guint left = calls->bins->len - 1; left > 0 && rank > bin->count; left--)
        rank -= bin++->count;
    return rank <= 1            ? bin->lowest
           : rank >= bin->count ? bin->highest
                                : bin->lowest + (bin->highest - bin->lowest) / 2;
}

const char *per_call_figure_name(enum per_call_figure figure)
{
    static const char *const names[PER_CALL_FIGURES] = {"minimum", "median", "mean", "p99", "maximum"};
    return names[figure];
}

uint64_t per_call_figure(const struct per_call *calls, enum per_call_figure figure)
{
    static const uint8_t percents[] = {[PER_CALL_MEDIAN] = 50, [PER_CALL_P99] = 99, [PER_CALL_MAXIMUM] = 100};
    uint64_t count = MAX(calls->all.count, 1);
    return figure == PER_CALL_MEAN ? (calls->all.sum + count / 2) / count
                                   : percentile(calls, percents[figure]);
}

GArray *per_call_path(struct analysis *analysis, const struct slow_call *call)
{
    const struct tree *tree = analysis_site_tree(analysis);
    uint32_t last = call->context ? analysis_context_node(analysis, call->context) : 0, length = 0;
    for (uint32_t node = last; node; node = tree_node(tree, node)->parent)
        length++;
    GArray *path = g_array_set_size(g_array_new(false, false, sizeof(uint32_t)), length);
    for (uint32_t node = last; node; node = tree_node(tree, node)->parent)
        g_array_index(path, uint32_t, --length) = node;
    return path;
}
