/* The command line. An option is a field here and a row of the table in options.c, which drives parsing and
 * --help, and refuses the option with a format that would ignore it. */
#ifndef ANNOTATE_OPTIONS_H
#define ANNOTATE_OPTIONS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* By the row's type, a field is a bool (flag, yes/no), a uint32_t (number), a char * (text, NULL if not
 * given) or a char ** (repeatable text, NULL if not given). */
struct options {
    char **files; /* never NULL; may be empty */
    char *format;
    char *output;
    char *show;
    char **focus, **hide;
    uint32_t depth, thread, part;
    bool inlines;
    char **debug_folders;
    bool full_names;
    char **include;
    bool replay; /* once parsed, it has become the format */
    bool check;
    bool version, help;
};

/* May reorder `arguments`, whose first is the name of the program. */
bool options_parse(struct options *options, char **arguments, GError **error);
void options_clear(struct options *options);
void options_print_help(FILE *out);

#endif
