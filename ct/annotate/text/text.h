/* Makes users' text safe to print, measures and cuts it, and formats numbers. Every result is freed with
 * g_free. */
#ifndef ANNOTATE_TEXT_H
#define ANNOTATE_TEXT_H

#include <stddef.h>
#include <stdint.h>

/* Which part of a text gives way to "..." when it is too wide. A name first sheds its outer scopes, and
 * a place such as file.c:12 keeps its line. */
enum text_cut { TEXT_CUT_END, TEXT_CUT_MIDDLE, TEXT_CUT_START, TEXT_CUT_NAME, TEXT_CUT_PLACE };

/* Returns valid UTF-8 that cannot move the cursor, break the line or reorder it: control characters,
 * direction overrides and invalid bytes become \xHH. Cleaning twice changes nothing more. */
char *text_clean(const char *text);

/* Like text_clean for a line of source, which may hold NUL bytes, and whose tabs become spaces. */
char *text_clean_source(const char *text, size_t length);

/* The terminal columns that a clean text takes. */
size_t text_width(const char *clean);

char *text_fit(const char *clean, size_t width, enum text_cut cut);

/* Cuts a text so that the byte at `kept_byte` and the text's end both show. */
char *text_fit_from(const char *clean, size_t kept_byte, size_t width);

/* A Markdown code span that shows the text literally, also inside a table cell. */
char *text_markdown_code(const char *text);

/* A sentence that may quote users' text, in which nothing is left that Markdown takes for markup. */
char *text_markdown_sentence(const char *text);

/* 1234567 as "1,234,567". */
char *text_count(uint64_t count);

/* "812 B", "1.50 KiB" or "123 MiB". */
char *text_bytes(uint64_t bytes);

/* The quotient in the same way. One below 100 that is not whole gets decimals. A divisor of 0 is taken as 1.
 */
char *text_quotient(uint64_t value, uint64_t divisor);

/* "1 marker" or "2 markers". */
char *text_counted(uint64_t count, const char *noun);

/* A share as "12.3%". Only nothing is "0.0%" and only everything "100%"; a share of no total is "-". */
char *text_percent(uint64_t part, uint64_t total);

/* Like text_percent, with two significant digits below 1%, since miss rates are small. */
char *text_rate(uint64_t part, uint64_t total);

#endif
