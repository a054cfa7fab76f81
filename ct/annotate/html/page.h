/* What the writers of the page's data share. The data is one JSON object, which page/types.d.ts describes.
 *
 * The page numbers functions and files for itself, in order of first use, so that it holds only those that it
 * shows. A *side* is one of the profiles, and a *column* is one metric of one side. */
#ifndef ANNOTATE_HTML_PAGE_H
#define ANNOTATE_HTML_PAGE_H

#include "annotate/report/report.h"
#include "annotate/text/json.h"
#include "profile/compare/diff.h"

enum page_side { SIDE_NEW, SIDE_OLD };

struct page {
    const struct report *report;
    const struct options *options;
    struct json *json;
    GPtrArray *notes;
    uint32_t side_count, metric_count;
    struct profile *profiles[2];
    GPtrArray *metrics;      /* the sides of a diff have the same events */
    const struct diff *diff; /* NULL if there is one side */
    struct rows functions;   /* of struct page_function */
    struct rows files;       /* of struct page_file */
    struct rows shown_lines; /* of struct position, with the page's files: those that need their source */
};

struct page_function {
    uint32_t match;
    uint32_t side, id;
};

struct page_file {
    uint32_t side, id;
};

/* A row of any table of costs. Its key is one to three numbers. */
struct page_row {
    uint64_t key[3];
    uint64_t calls;
    uint64_t costs[]; /* two lists of all columns */
};

/* What a column's costs are divided by when they are written (see report/division.h). */
uint64_t page_divisor(const struct page *page, size_t column);

static inline uint32_t page_columns(const struct page *page)
{
    return page->side_count * page->metric_count;
}

uint32_t page_function(struct page *page, enum page_side side, uint32_t function);

/* The same for the function that has a match number in the diff. */
uint32_t page_matched_function(struct page *page, uint32_t match);

uint32_t page_file(struct page *page, enum page_side side, uint32_t file);

/* Adds a note, unless the page has it already. */
void page_note(struct page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

void page_table_init(const struct page *page, struct rows *table);

/* Finds or makes a row. */
struct page_row *page_row(struct rows *table, uint64_t first, uint64_t second, uint64_t third);

/* Adds a side's recorded costs to a list of columns. */
void page_add_costs(const struct page *page, enum page_side side, uint64_t *columns, const uint64_t *costs);

/* Writes a table by column, and clears it. `names` lists the three keys, the calls and the two lists of
 * costs; a NULL leaves that one out. */
void page_table_write(struct page *page, const char *name, struct rows *table, const char *const names[6]);

/* Finds or makes the row of a table of lines for an owner and a line of the new side, which may be the
 * unknown one. The page will hold the source around that line. */
struct page_row *page_line_row(struct page *page, struct rows *table, uint32_t owner,
                               const struct position *line);

/* Writes such a table as `lines`, in order of owner, and clears it. */
void page_lines_write(struct page *page, struct rows *table);

/* Like json_text, for text that the page shows: control characters are spelt out as on a terminal. */
void page_json_text(struct json *json, const char *key, const char *text);

static inline void page_text(struct page *page, const char *key, const char *text)
{
    page_json_text(page->json, key, text);
}

#endif
