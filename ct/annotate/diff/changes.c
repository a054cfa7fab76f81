/* Picks the functions and paths whose cost changed, and words them alike for text and Markdown. */
#include "annotate/diff/changes.h"

#include <string.h>

#include "annotate/diff/likeness.h"
#include "annotate/report/caveats.h"
#include "annotate/report/frames.h"
#include "annotate/text/text.h"
#include "profile/costs.h"

struct change changes_total(const struct changes *changes, const struct metric *metric)
{
    const struct report *old = changes->report->old, *new = changes->report;
    return (struct change){division_cost(&old->division, metric, old->analysis->totals),
                           division_cost(&new->division, metric, new->analysis->totals)};
}

struct change changes_cost(const struct changes *changes, struct diff_row *row, bool inclusive)
{
    uint64_t *(*costs)(const struct diff *, struct diff_row *, enum diff_side) =
        inclusive ? diff_inclusive : diff_self;
    return (struct change){
        division_cost(&changes->report->old->division, changes->metric, costs(changes->diff, row, DIFF_OLD)),
        division_cost(&changes->report->division, changes->metric, costs(changes->diff, row, DIFF_NEW))};
}

struct change changes_scaled_calls(const struct changes *changes, const uint64_t *calls)
{
    return (struct change){division_calls(&changes->report->old->division, calls[DIFF_OLD]),
                           division_calls(&changes->report->division, calls[DIFF_NEW])};
}

static gint compare_changes(gconstpointer left, gconstpointer right, gpointer data)
{
    const struct changes *changes = data;
    for (int turn = 0; turn < 2; turn++) {
        bool inclusive = changes->by_inclusive != turn;
        uint64_t a = change_size(changes_cost(changes, *(struct diff_row *const *)left, inclusive));
        uint64_t b = change_size(changes_cost(changes, *(struct diff_row *const *)right, inclusive));
        if (a != b)
            return a < b ? 1 : -1;
    }
    return 0;
}

bool changes_is_start_up(const struct changes *changes, uint32_t match)
{
    return frames_is_start_up(changes->diff->examples[match].profile, changes_function(changes, match));
}

bool changes_is_own(const struct changes *changes, uint32_t match)
{
    return frames_is_own(changes->diff->examples[match].profile, changes_function(changes, match));
}

bool *changes_select(const struct changes *changes, char *pattern, GError **error)
{
    g_autofree bool *selected = g_new0(bool, changes->diff->match_end);
    bool has_any = false;
    for (int side = 0; side < DIFF_SIDES; side++) {
        struct analysis *analysis = changes->diff->sides[side];
        const struct cost_table *functions = analysis_functions(analysis);
        for (const struct cost_row *row = functions->rows; row < functions->rows + functions->count; row++)
            if (analysis_matches(analysis, (char *[]){pattern, NULL}, row->id))
                has_any = selected[changes->diff->matches[side][row->id]] = true;
    }
    if (!has_any && error) {
        report_fail(error, "no function matches '%s'", pattern);
        frames_suggest(changes->report->profile, pattern, error);
    }
    return has_any ? g_steal_pointer(&selected) : NULL;
}

static GPtrArray *changed_rows(struct changes *changes, const struct rows *rows, bool are_paths)
{
    GPtrArray *changed = g_ptr_array_new();
    for (uint32_t id = 1; id < rows->end; id++) {
        struct diff_row *row = rows_at(rows, id);
        if (changes_is_start_up(changes, row->match) && !change_size(changes_cost(changes, row, false)))
            continue;
        if (change_size(changes_cost(changes, row, changes->by_inclusive)) ||
            (!are_paths && (change_size(changes_cost(changes, row, !changes->by_inclusive)) ||
                            change_size(changes_scaled_calls(changes, row->calls)))))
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
    g_autofree char *count = text_quotient(value, metric->per);
    return g_strconcat(count, metric->is_bytes ? " B" : "", NULL);
}

char *change_amount(const struct metric *metric, struct change change)
{
    g_autofree char *count = change_exact(metric, change_size(change));
    return g_strconcat(sign_of(change), count, NULL);
}

char *change_percent(struct change change, uint64_t whole)
{
    if (change_size(change) && !whole)
        return g_strdup("from 0");
    double percent = whole ? 100.0 * (double)change_size(change) / (double)whole : 0;
    if (change_size(change) && percent < 0.005)
        return g_strconcat(sign_of(change), "<0.01%", NULL);
    return g_strdup_printf("%s%.2f%%", sign_of(change), percent);
}

char *changes_calls(const struct changes *changes, struct change calls)
{
    uint64_t unit = changes->report->division.unit;
    g_autofree char *old = text_quotient(calls.old, unit), *new = text_quotient(calls.new, unit);
    return change_size(calls) ? g_strconcat(old, " -> ", new, NULL) : g_strdup(calls.new ? new : "");
}

const char *changes_tag(const struct changes *changes, struct diff_row *function)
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

void changes_settle_names(const struct changes *changes)
{
    printed_names_settle(changes->report->names);
    printed_names_add_places(changes->report->names);
}

char *changes_verdict(const struct gate *gate)
{
    struct change change = {gate->old, gate->new};
    g_autofree char *count = gate->function ? text_count(change_size(change))
                                            : change_exact(gate->metric, change_size(change)),
                    *percent = change_percent(change, gate->old);
    const char *separator = *gate->scope ? "; " : "";
    if (gate->new == gate->old)
        return g_strdup_printf("did not change; the limit is %s%s%s", gate->limit, separator, gate->scope);
    return g_strdup_printf("%s by %s (%s), %s the limit of %s%s%s", gate->new > gate->old ? "rose" : "fell",
                           count, percent, gate->failed ? "above" : "within", gate->limit, separator,
                           gate->scope);
}

/* A caveat that holds for both sides is said once. */
static void add_caveats(GPtrArray *notes, const struct changes *changes)
{
    static const char old_lead[] = "Old profile: ", new_lead[] = "New profile: ";
    g_autoptr(GPtrArray) olds = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *news = g_ptr_array_new_with_free_func(g_free);
    caveats_add(olds, old_lead, changes->report->old, changes->metric);
    caveats_add(news, new_lead, changes->report, changes->metric);
    for (guint i = 0, twin; i < olds->len; i++) {
        const char *caveat = (char *)olds->pdata[i] + strlen(old_lead);
        g_autofree char *as_new = g_strconcat(new_lead, caveat, NULL);
        bool is_shared = g_ptr_array_find_with_equal_func(news, as_new, g_str_equal, &twin);
        if (is_shared)
            g_ptr_array_remove_index(news, twin);
        g_ptr_array_add(notes, g_strconcat(is_shared ? "Both profiles: " : old_lead, caveat, NULL));
    }
    g_ptr_array_extend_and_steal(notes, news);
}

GPtrArray *changes_notes(const struct changes *changes, bool with_division)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    char *division = with_division ? division_describe(&changes->report->division) : NULL;
    if (division)
        g_ptr_array_add(notes, division);
    if (!changes->paths)
        g_ptr_array_add(notes, g_strdup("Call paths are unavailable: a file was not recorded by ctrace."));
    else if (changes->report->options->inlines && changes->report->analysis->filter.real_frames)
        g_ptr_array_add(notes,
                        g_strdup("Only real frames are compared: a binary is missing or was rebuilt. To "
                                 "keep its inlined functions, convert a profile with --format=ctrace before "
                                 "you rebuild."));
    likeness_add_notes(notes, changes->report);
    add_caveats(notes, changes);
    return notes;
}
