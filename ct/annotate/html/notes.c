/* The notes that hold for the whole page. Those about what the page itself cut are added where it is cut. */
#include "annotate/html/notes.h"

#include "annotate/diff/likeness.h"
#include "annotate/html/gaps.h"
#include "annotate/report/caveats.h"
#include "annotate/text/text.h"

static void note_filter(struct page *page, const struct analysis *analysis)
{
    const struct filter *filter = &analysis->filter;
    g_autoptr(GString) options = g_string_new(NULL);
    for (char **pattern = filter->focus; pattern && *pattern; pattern++)
        g_string_append_printf(options, " --focus=%s", *pattern);
    for (char **pattern = filter->hide; pattern && *pattern; pattern++)
        g_string_append_printf(options, " --hide=%s", *pattern);
    for (char **pattern = filter->exclude; pattern && *pattern; pattern++)
        g_string_append_printf(options, " --exclude=%s", *pattern);
    for (char **pattern = filter->only; pattern && *pattern; pattern++)
        g_string_append_printf(options, " --only=%s", *pattern);
    if (filter->is_mine)
        g_string_append(options, " --mine");
    if (filter->depth)
        g_string_append_printf(options, " --depth=%u", filter->depth);
    if (page->options->thread)
        g_string_append_printf(options, " --thread=%u", page->options->thread);
    if (page->options->part)
        g_string_append_printf(options, " --part=%u", page->options->part);
    if (options->len)
        page_note(page, "The page shows only what%s keeps.", options->str);
}

static void note_profile(struct page *page, const struct report *report, const char *lead)
{
    const struct profile *profile = report->profile;
    if (!profile->has_paths)
        page_note(
            page,
            "%sThe profile has no call paths, so there is no flame graph. A function in a cycle of calls "
            "may show more than its true total.",
            lead);
    caveats_add(page->notes, lead, report, page->metrics->pdata[0]);
    html_note_gaps(page, profile, lead);
    for (guint i = 0; i < profile->warnings->len; i++)
        page_note(page, "%s%s", lead, (const char *)profile->warnings->pdata[i]);
}

void html_note_profiles(struct page *page, const struct report *report)
{
    note_filter(page, report->analysis);
    char *caveat = caveats_without_lines(report->analysis, page->metrics->pdata[0]);
    if (caveat)
        g_ptr_array_add(page->notes, caveat);
    char *division = division_describe(&report->division);
    if (division)
        g_ptr_array_add(page->notes, division);
    note_profile(page, report, report->old ? "New profile: " : "");
    if (report->old) {
        note_profile(page, report->old, "Old profile: ");
        likeness_add_notes(page->notes, report);
    }
}

static bool has_inlined_functions(struct analysis *analysis)
{
    const struct cost_table *table = analysis_functions(analysis);
    for (uint32_t i = 0; i < table->count; i++)
        if (profile_function(analysis->profile, table->rows[i].id)->kind == FUNCTION_INLINED)
            return true;
    return false;
}

static void note_inlines(struct page *page, const struct report *report)
{
    struct analysis *analysis = report->analysis;
    if (report->old) {
        if (analysis->profile->has_paths && has_inlined_functions(analysis))
            page_note(page,
                      "The graphs of a diff show only real frames. Inlined functions are in the tables.");
        return;
    }
    const struct metric *metric = page->metrics->pdata[0];
    uint64_t cost = caveats_cold_inlined_cost(analysis, metric);
    g_autofree char *share = text_percent(cost, metric_value(metric, analysis->totals));
    if (cost)
        page_note(
            page,
            "%s of %s is in inlined code on paths too cold to have line counts of their own. The graphs "
            "give it to the real function, and the tables to the inlined one.",
            share, metric->name);
}

void html_note_charts(struct page *page, const struct report *report)
{
    note_inlines(page, report);
    if (report->profile->timeline_threshold)
        g_ptr_array_add(page->notes, caveats_timeline(report->profile->timeline_threshold));
}
