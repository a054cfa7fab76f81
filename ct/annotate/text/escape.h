/* Keeps users' text as text in machine-readable output. For terminals, see text.h. */
#ifndef ANNOTATE_ESCAPE_H
#define ANNOTATE_ESCAPE_H

#include <glib.h>
#include <stdio.h>

/* Appends a quoted JSON string that is valid UTF-8, and is safe inside an HTML script element and on a
 * terminal. An invalid byte becomes the four characters \xHH. */
void escape_append_json(GString *out, const char *text);
void escape_print_json(FILE *out, const char *text);

/* A frame of a folded stack: as text_clean, and a semicolon becomes \x3b. Freed with g_free. */
char *escape_folded(const char *text);

#endif
