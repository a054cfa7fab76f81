/* Only the text around the lines that have a cost goes into the page, in runs of consecutive lines. */
#include "annotate/html/source.h"

#include <stdlib.h>

#include "annotate/report/sources.h"
#include "annotate/text/text.h"

enum {
    CONTEXT_LINES = 5, /* as in page/source.js */
    LONGEST_LINE = 400,
    MOST_SOURCE_BYTES = 12 << 20,
};

/* A source line's costs, and the functions that have code on it. */
struct line {
    struct position position;
    const struct cost_row *costs;
    uint32_t owners;
};

struct owned_line {
    uint32_t function, line;
};

static void add_owner(struct rows *owned, struct rows *lines, uint32_t function,
                      const struct position *position)
{
    struct owned_line key = {function, rows_find(lines, position)};
    uint32_t end = owned->end;
    if (key.line && rows_intern(owned, &key) == end)
        ((struct line *)rows_at(lines, key.line))->owners++;
}

/* An analysis has one row for a line, though the instances of a template, for one, all have code there. */
static void find_owners(struct rows *owned, struct rows *lines, struct analysis *analysis)
{
    const struct profile *profile = analysis->profile;
    for (uint32_t id = 1; id < profile->counters.end; id++) {
        const struct counter *counter = profile_counter(profile, id);
        for (uint32_t i = 0; i < counter->item_count; i++) {
            const struct counter_item *item = profile_item(profile, counter->first_item + i);
            uint32_t function =
                item->scope ? profile_scope(profile, item->scope)->function : counter->function;
            add_owner(owned, lines, function, profile_position(profile, item->position));
        }
    }
    for (uint32_t id = 1; id < profile->flat_costs.end; id++) {
        const struct flat_cost *cost = rows_at(&profile->flat_costs, id);
        add_owner(owned, lines, cost->function, profile_position(profile, cost->position));
    }
    const struct cost_table *sites = analysis_sites(analysis);
    for (const struct cost_row *site = sites->rows; site < sites->rows + sites->count; site++)
        add_owner(owned, lines, site->caller, &(struct position){site->file, site->line});
}

void html_write_lines(struct page *page, struct analysis *analysis)
{
    struct rows lines, owned, table;
    rows_init(&lines, sizeof(struct line), sizeof(struct position));
    rows_init(&owned, sizeof(struct owned_line), sizeof(struct owned_line));
    const struct cost_table *costs = analysis_lines(analysis);
    for (const struct cost_row *row = costs->rows; row < costs->rows + costs->count; row++) {
        struct line line = {{row->file, row->line}, row, 0};
        *(struct line *)rows_add(&lines) = line;
        add_owner(&owned, &lines, row->id, &line.position);
    }
    find_owners(&owned, &lines, analysis);

    page_table_init(page, &table);
    for (uint32_t id = 1; id < owned.end; id++) {
        const struct owned_line *owner = rows_at(&owned, id);
        const struct line *line = rows_at(&lines, owner->line);
        if (!line->position.line || !analysis_function(analysis, owner->function))
            continue;
        struct position shown = {page_file(page, SIDE_NEW, line->position.file), line->position.line};
        rows_intern(&page->shown_lines, &shown);
        struct page_row *row =
            page_row(&table, page_function(page, SIDE_NEW, owner->function), shown.file, shown.line);
        if (row->calls)
            continue;
        row->calls = line->owners;
        page_add_costs(page, SIDE_NEW, row->costs, line->costs->self);
        page_add_costs(page, SIDE_NEW, row->costs + page_columns(page), line->costs->inclusive);
    }
    page_table_sort(&table);
    page_table_write(page, "lines", &table,
                     (const char *[]){"owner", "file", "line", "owners", "self", "total"});
    rows_clear(&owned);
    rows_clear(&lines);
}

static int compare_positions(const void *left, const void *right)
{
    const struct position *a = left, *b = right;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static void write_run(struct page *page, const struct source *source, uint64_t first, uint64_t last)
{
    json_array(page->json, NULL);
    json_number(page->json, NULL, first);
    json_array(page->json, NULL);
    for (uint64_t line = first; line <= last; line++) {
        size_t length;
        const char *text = source_line(source, line, &length);
        g_autofree char *clean = text_clean_source(text, MIN(length, 8 * LONGEST_LINE));
        g_autofree char *fitted = text_fit(clean, LONGEST_LINE, TEXT_CUT_END);
        page_text(page, NULL, fitted);
    }
    json_close(page->json);
    json_close(page->json);
}

static void write_runs(struct page *page, const struct source *source, const struct position *shown,
                       const struct position *end)
{
    while (shown < end) {
        uint64_t first = MAX(shown->line, CONTEXT_LINES + 1) - CONTEXT_LINES, last = 0;
        do
            last = (uint64_t)shown++->line + CONTEXT_LINES;
        while (shown < end && shown->line <= last + CONTEXT_LINES + 1);
        write_run(page, source, first, MIN(last, source->line_count));
    }
}

void html_write_files(struct page *page)
{
    struct rows *lines = &page->shown_lines;
    qsort(rows_at(lines, 1), lines->end - 1, lines->row_size, compare_positions);
    const struct position *shown = rows_at(lines, 1), *all_end = shown + lines->end - 1;
    struct sources *sources = sources_new(page->options->include);
    size_t start = page->json->text->len;
    uint32_t too_many = 0;

    json_array(page->json, "files");
    for (uint32_t id = 0; id < page->files.end; id++) {
        const struct page_file *file = rows_at(&page->files, id);
        const struct profile *profile = page->profiles[file->side];
        const char *path = profile_file(profile, file->id), *warning = "";
        const struct position *end = shown;
        while (end < all_end && end->file == id)
            end++;
        json_object(page->json, NULL);
        page_text(page, "path", path);
        json_array(page->json, "runs");
        const struct source *source =
            end > shown && file->side == SIDE_NEW ? sources_find(sources, path) : NULL;
        if (!source) {
            warning = "was not found. Name its folder with ctrace_annotate -I.";
        } else if (page->json->text->len - start > MOST_SOURCE_BYTES) {
            warning = "was left out, to keep the page small.";
            too_many++;
        } else {
            write_runs(page, source, shown, end);
            if (source_is_newer(source, profile))
                warning = "is newer than the profile, so its lines may have moved.";
        }
        json_close(page->json);
        page_text(page, "warning", warning);
        json_close(page->json);
        shown = end;
    }
    json_close(page->json);
    if (too_many)
        page_note(page, "The text of %u source files is left out, to keep the page small.", too_many);
    sources_free(sources);
}
