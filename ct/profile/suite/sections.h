/* Reads a file of `key = value` lines under `[name]` headings, as a suite file and a folder's index are.
 *
 * A line that starts with `#` or `;` is a comment, and one that ends in a backslash goes on in the next.
 * Names and values are the user's bytes, without the spaces around them. */
#ifndef PROFILE_SECTIONS_H
#define PROFILE_SECTIONS_H

#include <glib.h>
#include <stdint.h>

/* A heading has no key, and its name is the value. */
struct section_line {
    uint32_t number;
    char *key; /* in lower case, with `-` for `_` */
    char *value;
};

/* An array of struct section_line. An error names the file and the line. */
GArray *sections_read(const char *path, GError **error);

#endif
