/* Puts the page together: page/ is compiled in, and the data goes into it as compressed JSON in base 64,
 * where nothing that a user wrote can be taken for markup. A *scope* is the whole profile or one thread of
 * it. */
#include "annotate/html/html.h"

#include <stdlib.h>
#include <zlib.h>

#include "annotate/html/heap.h"
#include "annotate/html/notes.h"
#include "annotate/html/source.h"
#include "annotate/html/timeline.h"
#include "annotate/html/tree.h"
#include "annotate/report/sources.h"
#include "profile/paths.h"

enum { MOST_THREADS = 64, COMPRESSION_LEVEL = 4 };

static const unsigned char page_bytes[] = {
#include "annotate/html/page.inc"
    0};

static void write_tables(struct page *page, struct analysis *const *analyses)
{
    struct rows functions, pairs;
    page_table_init(page, &functions);
    page_table_init(page, &pairs);
    for (uint32_t side = 0; side < page->side_count; side++) {
        const struct cost_table *table = analysis_functions(analyses[side]);
        for (const struct cost_row *from = table->rows; from < table->rows + table->count; from++) {
            struct page_row *row = page_row(&functions, page_function(page, side, from->id), 0, 0);
            row->calls += side == SIDE_NEW ? from->calls : 0;
            page_add_costs(page, side, row->costs, from->self);
            page_add_costs(page, side, row->costs + page_columns(page), from->inclusive);
        }
        table = analysis_pairs(analyses[side]);
        for (const struct cost_row *from = table->rows; from < table->rows + table->count; from++) {
            struct page_row *row = page_row(&pairs, page_function(page, side, from->caller),
                                            page_function(page, side, from->id), 0);
            row->calls += side == SIDE_NEW ? from->calls : 0;
            page_add_costs(page, side, row->costs, from->inclusive);
        }
    }
    page_table_write(page, "functions", &functions,
                     (const char *[]){"id", NULL, NULL, "calls", "self", "total"});
    page_table_write(page, "pairs", &pairs,
                     (const char *[]){"caller", "callee", NULL, "calls", "total", NULL});
}

static void write_scope(struct page *page, struct analysis *const *analyses, const char *name, double share)
{
    json_object(page->json, NULL);
    page_text(page, "name", name ? name : "All threads");
    json_number(page->json, "thread", analyses[SIDE_NEW]->filter.thread);
    json_array(page->json, "totals");
    for (uint32_t side = 0; side < page->side_count; side++)
        for (uint32_t i = 0; i < page->metric_count; i++)
            json_quotient(page->json, NULL, metric_value(page->metrics->pdata[i], analyses[side]->totals),
                          page_divisor(page, side * page->metric_count + i));
    json_close(page->json);
    write_tables(page, analyses);
    html_write_tree(page, analyses, share, name);
    json_close(page->json);
}

static void write_thread(struct page *page, struct analysis *const *whole, uint32_t number, double share)
{
    struct filter filter = whole[SIDE_NEW]->filter;
    filter.thread = number;
    struct analysis *analyses[2] = {NULL, NULL};
    for (uint32_t side = 0; side < page->side_count; side++)
        analyses[side] = analysis_new(page->profiles[side], &filter, NULL);

    struct profile *profile = page->profiles[SIDE_NEW];
    const char *given = profile_thread(profile, rows_find(&profile->threads, &number))->name;
    g_autofree char *name = given && *given ? g_strdup_printf("Thread %u (%s)", number, given)
                                            : g_strdup_printf("Thread %u", number);
    if (analyses[SIDE_NEW] && analyses[page->side_count - 1])
        write_scope(page, analyses, name, share);
    else
        page_note(page, "%s has no view of its own, since the profiles do not both have it.", name);
    for (uint32_t side = 0; side < page->side_count; side++)
        if (analyses[side])
            analysis_free(analyses[side]);
}

static int compare_by_cost(const void *left, const void *right)
{
    const struct cost_row *a = left, *b = right;
    return (a->self[0] < b->self[0]) - (a->self[0] > b->self[0]);
}

static int compare_by_id(const void *left, const void *right)
{
    const struct cost_row *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

/* With several threads, half of the room for trees goes to the whole. Of the rest, half is shared equally
 * among the threads, and half by their cost. */
static void write_scopes(struct page *page, struct analysis *const *analyses)
{
    struct analysis *analysis = analyses[SIDE_NEW];
    const struct cost_table *table = analysis->profile->has_paths ? analysis_threads(analysis) : NULL;
    uint32_t count = table && table->count > 1 ? table->count : 0;
    json_array(page->json, "scopes");
    write_scope(page, analyses, NULL, count ? 0.5 : 1);
    if (count) {
        g_autofree struct cost_row *threads = g_memdup2(table->rows, count * sizeof *threads);
        qsort(threads, count, sizeof *threads, compare_by_cost);
        count = MIN(count, MOST_THREADS + 1);
        qsort(threads, count, sizeof *threads, compare_by_id);
        if (count < table->count || !threads[0].id)
            page_note(page, "Only %u threads have views of their own. The rest are in \"All threads\".",
                      count - !threads[0].id);
        for (uint32_t i = !threads[0].id; i < count; i++)
            write_thread(page, analyses, threads[i].id,
                         (1.0 / count + (double)threads[i].self[0] / MAX(1, analysis->totals[0])) / 4);
    }
    json_close(page->json);
}

/* A program that is installed in the system is still the program; its shared libraries are not. */
static const char *kind_of(const struct profile *profile, const struct function *function)
{
    if (function->kind == FUNCTION_LABEL)
        return "label";
    if (function->kind == FUNCTION_ROOT || function->kind == FUNCTION_PLACEHOLDER)
        return "root";
    const char *object = profile_object(profile, function->object)->path;
    bool in_library = sources_is_library(object) && sources_is_system(object);
    return in_library || (function->file && sources_is_system(profile_file(profile, function->file)))
               ? "library"
               : "program";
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
        json_close(page->json);
    }
    json_close(page->json);
}

static void write_head(struct page *page)
{
    for (uint32_t side = 0; side < page->side_count; side++) {
        const struct profile *profile = page->profiles[side];
        const char *path = profile_input(profile, 1)->path;
        g_autofree char *title =
            page->side_count > 1 || !*profile->command ? g_strdup(path)
            : profile->inputs.end > 2
                ? g_strdup_printf("%s (%u profiles)", profile->command, profile->inputs.end - 1)
                : g_strdup(profile->command);
        page_text(page, side == SIDE_NEW ? "title" : "baseline", title);
    }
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

static bool write_data(struct page *page, const struct report *report, struct analysis *const *analyses,
                       GError **error)
{
    json_object(page->json, NULL);
    write_head(page);
    html_note_profiles(page, report);
    write_scopes(page, analyses);
    html_note_inlines(page, report);
    html_write_lines(page, analyses[SIDE_NEW]);
    if (!html_write_timeline(page, analyses[SIDE_NEW], error))
        return false;
    html_write_heap(page);
    write_functions(page, report->names);
    html_write_files(page);
    json_array(page->json, "notes");
    for (guint i = 0; i < page->notes->len; i++)
        page_text(page, NULL, page->notes->pdata[i]);
    json_close(page->json);
    json_close(page->json);
    return true;
}

static void write_page(FILE *out, const GString *json)
{
    uLongf size = compressBound(json->len);
    g_autofree Bytef *packed = g_malloc(size);
    if (compress2(packed, &size, (const Bytef *)json->str, json->len, COMPRESSION_LEVEL) != Z_OK)
        g_error("out of memory");
    g_autofree char *data = g_base64_encode(packed, size);
    g_auto(GStrv) halves = g_strsplit((const char *)page_bytes, "@DATA@", 2);
    fprintf(out, "%s%s%s", halves[0], data, halves[1]);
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

enum status html_write(struct report *report, GError **error)
{
    g_autoptr(GPtrArray) metrics = choose_metrics(report, error);
    if (!metrics)
        return STATUS_ERROR;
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
        return STATUS_ERROR;
    page.diff = diff;
    page.json = json_new(NULL, JSON_COMPACT);
    rows_init(&page.functions, sizeof(struct page_function), sizeof(uint32_t));
    rows_init(&page.files, sizeof(struct page_file), sizeof(struct page_file));
    rows_init(&page.shown_lines, sizeof(struct position), sizeof(struct position));

    bool written = write_data(&page, report, analyses, error);
    if (written)
        write_page(report->out, page.json->text);

    json_free(page.json);
    rows_clear(&page.functions);
    rows_clear(&page.files);
    rows_clear(&page.shown_lines);
    if (diff)
        diff_free(diff);
    return written ? STATUS_OK : STATUS_ERROR;
}
