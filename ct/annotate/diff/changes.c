/* Picks the functions and paths whose cost changed, and words them alike for text and Markdown. */
#include "annotate/diff/changes.h"

#include <string.h>

#include "annotate/diff/likeness.h"
#include "annotate/report/caveats.h"
#include "annotate/report/frames.h"
#include "annotate/text/text.h"
#include "profile/costs.h"

static uint64_t size_of(struct change change)
{
    return MAX(change.old, change.new) - MIN(change.old, change.new);
}

struct change changes_total(const struct changes *changes, const struct metric *metric)
{
    return (struct change){metric_value(metric, changes->diff->sides[DIFF_OLD]->totals),
                           metric_value(metric, changes->diff->sides[DIFF_NEW]->totals)};
}

struct change changes_cost(const struct changes *changes, struct diff_row *row, bool inclusive)
{
    uint64_t values[DIFF_SIDES];
    for (int side = 0; side < DIFF_SIDES; side++)
        values[side] =
            metric_value(changes->metric, (inclusive ? diff_inclusive : diff_self)(changes->diff, row, side));
    return (struct change){values[DIFF_OLD], values[DIFF_NEW]};
}

static gint compare_changes(gconstpointer left, gconstpointer right, gpointer data)
{
    const struct changes *changes = data;
    for (int turn = 0; turn < 2; turn++) {
        bool inclusive = changes->by_inclusive != turn;
        uint64_t a = size_of(changes_cost(changes, *(struct diff_row *const *)left, inclusive));
        uint64_t b = size_of(changes_cost(changes, *(struct diff_row *const *)right, inclusive));
        if (a != b)
            return a < b ? 1 : -1;
    }
    return 0;
}

static bool is_start_up(const struct changes *changes, uint32_t match)
{
    return frames_is_start_up(changes->diff->examples[match].profile, changes_function(changes, match));
}

static GPtrArray *changed_rows(struct changes *changes, const struct rows *rows, bool are_paths)
{
    GPtrArray *changed = g_ptr_array_new();
    for (uint32_t id = 1; id < rows->end; id++) {
        struct diff_row *row = rows_at(rows, id);
        if (is_start_up(changes, row->match) && !size_of(changes_cost(changes, row, false)))
            continue;
        if (size_of(changes_cost(changes, row, changes->by_inclusive)) ||
            (!are_paths && (size_of(changes_cost(changes, row, !changes->by_inclusive)) ||
                            row->calls[DIFF_OLD] != row->calls[DIFF_NEW])))
            g_ptr_array_add(changed, row);
    }
    g_ptr_array_sort_with_data(changed, compare_changes, changes);
    return changed;
}

static bool choose_metrics(struct changes *changes, GError **error)
{
    const struct report *report = changes->report;
    if (!(changes->totals = report_metrics(report, report->options->show, error)))
        return false;
    for (guint i = 0; i < changes->totals->len; i++)
        if (((struct metric *)changes->totals->pdata[i])->is_rate) {
            report_fail(error, "--diff compares counts of events, and %s is a rate",
                        ((struct metric *)changes->totals->pdata[i])->name);
            return false;
        }
    changes->metric = changes->totals->pdata[0];
    if (!(changes->gates = gates_judge(report, changes->metric, error)))
        return false;
    for (guint i = changes->gates->len; i-- > 0;) {
        const struct gate *gate = &g_array_index(changes->gates, struct gate, i);
        if (gate->failed && !report->options->show)
            changes->metric = gate->metric;
        if (!g_ptr_array_find(changes->totals, gate->metric, NULL))
            g_ptr_array_add(changes->totals, (void *)gate->metric);
    }
    return true;
}

bool changes_find(struct changes *changes, struct report *report, uint32_t usual_limit, GError **error)
{
    const struct options *options = report->options;
    *changes = (struct changes){.report = report,
                                .by_inclusive = options->inclusive,
                                .limit = options->limit ? options->limit : usual_limit};
    if (!(changes->diff = diff_new(report->old->analysis, report->analysis, error)) ||
        !choose_metrics(changes, error))
        return false;
    changes->functions = changed_rows(changes, diff_functions(changes->diff), false);
    if (diff_paths(changes->diff))
        changes->paths = changed_rows(changes, diff_paths(changes->diff), true);
    return true;
}

void changes_clear(struct changes *changes)
{
    g_clear_pointer(&changes->diff, diff_free);
    g_clear_pointer(&changes->gates, g_array_unref);
    g_clear_pointer(&changes->totals, g_ptr_array_unref);
    g_clear_pointer(&changes->functions, g_ptr_array_unref);
    g_clear_pointer(&changes->paths, g_ptr_array_unref);
}

const struct function *changes_function(const struct changes *changes, uint32_t match)
{
    const struct diff_example *example = &changes->diff->examples[match];
    return profile_function(example->profile, example->function);
}

const char *changes_name(const struct changes *changes, uint32_t match)
{
    const struct diff_example *example = &changes->diff->examples[match];
    return printed_name(changes->report->names, example->profile, example->function);
}

GArray *changes_frames(const struct changes *changes, const struct diff_row *path)
{
    guint depth = 0;
    for (const struct diff_row *row = path; row->match; row = rows_at(&changes->diff->paths, row->parent))
        depth++;
    GArray *frames = g_array_set_size(g_array_new(false, false, sizeof(uint32_t)), depth);
    for (const struct diff_row *row = path; row->match; row = rows_at(&changes->diff->paths, row->parent))
        g_array_index(frames, uint32_t, --depth) = row->match;
    return frames;
}

static const char *sign_of(struct change change)
{
    return change.new > change.old ? "+" : change.new < change.old ? "-" : "";
}

char *change_exact(const struct metric *metric, uint64_t value)
{
    g_autofree char *count = text_count(value);
    return g_strconcat(count, metric->is_bytes ? " B" : "", NULL);
}

char *change_amount(const struct metric *metric, struct change change)
{
    g_autofree char *count = change_exact(metric, size_of(change));
    return g_strconcat(sign_of(change), count, NULL);
}

char *change_percent(struct change change, uint64_t whole)
{
    if (size_of(change) && !whole)
        return g_strdup("from 0");
    double percent = whole ? 100.0 * (double)size_of(change) / (double)whole : 0;
    if (size_of(change) && percent < 0.005)
        return g_strconcat(sign_of(change), "<0.01%", NULL);
    return g_strdup_printf("%s%.2f%%", sign_of(change), percent);
}

char *changes_calls(const struct diff_row *row)
{
    g_autofree char *old = text_count(row->calls[DIFF_OLD]), *new = text_count(row->calls[DIFF_NEW]);
    if (row->calls[DIFF_OLD] != row->calls[DIFF_NEW])
        return g_strconcat(old, " -> ", new, NULL);
    return g_strdup(row->calls[DIFF_NEW] ? new : "");
}

const char *changes_mark(const struct changes *changes, struct diff_row *function)
{
    static const char *const absent[DIFF_SIDES][2] = {
        [DIFF_OLD] = {" [new]", " [inlined, new]"}, [DIFF_NEW] = {" [gone]", " [inlined, gone]"}};
    bool is_inlined = changes_function(changes, function->match)->kind == FUNCTION_INLINED;
    for (int side = 0; side < DIFF_SIDES; side++)
        if (!function->calls[side] &&
            costs_are_zero(diff_inclusive(changes->diff, function, side), changes->diff->event_count))
            return absent[side][is_inlined];
    return is_inlined ? " [inlined]" : "";
}

char *changes_path_text(const struct changes *changes, const struct diff_row *path)
{
    g_autoptr(GArray) frames = changes_frames(changes, path);
    const uint32_t *matches = (const uint32_t *)frames->data;
    guint first = frames->len - 1;
    while (first > 0 && !is_start_up(changes, matches[first - 1]))
        first--;
    GString *text = g_string_new(changes_name(changes, matches[first]));
    for (guint i = first + 1; i < frames->len; i++)
        g_string_append(g_string_append(text, " > "), changes_name(changes, matches[i]));
    return g_string_free(text, false);
}

void changes_settle_names(const struct changes *changes)
{
    for (guint i = 0; i < MIN(changes->functions->len, changes->limit); i++)
        changes_name(changes, ((struct diff_row *)changes->functions->pdata[i])->match);
    for (guint i = 0; changes->paths && i < MIN(changes->paths->len, changes->limit); i++)
        g_free(changes_path_text(changes, changes->paths->pdata[i]));
    printed_names_settle(changes->report->names);
    printed_names_add_places(changes->report->names);
}

char *changes_verdict(const struct gate *gate)
{
    struct change change = {gate->old, gate->new};
    g_autofree char *count = change_exact(gate->metric, size_of(change)),
                    *percent = change_percent(change, gate->old);
    const char *separator = *gate->scope ? "; " : "";
    if (gate->new == gate->old)
        return g_strdup_printf("did not change; the limit is %s%s%s", gate->limit, separator, gate->scope);
    return g_strdup_printf("%s by %s (%s), %s the limit of %s%s%s", gate->new > gate->old ? "rose" : "fell",
                           count, percent, gate->failed ? "above" : "within", gate->limit, separator,
                           gate->scope);
}

GPtrArray *changes_notes(const struct changes *changes)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    if (!changes->paths)
        g_ptr_array_add(notes, g_strdup("Call paths are unavailable: a file was not recorded by ctrace."));
    else if (changes->report->options->inlines && changes->report->analysis->filter.real_frames)
        g_ptr_array_add(notes,
                        g_strdup("Only real frames are compared: a binary is missing or was rebuilt."));
    likeness_add_notes(notes, changes->report);
    caveats_add(notes, "Old profile: ", changes->report->old, changes->metric);
    caveats_add(notes, "New profile: ", changes->report, changes->metric);
    return notes;
}
