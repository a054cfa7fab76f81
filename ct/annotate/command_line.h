/* Turns the command line into options, and refuses any option that the chosen report would ignore. */
#ifndef ANNOTATE_COMMAND_LINE_H
#define ANNOTATE_COMMAND_LINE_H

#include <glib.h>
#include <stdio.h>

#include "annotate/report/options.h"

/* May reorder `arguments`, whose first is the name of the program. Clear the options even if this fails. */
bool command_line_parse(struct options *options, char **arguments, GError **error);
void command_line_clear(struct options *options);

void command_line_print_help(FILE *out);

#endif
