/* Only the text around the lines that have a cost goes into the page, in runs of consecutive lines. */
#include "annotate/html/source.h"

#include <stdlib.h>

#include "annotate/report/sources.h"
#include "annotate/text/text.h"
#include "profile/paths.h"

enum {
    CONTEXT_LINES = 5, /* as in page/source.js */
    LONGEST_LINE = 400,
    MOST_SOURCE_BYTES = 12 << 20,
};

void html_write_lines(struct page *page, struct analysis *analysis)
{
    const struct cost_table *lines = analysis_function_lines(analysis);
    g_autofree bool *has_lines = g_new0(bool, analysis->profile->functions.end);
    for (const struct cost_row *line = lines->rows; line < lines->rows + lines->count; line++)
        has_lines[line->id] |= line->line != 0;

    struct rows table;
    page_table_init(page, &table);
    for (const struct cost_row *line = lines->rows; line < lines->rows + lines->count; line++) {
        if (!has_lines[line->id])
            continue;
        struct page_row *row = page_line_row(page, &table, page_function(page, SIDE_NEW, line->id),
                                             &(struct position){line->file, line->line});
        page_add_costs(page, SIDE_NEW, row->costs, line->self);
        page_add_costs(page, SIDE_NEW, row->costs + page_columns(page), line->inclusive);
    }
    page_lines_write(page, &table);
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
    struct sources *sources = report_sources(page->report);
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
        page_text(page, "name", paths_base_name(path));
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
