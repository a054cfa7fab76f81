/* Writes JSON, one value at a time, and puts in the commas. Each member of the outermost object gets a line
 * of its own, and so does each object in an array there, so that a large report suits grep and diff.
 *
 * Every function that writes a value takes its key, which is NULL inside an array and for the outermost
 * value.
 */
#ifndef ANNOTATE_JSON_H
#define ANNOTATE_JSON_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { JSON_MOST_LEVELS = 16 };

/* JSON_SPACED has a space after each comma and colon, for people who read it. */
enum json_style { JSON_COMPACT, JSON_SPACED };

struct json {
    GString *text; /* what has not yet gone to `out` */
    FILE *out;
    enum json_style style;
    unsigned depth;
    char closers[JSON_MOST_LEVELS]; /* the brackets that will close what is open, outermost first */
    bool is_first;                  /* nothing has been written in the innermost bracket */
};

/* With a NULL `out`, everything stays in `text`. Otherwise it is all written by the time that the outermost
 * value is closed. */
struct json *json_new(FILE *out, enum json_style style);
void json_free(struct json *json);

void json_object(struct json *json, const char *key);
void json_array(struct json *json, const char *key);

/* Closes the innermost object or array. */
void json_close(struct json *json);

void json_number(struct json *json, const char *key, uint64_t number);
void json_real(struct json *json, const char *key, double number);
/* A whole number if the division leaves nothing over. A divisor of 0 is taken as 1. */
void json_quotient(struct json *json, const char *key, uint64_t value, uint64_t divisor);
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);

/* Any bytes are safe here: see json_quote. */
void json_text(struct json *json, const char *key, const char *text);

/* A value that is JSON already, such as a result of json_quote. */
void json_literal(struct json *json, const char *key, const char *literal);

/* `to - from`, which may be negative and is exact. */
void json_difference(struct json *json, const char *key, uint64_t from, uint64_t to);

/* A quoted string that is valid UTF-8, and is safe inside an HTML script element and on a terminal. An
 * invalid byte becomes the four characters \xHH. Freed with g_free. */
char *json_quote(const char *text);

#endif
