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
    char **files;        /* never NULL; may be empty */
    uint32_t candidates; /* if no file was named: of how many profiles in the folder `files` has the newest */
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
    char *view, *function, *disassemble;
    char **source;
    uint32_t limit; /* 0 if it was not given */
    char *sort, *threshold, *tree;
    bool show_percents, inclusive, annotate_all;
    uint32_t context;
    bool diff;
    char **fail_above;
    bool check;
    bool version, help;
    uint64_t given; /* a bit per row of the table */
};

/* May reorder `arguments`, whose first is the name of the program. */
bool options_parse(struct options *options, char **arguments, GError **error);

/* Whether the command line has the option with this long name. */
bool options_given(const struct options *options, const char *name);

void options_clear(struct options *options);
void options_print_help(FILE *out);

#endif
