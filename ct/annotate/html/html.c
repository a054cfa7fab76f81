/* Puts one report's data together. Its *figures* are written once for all the code, and once more for only
 * the user's, so that the page can switch between the two. */
#include "annotate/html/html.h"

#include <inttypes.h>

#include "annotate/html/document.h"
#include "annotate/html/heap.h"
#include "annotate/html/notes.h"
#include "annotate/html/scopes.h"
#include "annotate/html/source.h"
#include "annotate/html/timeline.h"
#include "annotate/report/frames.h"
#include "annotate/report/sources.h"
#include "profile/paths.h"

/* The trees of the user's code get this share of the room that those of all the code have. */
#define OWN_CODE_SHARE 0.25

/* A program that is installed in the system is still the program; its shared libraries are not. */
static const char *kind_of(const struct profile *profile, const struct function *function)
{
    if (function->kind == FUNCTION_LABEL)
        return "label";
    if (function->kind == FUNCTION_ROOT || function->kind == FUNCTION_PLACEHOLDER)
        return "root";
    if (profile->script_rank)
        return frames_is_own(profile, function) ? "program" : "library";
    const char *object = profile_object(profile, function->object)->path;
    bool in_library = sources_is_library(object) && sources_is_system(object);
    return in_library || (function->file && sources_is_system(profile_file(profile, function->file)))
               ? "library"
               : "program";
}

static void write_build(struct page *page, const struct object *object)
{
    g_autofree char *stamp = g_strdup_printf("%" PRIu64 " %" PRIu64, object->size, object->modified);
    page_text(page, "build", *object->build_id ? object->build_id : stamp);
}

static void write_functions(struct page *page, struct printed_names *names)
{
    for (uint32_t id = 1; id < page->functions.end; id++) {
        const struct page_function *entry = rows_at(&page->functions, id);
        printed_name(names, page->profiles[entry->side], entry->id);
    }
    printed_names_settle(names);

    json_array(page->json, "functions");
    json_literal(page->json, NULL,
                 "{\"name\":\"\",\"short\":\"\",\"kind\":\"root\",\"object\":\"\",\"file\":0}");
    for (uint32_t id = 1; id < page->functions.end; id++) {
        const struct page_function *entry = rows_at(&page->functions, id);
        const struct profile *profile = page->profiles[entry->side];
        const struct function *function = profile_function(profile, entry->id);
        struct position start = {page_file(page, entry->side, function->file), function->line};
        if (entry->side == SIDE_NEW && start.file && start.line)
            rows_intern(&page->shown_lines, &start);

        json_object(page->json, NULL);
        page_text(page, "name", function->name);
        page_text(page, "short", printed_name(names, profile, entry->id));
        page_text(page, "kind", kind_of(profile, function));
        json_bool(page->json, "inlined", function->kind == FUNCTION_INLINED);
        page_text(page, "object", paths_base_name(profile_object(profile, function->object)->path));
        json_number(page->json, "file", start.file);
        json_number(page->json, "line", start.line);
        if (profile_is_nameless(profile, entry->id))
            write_build(page, profile_object(profile, function->object));
        json_close(page->json);
    }
    json_close(page->json);
}

static char *title_of(const struct report *report)
{
    const struct profile *profile = report->profile;
    const char *path = profile_input(profile, 1)->path;
    if (report->benchmark)
        return g_strdup(report->benchmark->name);
    if (report->old)
        return g_strconcat(profile_input(report->old->profile, 1)->path, " → ", path, NULL);
    if (!*profile->command)
        return g_strdup(path);
    return profile->inputs.end > 2
               ? g_strdup_printf("%s (%u profiles)", profile->command, profile->inputs.end - 1)
               : g_strdup(profile->command);
}

static void write_head(struct page *page)
{
    const struct report *report = page->report;
    g_autofree char *title = title_of(report);
    page_text(page, "title", title);
    json_bool(page->json, "isDiff", report->old);
    json_bool(page->json, "isScript", report->profile->script_rank);
    json_array(page->json, "events");
    for (uint32_t i = 0; i < page->metric_count; i++) {
        const struct metric *metric = page->metrics->pdata[i];
        json_object(page->json, NULL);
        page_text(page, "name", metric->name);
        page_text(page, "description", metric->description);
        json_bool(page->json, "isBytes", metric->is_bytes);
        json_close(page->json);
    }
    json_close(page->json);
}

static bool write_figures(struct page *page, struct analysis *const *analyses, double share,
                          const char *subject, GError **error)
{
    html_write_scopes(page, analyses, share, subject);
    html_write_lines(page, analyses[SIDE_NEW]);
    return html_write_timeline(page, analyses[SIDE_NEW], error);
}

/* There are none if the command line has chosen the code already, or if none is known to be the user's. */
static bool write_own_figures(struct page *page, struct analysis *const *whole, double share, GError **error)
{
    struct analysis *analyses[2] = {NULL, NULL};
    for (uint32_t side = 0; side < page->side_count && !page->options->mine && !page->options->only; side++) {
        struct filter filter = whole[side]->filter;
        filter.is_mine = frames_is_own;
        analyses[side] = analysis_new(page->profiles[side], &filter, NULL);
    }
    bool is_written = true;
    if (analyses[SIDE_NEW] && analyses[page->side_count - 1]) {
        json_object(page->json, "mine");
        is_written = write_figures(page, analyses, share * OWN_CODE_SHARE, "your code", error);
        json_close(page->json);
    } else {
        json_null(page->json, "mine");
    }
    analysis_free(analyses[SIDE_NEW]);
    analysis_free(analyses[SIDE_OLD]);
    return is_written;
}

static bool write_data(struct page *page, struct analysis *const *analyses, double share, GError **error)
{
    json_object(page->json, NULL);
    write_head(page);
    html_note_profiles(page, page->report);
    if (!write_figures(page, analyses, share, NULL, error) ||
        !write_own_figures(page, analyses, share, error))
        return false;
    html_note_charts(page, page->report);
    html_write_heap(page);
    write_functions(page, page->report->names);
    html_write_files(page);
    json_array(page->json, "notes");
    for (guint i = 0; i < page->notes->len; i++)
        page_text(page, NULL, page->notes->pdata[i]);
    json_close(page->json);
    json_close(page->json);
    return true;
}

/* Those that --show names, or else all that add up. */
static GPtrArray *choose_metrics(const struct report *report, GError **error)
{
    if (report->options->show)
        return report_summable_metrics(report, report->options->show, error);
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < report->metrics->len; i++)
        if (!g_array_index(report->metrics, struct metric, i).is_rate)
            g_ptr_array_add(chosen, &g_array_index(report->metrics, struct metric, i));
    return chosen;
}

bool html_add_report(GString *blocks, const char *id, struct report *report, double share, GError **error)
{
    g_autoptr(GPtrArray) metrics = choose_metrics(report, error);
    if (!metrics)
        return false;
    struct analysis *analyses[2] = {report->analysis, report->old ? report->old->analysis : NULL};
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    struct page page = {.report = report,
                        .options = report->options,
                        .notes = notes,
                        .metrics = metrics,
                        .metric_count = metrics->len,
                        .side_count = report->old ? 2 : 1,
                        .profiles = {report->profile, report->old ? report->old->profile : NULL}};
    struct diff *diff = report->old ? diff_new(analyses[SIDE_OLD], analyses[SIDE_NEW], error) : NULL;
    if (report->old && !diff)
        return false;
    page.diff = diff;
    page.json = json_new(NULL, JSON_COMPACT);
    rows_init(&page.functions, sizeof(struct page_function), sizeof(uint32_t));
    rows_init(&page.files, sizeof(struct page_file), sizeof(struct page_file));
    rows_init(&page.shown_lines, sizeof(struct position), sizeof(struct position));

    bool written = write_data(&page, analyses, share, error);
    if (written)
        document_add_block(blocks, id, page.json);

    json_free(page.json);
    rows_clear(&page.functions);
    rows_clear(&page.files);
    rows_clear(&page.shown_lines);
    if (diff)
        diff_free(diff);
    return written;
}

enum status html_write(struct report *report, GError **error)
{
    g_autoptr(GString) blocks = g_string_new(NULL);
    if (!html_add_report(blocks, "data", report, 1, error))
        return STATUS_ERROR;
    document_write(report->out, blocks);
    return STATUS_OK;
}
