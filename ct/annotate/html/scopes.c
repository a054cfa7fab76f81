#include "annotate/html/scopes.h"

#include "annotate/html/calls.h"
#include "annotate/html/tree.h"
#include "annotate/text/text.h"

enum { MOST_THREADS = 64 };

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

static void write_scope(struct page *page, struct analysis *const *analyses, const char *name, double share,
                        const char *subject)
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
    g_autofree char *both = subject && name ? g_strconcat(subject, " in ", name, NULL) : NULL;
    html_write_tree(page, analyses, share, both ? both : subject ? subject : name);
    html_write_traced(page, analyses[SIDE_NEW]);
    json_close(page->json);
}

static void write_thread(struct page *page, struct analysis *const *whole, uint32_t number, double share,
                         const char *subject)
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
        write_scope(page, analyses, name, share, subject);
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

/* The rows of the threads that get a scope, in order of their numbers. */
static GArray *choose_threads(struct page *page, struct analysis *analysis)
{
    GArray *threads = g_array_new(false, false, sizeof(struct cost_row));
    const struct cost_table *table = analysis->profile->has_paths ? analysis_threads(analysis) : NULL;
    for (uint32_t i = 0; table && i < table->count; i++) {
        const struct cost_row *row = &table->rows[i];
        g_autofree char *share = text_percent(row->self[0], analysis->totals[0]);
        if (!row->id && analysis->profile->threads.end > 1)
            page_note(page,
                      "The threads that started last, with %s of %s, were recorded together and are only in "
                      "\"All threads\". Record with --separate-threads=yes to choose among them.",
                      share, analysis->profile->events[0]);
        else if (row->id && table->count > 1)
            g_array_append_vals(threads, row, 1);
    }
    g_array_sort(threads, compare_by_cost);
    if (threads->len > MOST_THREADS) {
        page_note(page,
                  "Only the %d busiest threads can be chosen. The rest are in \"All threads\", and "
                  "--thread=N makes a page of any one.",
                  MOST_THREADS);
        g_array_set_size(threads, MOST_THREADS);
    }
    g_array_sort(threads, compare_by_id);
    return threads;
}

/* With several threads, half of the room goes to the whole. Of the rest, half is shared equally among the
 * threads, and half by their cost. */
void html_write_scopes(struct page *page, struct analysis *const *analyses, double share, const char *subject)
{
    g_autoptr(GArray) threads = choose_threads(page, analyses[SIDE_NEW]);
    json_array(page->json, "scopes");
    write_scope(page, analyses, NULL, threads->len ? share / 2 : share, subject);
    for (guint i = 0; i < threads->len; i++) {
        const struct cost_row *thread = &g_array_index(threads, struct cost_row, i);
        double by_cost = (double)thread->self[0] / MAX(1, analyses[SIDE_NEW]->totals[0]);
        write_thread(page, analyses, thread->id, share * (1.0 / threads->len + by_cost) / 4, subject);
    }
    json_close(page->json);
}
