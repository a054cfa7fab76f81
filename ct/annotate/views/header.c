/* Notes about the recording come from caveats.c. Those about the options and the markers are made here. */
#include "annotate/views/header.h"

#include <string.h>

#include "annotate/report/caveats.h"
#include "annotate/text/table.h"
#include "annotate/text/text.h"
#include "annotate/views/cells.h"

#define NOTE(view, ...) terminal_paragraph(&(view)->terminal, STYLE_WARM, "Note: " __VA_ARGS__)

static void print_title(struct view *view)
{
    const struct profile *profile = view->profile;
    uint32_t counts[] = {profile->inputs.end - 1, profile->parts.end - 1, profile->threads.end - 1};
    const char *nouns[] = {"profiles", "parts", "threads"};
    g_autoptr(GString) facts = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (counts[i] > 1 && (i != 1 || counts[1] > counts[0]))
            g_string_append_printf(facts, "%s%u %s", facts->len ? ", " : "  (", counts[i], nouns[i]);
    const char *path = profile_input(profile, 1)->path;
    g_autofree char *file =
        view->report->benchmark ? g_strdup(view->report->benchmark->folder) : g_path_get_basename(path);
    if (counts[0] == 1 && *profile->command)
        g_string_append_printf(facts, "%s%s", facts->len ? " in " : "  (", file);
    if (view->options->candidates > 1)
        g_string_append_printf(facts, "%sthe newest of %u here", facts->len ? ", " : "  (",
                               view->options->candidates);
    if (facts->len)
        g_string_append_c(facts, ')');
    struct table *table = table_new();
    table_column(table, COLUMN_TEXT, "");
    table_cell(table, STYLE_BOLD, *profile->command ? profile->command : path);
    table_decorate(table, "", facts->str);
    table_print(table, &view->terminal);
}

static char *total_text(const struct view *view, const struct metric *metric)
{
    const uint64_t *totals = view->analysis->totals;
    uint64_t value = metric_value(metric, totals);
    return metric->is_rate ? text_rate(value, metric_divisor(metric, totals)) : view_amount(metric, value);
}

/* The shown events get a line each, and the others share a paragraph. */
static void print_totals(struct view *view, bool every_event)
{
    struct table *table = table_new();
    table_column(table, COLUMN_NUMBER, "");
    table_column(table, COLUMN_TEXT, "");
    for (guint i = 0; i < view->shown->len; i++) {
        const struct metric *metric = view->shown->pdata[i];
        table_take(table, STYLE_BOLD, total_text(view, metric));
        table_take(table, STYLE_PLAIN,
                   *metric->description ? g_strdup_printf("%s (%s)", metric->name, metric->description)
                                        : g_strdup(metric->name));
    }
    table_print(table, &view->terminal);

    g_autoptr(GString) others = g_string_new(NULL);
    for (guint i = 0; every_event && i < view->report->metrics->len; i++) {
        struct metric *metric = &g_array_index(view->report->metrics, struct metric, i);
        g_autofree char *total = total_text(view, metric);
        if (!g_ptr_array_find(view->shown, metric, NULL))
            g_string_append_printf(others, " %s=%s", metric->name, total);
    }
    if (others->len)
        terminal_paragraph(&view->terminal, STYLE_PLAIN, "Also:%s", others->str);
}

static void print_filter(struct view *view)
{
    const struct options *options = view->options;
    g_autofree char *division = division_describe(&view->report->division);
    g_autofree char *iterations = text_counted(view->report->division.count, "iteration");
    if (division && g_strcmp0(options->view, "calls") == 0)
        terminal_paragraph(&view->terminal, STYLE_WARM,
                           "That is for one iteration. The calls below are those of %s.", iterations);
    else if (division)
        terminal_paragraph(&view->terminal, STYLE_WARM, "%s", division);
    if (!options->focus && !options->exclude && !(options->thread && view->profile->has_paths))
        return;
    g_autofree char *share = text_percent(view_total(view), view_value(view, view->profile->totals));
    NOTE(view, "%s keeps %s of the run. Shares are of that part.",
         options->focus     ? "--focus"
         : options->exclude ? "--exclude"
                            : "--thread",
         share);
}

static void print_only(struct view *view)
{
    if (view->analysis->filter.is_mine && !view->options->mine)
        NOTE(view,
             "this shows only your functions, as --mine does; --only='*' shows all. Self cost includes the "
             "interpreter and the libraries that a function calls.");
    const struct cost_row *outside = view_outside(view);
    g_autofree char *share = text_percent(outside ? view_value(view, outside->self) : 0, view_total(view));
    if (outside && view_meets_threshold(view, view_value(view, outside->self)))
        NOTE(view, "%s ran under none of the functions that are shown, as start-up does: it is <hidden>.",
             share);
}

static void print_asleep(struct view *view)
{
    for (uint32_t id = 1; id < view->profile->functions.end; id++) {
        const struct function *function = profile_function(view->profile, id);
        if (function->object || strcmp(function->name, FORMAT_ASLEEP) != 0)
            continue;
        const struct cost_row *row = analysis_function(view->analysis, id);
        g_autofree char *share = text_percent(row ? view_value(view, row->inclusive) : 0, view_total(view));
        if (row && view_value(view, row->inclusive))
            NOTE(view, "%s was spent by threads that had declared themselves asleep: see <asleep>.", share);
    }
}

static void print_notes(struct view *view)
{
    const struct profile *profile = view->profile;
    if (!profile->has_paths)
        NOTE(view, "call paths are unavailable: this file was not recorded by ctrace.");
    g_autoptr(GPtrArray) caveats = g_ptr_array_new_with_free_func(g_free);
    caveats_add(caveats, "Note: ", view->report, view->primary);
    for (guint i = 0; i < caveats->len; i++)
        terminal_paragraph(&view->terminal, STYLE_WARM, "%s", (char *)caveats->pdata[i]);
    g_autofree char *marks = text_counted(profile->marks.end - 1, "marker");
    if (profile->marks.end > 1 && g_strcmp0(view->options->view, "marks") != 0)
        NOTE(view, "the program set %s; see --view=marks.", marks);
    if (profile->call_bins.end > 1 && g_strcmp0(view->options->view, "calls") != 0)
        NOTE(view, "single calls were traced; see --view=calls.");
    print_asleep(view);
}

void view_header(struct view *view, bool every_event)
{
    print_title(view);
    print_totals(view, every_event);
    print_filter(view);
    print_only(view);
    print_notes(view);
}
