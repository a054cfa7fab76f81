/* Tables go into the page by column, which compresses better and loads into plain arrays. */
#include "annotate/html/page.h"

#include <stdlib.h>

#include "annotate/text/text.h"

uint32_t page_function(struct page *page, enum page_side side, uint32_t function)
{
    if (!function)
        return 0;
    uint32_t match =
        page->diff ? page->diff->matches[side == SIDE_NEW ? DIFF_NEW : DIFF_OLD][function] : function;
    uint32_t id = rows_intern(&page->functions, &match);
    struct page_function *entry = rows_at(&page->functions, id);
    if (!entry->id)
        *entry = (struct page_function){match, side, function};
    return id;
}

uint32_t page_matched_function(struct page *page, uint32_t match)
{
    const struct diff_example *example = &page->diff->examples[match];
    return page_function(page, example->profile == page->profiles[SIDE_NEW] ? SIDE_NEW : SIDE_OLD,
                         example->function);
}

uint32_t page_file(struct page *page, enum page_side side, uint32_t file)
{
    return file ? rows_intern(&page->files, &(struct page_file){side, file}) : 0;
}

void page_note(struct page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(page->notes, note, g_str_equal, NULL))
        g_ptr_array_add(page->notes, g_steal_pointer(&note));
}

void page_table_init(const struct page *page, struct rows *table)
{
    rows_init(table, sizeof(struct page_row) + 2 * sizeof(uint64_t) * page_columns(page),
              offsetof(struct page_row, calls));
}

struct page_row *page_row(struct rows *table, uint64_t first, uint64_t second, uint64_t third)
{
    uint32_t id = rows_intern(table, (uint64_t[]){first, second, third});
    return rows_at(table, id);
}

void page_add_costs(const struct page *page, enum page_side side, uint64_t *columns, const uint64_t *costs)
{
    for (uint32_t i = 0; i < page->metric_count; i++)
        columns[side * page->metric_count + i] += metric_value(page->metrics->pdata[i], costs);
}

static int compare_keys(const void *left, const void *right)
{
    const struct page_row *a = left, *b = right;
    for (size_t i = 0; i < G_N_ELEMENTS(a->key); i++)
        if (a->key[i] != b->key[i])
            return a->key[i] < b->key[i] ? -1 : 1;
    return 0;
}

void page_json_text(struct json *json, const char *key, const char *text)
{
    g_autofree char *clean = text_clean(text);
    json_text(json, key, clean);
}

uint64_t page_divisor(const struct page *page, size_t column)
{
    const struct report *side = column < page->metric_count ? page->report : page->report->old;
    return division_count(&side->division, page->metrics->pdata[column % page->metric_count]);
}

/* A row is nothing but numbers, and `field` counts them. */
static void write_column(struct page *page, const char *name, const struct rows *table, size_t field,
                         uint64_t divisor)
{
    json_array(page->json, name);
    for (uint32_t id = 1; id < table->end; id++)
        json_quotient(page->json, NULL, ((const uint64_t *)rows_at(table, id))[field], divisor);
    json_close(page->json);
}

void page_table_write(struct page *page, const char *name, struct rows *table, const char *const names[6])
{
    const size_t singles = offsetof(struct page_row, costs) / sizeof(uint64_t);
    json_object(page->json, name);
    for (size_t field = 0; field < singles; field++)
        if (names[field])
            write_column(page, names[field], table, field,
                         field == singles - 1 ? page->report->division.count : 1);
    for (size_t list = 0; list < 2; list++) {
        if (!names[singles + list])
            continue;
        json_array(page->json, names[singles + list]);
        for (size_t column = 0; column < page_columns(page); column++)
            write_column(page, NULL, table, singles + list * page_columns(page) + column,
                         page_divisor(page, column));
        json_close(page->json);
    }
    json_close(page->json);
    rows_clear(table);
}

struct page_row *page_line_row(struct page *page, struct rows *table, uint32_t owner,
                               const struct position *line)
{
    struct position shown = {page_file(page, SIDE_NEW, line->file), line->line};
    if (shown.line)
        rows_intern(&page->shown_lines, &shown);
    return page_row(table, owner, shown.file, shown.line);
}

void page_lines_write(struct page *page, struct rows *table)
{
    qsort(rows_at(table, 1), table->end - 1, table->row_size, compare_keys);
    page_table_write(page, "lines", table, (const char *[]){"owner", "file", "line", NULL, "self", "total"});
}
