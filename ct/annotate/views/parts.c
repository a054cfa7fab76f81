/* The cost by part. The profile has each part's totals; under a filter each part is read again. */
#include "annotate/views/writers.h"

#include <string.h>

enum { MOST_FILTERED_PARTS = 200 };

/* What the focus and the thread keep of a part; nothing if the part lacks them. */
static bool filtered_totals(struct view *view, const struct part *part, uint64_t *totals, GError **error)
{
    const struct filter *filter = &view->analysis->filter;
    struct filter kept = *filter;
    kept.thread = part->thread ? part->thread : filter->thread;
    if (filter->thread && kept.thread != filter->thread)
        return true;
    struct profile *profile = report_reload(view->report, part->input, part->number, error);
    if (!profile)
        return false;
    struct analysis *analysis = analysis_of_piece(profile, &kept);
    if (analysis)
        memcpy(totals, analysis->totals, profile->event_count * sizeof *totals);
    analysis_free(analysis);
    profile_free(profile);
    return true;
}

bool view_parts(struct view *view, GError **error)
{
    const struct profile *profile = view->profile;
    uint32_t count = MIN(profile->parts.end - 1, view_limit(view, UINT32_MAX));
    bool is_filtered =
        profile->has_paths && (view->options->focus || view->options->exclude || view->options->thread);
    if (is_filtered && !report_can_reload(view->report, error))
        return false;
    if (is_filtered && count > MOST_FILTERED_PARTS) {
        report_fail(error,
                    "at most %d parts can be listed under --focus, --exclude or --thread; give a --limit",
                    MOST_FILTERED_PARTS);
        return false;
    }
    g_autofree uint64_t *totals = g_new0(uint64_t, (size_t)count * profile->event_count);
    for (uint32_t i = 0; is_filtered && i < count; i++)
        if (!filtered_totals(view, profile_part(profile, i + 1), totals + (size_t)i * profile->event_count,
                             error))
            return false;

    view_header(view, false);
    terminal_heading(&view->terminal, "Parts");
    struct table *table = table_new();
    view_cost_columns(view, table, "");
    table_column(table, COLUMN_NUMBER, "part");
    table_column(table, COLUMN_NUMBER, "thread");
    table_column(table, COLUMN_PATH, "file");
    table_column(table, COLUMN_TEXT, "trigger");
    for (uint32_t i = 0; i < count; i++) {
        const struct part *part = profile_part(profile, i + 1);
        view_cost_cells(view, table, is_filtered ? totals + (size_t)i * profile->event_count : part->totals);
        view_number_cell(table, part->number);
        view_number_cell(table, part->thread);
        view_input_cell(view, table, part->input);
        table_cell(table, STYLE_PLAIN, part->trigger);
    }
    table_print(table, &view->terminal);
    terminal_print_limited(&view->terminal, profile->parts.end - 1 - count);
    return true;
}
