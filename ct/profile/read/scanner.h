/* Cuts a file, plain or gzipped, into lines and fields. The first failure sticks: after it, fields read as 0
 * and there are no more lines, so a caller needs to check only before it trusts a value as an index. */
#ifndef PROFILE_SCANNER_H
#define PROFILE_SCANNER_H

#include <zlib.h>

#include "profile/profile.h"

struct scanner {
    const char *path;
    char *at;          /* the next byte of the current line, which ends in a NUL */
    uint64_t line;     /* the current line's number */
    bool unterminated; /* whether the current line has no line ending */
    int64_t modified;
    GError *error;

    gzFile file;
    uint64_t file_size;
    char *buffer, *next, *end;
    size_t capacity;
    bool exhausted;
    void (*progress)(const char *path, double share);
};

void scanner_open(struct scanner *scanner, const char *path, void (*progress)(const char *, double));
void scanner_close(struct scanner *scanner);

/* Moves to the next line. Returns false at the end of the file, and after a failure. */
bool scanner_next_line(struct scanner *scanner);

/* Records an error that names the file and the current line. Returns false. */
bool scanner_fail(struct scanner *scanner, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fails with "expected WHAT, found ...". Returns 0. */
uint64_t scanner_expected(struct scanner *scanner, const char *what);

static inline char scanner_peek(struct scanner *scanner)
{
    while (*scanner->at == ' ' || *scanner->at == '\t')
        scanner->at++;
    return *scanner->at;
}

/* Whether another field follows in this record, which ends at a semicolon or with the line. */
static inline bool scanner_has_field(struct scanner *scanner)
{
    char next = scanner_peek(scanner);
    return next && next != ';';
}

uint64_t scanner_long_number(struct scanner *scanner);

static inline uint64_t scanner_number(struct scanner *scanner)
{
    char *start = scanner->at + (*scanner->at == ' '), *at = start;
    uint64_t value = 0;
    for (unsigned digit; (digit = (unsigned char)*at - '0') < 10; at++)
        value = 10 * value + digit;
    if (G_UNLIKELY((size_t)(at - start - 1) >= 19))
        return scanner_long_number(scanner);
    scanner->at = at;
    return value;
}

uint64_t scanner_hexadecimal(struct scanner *scanner);

/* A number of the standard lines, which is hexadecimal after `0x`. */
static inline uint64_t scanner_value(struct scanner *scanner)
{
    if (scanner->at[0] != '0' || scanner->at[1] != 'x')
        return scanner_number(scanner);
    scanner->at += 2;
    return scanner_hexadecimal(scanner);
}

/* The same in a text, which it moves past. 0 if there is none. */
uint64_t scanner_parse_value(const char **text);

/* A number that fits 32 bits. */
uint32_t scanner_small_number(struct scanner *scanner);

uint32_t scanner_bad_id(struct scanner *scanner, uint64_t id, const char *kind);

/* The id of one of the rows, or 0. */
static inline uint32_t scanner_optional_id(struct scanner *scanner, const struct rows *rows, const char *kind)
{
    uint64_t id = scanner_number(scanner);
    return id < rows->end ? id : scanner_bad_id(scanner, id, kind);
}

/* The id of one of the rows; 0 only after a failure. */
static inline uint32_t scanner_id(struct scanner *scanner, const struct rows *rows, const char *kind)
{
    uint64_t id = scanner_number(scanner);
    return id && id < rows->end ? id : scanner_bad_id(scanner, id, kind);
}

/* Fills up to `count` numbers, as many as the record still has. */
static inline void scanner_costs(struct scanner *scanner, uint64_t *costs, uint32_t count)
{
    for (uint32_t event = 0; event < count && scanner_has_field(scanner); event++)
        costs[event] = scanner_number(scanner);
}

/* A text field, decoded in place, so that it lasts until the next line. The last field may hold spaces. */
const char *scanner_text(struct scanner *scanner, bool is_last);

/* The rest of the line, without blanks at its ends. */
char *scanner_rest(struct scanner *scanner);

#endif
