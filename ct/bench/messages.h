/* What ctrace_bench says. All of it goes to standard error, which leaves standard output to the report of
 * --against, and users' text is cleaned on the way. */
#ifndef BENCH_MESSAGES_H
#define BENCH_MESSAGES_H

#include <glib.h>
#include <stdbool.h>

/* Prints a line. */
void messages_print(const char *format, ...) G_GNUC_PRINTF(1, 2);
void messages_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Prints the last lines of a program's output, indented. */
void messages_quote_end(const char *output);

/* On a terminal, shows a line that the next message replaces. NULL wipes it. */
void messages_show_status(const char *text);

/* Sets the error, and returns false. */
bool messages_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
