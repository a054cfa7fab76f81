/* Reads the options that shape text views, and orders and counts rows by them. */
#include "annotate/views/view.h"

#include <string.h>

#include "annotate/report/advice.h"
#include "annotate/report/caveats.h"
#include "annotate/report/frames.h"
#include "annotate/text/text.h"

enum { DEFAULT_THRESHOLD = 99, DEFAULT_CONTEXT = 8 };

/* As in callgrind_annotate, --threshold goes to the first key unless some key has its own. */
static bool parse_sort(struct view *view, GError **error)
{
    g_auto(GStrv) words = g_strsplit(view->options->sort ? view->options->sort : "", ",", -1);
    bool has_thresholds = false;
    view->by_calls = *words && strcmp(*words, "calls") == 0;
    for (char **word = words + view->by_calls; *word; word++) {
        if (g_str_has_prefix(*word, "calls") && !metrics_find(view->report->metrics, *word, NULL))
            return !report_fail(error, "in --sort, 'calls' must come first; --threshold gives its threshold");
        struct sort_key key = {0};
        char *colon = strchr(*word, ':');
        if (colon) {
            *colon = 0;
            has_thresholds = true;
        }
        if ((colon && !report_parse_percentage("--sort", colon + 1, &key.threshold, error)) ||
            !(key.metric = metrics_find(view->report->metrics, *word, error)))
            return false;
        if (colon && key.metric->is_rate) {
            report_fail(error, "%s is a rate, which does not add up to a threshold", *word);
            return false;
        }
        g_array_append_val(view->sort_keys, key);
    }
    for (guint i = 0; !words[view->by_calls] && i < view->shown->len; i++)
        g_array_append_val(view->sort_keys, ((struct sort_key){view->shown->pdata[i], 0}));
    g_array_append_val(view->sort_keys, ((struct sort_key){(struct metric *)view->report->metrics->data, 0}));

    struct sort_key *first = (struct sort_key *)view->sort_keys->data;
    while (first->metric->is_rate)
        first++;
    view->primary = first->metric;
    if (!has_thresholds)
        first->threshold = view->threshold;
    else if (first->threshold > 0)
        view->threshold = first->threshold;
    return true;
}

bool view_open(struct view *view, struct report *report, bool all_events, GError **error)
{
    const struct options *options = report->options;
    *view = (struct view){
        .report = report,
        .options = options,
        .profile = report->profile,
        .analysis = report->analysis,
        .terminal = terminal_open(report->out),
        .sources = report_sources(report),
        .sort_keys = g_array_new(false, false, sizeof(struct sort_key)),
        .threshold = DEFAULT_THRESHOLD,
        .counts = true,
        .percents = options->show_percents,
        .by_inclusive = options->inclusive,
    };
    view->terminal.cuts = !options->full_names;
    view->context = options_given(options, OPTION_CONTEXT) ? options->context : DEFAULT_CONTEXT;
    if (!(view->shown = report_metrics(report, options->show, error)) ||
        (options->threshold &&
         !report_parse_percentage("--threshold", options->threshold, &view->threshold, error)))
        return false;
    if (!options->show && !all_events)
        g_ptr_array_set_size(view->shown, 1);
    if (!parse_sort(view, error))
        return false;
    if (!options->show && !all_events)
        view->shown->pdata[0] = (void *)view->primary;
    return true;
}

void view_close(struct view *view)
{
    g_clear_pointer(&view->shown, g_ptr_array_unref);
    g_array_unref(view->sort_keys);
    sources_free(view->sources);
    rows_clear(&view->line_runs);
}

void view_prefer_shares(struct view *view)
{
    view->counts = !view->percents || (view->terminal.width >= VIEW_WIDE && view->shown->len == 1);
}

bool view_meets_threshold(const struct view *view, uint64_t value)
{
    return 100.0L * value >= (100 - view->threshold) * (long double)view_total(view) &&
           (value || view->threshold >= 100);
}

bool view_is_outside(const struct view *view, uint32_t function)
{
    const struct filter *filter = &view->analysis->filter;
    return (filter->only || filter->is_mine) && function == analysis_hidden_function(view->analysis);
}

const struct cost_row *view_outside(const struct view *view)
{
    uint32_t function = analysis_hidden_function(view->analysis);
    return view_is_outside(view, function) ? analysis_function(view->analysis, function) : NULL;
}

uint32_t view_limit(const struct view *view, uint32_t otherwise)
{
    return view->options->limit ? view->options->limit : otherwise;
}

struct ordering {
    const struct view *view;
    bool by_inclusive;
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static gint compare_rows(gconstpointer left, gconstpointer right, gpointer data)
{
    const struct ordering *ordering = data;
    const struct cost_row *a = *(struct cost_row *const *)left, *b = *(struct cost_row *const *)right;
    const uint64_t *a_costs = ordering->by_inclusive ? a->inclusive : a->self;
    const uint64_t *b_costs = ordering->by_inclusive ? b->inclusive : b->self;
    if (ordering->view->by_calls && a->calls != b->calls)
        return COMPARE(b->calls, a->calls);
    for (guint i = 0; i < ordering->view->sort_keys->len; i++) {
        const struct metric *metric = g_array_index(ordering->view->sort_keys, struct sort_key, i).metric;
        int order = metric->is_rate ? COMPARE(metric_rate(metric, b_costs), metric_rate(metric, a_costs))
                                    : COMPARE(metric_value(metric, b_costs), metric_value(metric, a_costs));
        if (order)
            return order;
    }
    return COMPARE(view_value(ordering->view, b->inclusive), view_value(ordering->view, a->inclusive));
}

GPtrArray *view_sort(const struct view *view, const struct cost_table *table, bool by_inclusive)
{
    GPtrArray *rows = g_ptr_array_sized_new(table->count);
    for (uint32_t i = 0; i < table->count; i++)
        g_ptr_array_add(rows, &table->rows[i]);
    g_ptr_array_sort_with_data(rows, compare_rows, &(struct ordering){view, by_inclusive});
    return rows;
}

/* By inclusive cost, the list goes on while a row is larger than the share that may be left out. */
static uint32_t rows_to_reach(const struct view *view, const GPtrArray *sorted, const struct sort_key *key)
{
    uint64_t total = metric_value(key->metric, view->analysis->totals), reached = 0;
    uint32_t count = 0;
    if (key->threshold >= 100)
        return sorted->len;
    while (count < sorted->len && 100.0L * reached < key->threshold * (long double)total) {
        const struct cost_row *row = sorted->pdata[count++];
        reached = view->by_inclusive ? total - MIN(total, metric_value(key->metric, row->inclusive))
                                     : reached + metric_value(key->metric, row->self);
    }
    return count;
}

static uint32_t rows_to_reach_calls(const struct view *view, const GPtrArray *sorted)
{
    long double total = 0, reached = 0;
    for (guint i = 0; i < sorted->len; i++)
        total += ((const struct cost_row *)sorted->pdata[i])->calls;
    uint32_t count = 0;
    while (count < sorted->len && (view->threshold >= 100 || 100 * reached < view->threshold * total))
        reached += ((const struct cost_row *)sorted->pdata[count++])->calls;
    return count;
}

uint32_t view_rows_to_show(const struct view *view, const GPtrArray *sorted)
{
    uint32_t count = 0;
    if (view->options->limit && !view->options->threshold &&
        !(view->options->sort && strchr(view->options->sort, ':')))
        return MIN(sorted->len, view->options->limit);
    if (view->by_calls)
        return MIN(rows_to_reach_calls(view, sorted), view_limit(view, UINT32_MAX));
    for (guint i = 0; i < view->sort_keys->len; i++) {
        uint32_t needed = rows_to_reach(view, sorted, &g_array_index(view->sort_keys, struct sort_key, i));
        count = MAX(count, needed);
    }
    return MIN(count, view_limit(view, UINT32_MAX));
}

GPtrArray *view_find_functions(struct view *view, char *pattern, GError **error)
{
    g_autoptr(GPtrArray) sorted = view_sort(view, analysis_functions(view->analysis), true);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (guint i = 0; i < sorted->len; i++)
        if (analysis_matches(view->analysis, (char *[]){pattern, NULL},
                             ((struct cost_row *)sorted->pdata[i])->id))
            g_ptr_array_add(found, sorted->pdata[i]);
    if (found->len)
        return g_steal_pointer(&found);
    report_fail(error, "no function matches '%s'; a pattern must match the whole name, as '*part*' does",
                pattern);
    frames_suggest(view->profile, pattern, error);
    return NULL;
}

const struct source *view_source(const struct view *view, uint32_t file, bool *is_newer)
{
    const struct source *source = sources_find(view->sources, profile_file(view->profile, file));
    if (is_newer)
        *is_newer = source && source_is_newer(source, view->profile);
    return source;
}

char *view_source_text(const struct view *view, uint32_t file, uint32_t line)
{
    const struct source *source = view_source(view, file, NULL);
    size_t length;
    const char *text = source ? source_line(source, line, &length) : NULL;
    return text ? g_strstrip(text_clean_source(text, length)) : g_strdup("");
}

void view_print_rest(struct view *view, uint32_t left_out)
{
    if (left_out && !view->options->limit)
        terminal_paragraph(&view->terminal, STYLE_DIM, "%u more; --threshold=100 shows them.", left_out);
    else
        terminal_print_limited(&view->terminal, left_out);
}

void view_warn_without_lines(struct view *view)
{
    g_autofree char *caveat = caveats_without_lines(view->analysis, view->primary);
    if (caveat)
        terminal_paragraph(&view->terminal, STYLE_WARM, "Note: %s", caveat);
}

void view_advise(struct view *view, uint64_t least)
{
    g_autofree char *advice = advice_for_costliest(view->analysis, view->primary, least);
    if (advice)
        terminal_paragraph(&view->terminal, STYLE_PLAIN, "%s", advice);
}

void view_warn_newer(struct view *view, const char *path)
{
    terminal_paragraph(&view->terminal, STYLE_WARM,
                       "Warning: %s is newer than the profile, so its lines may have moved.", path);
}
