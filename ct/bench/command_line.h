#ifndef BENCH_COMMAND_LINE_H
#define BENCH_COMMAND_LINE_H

#include "bench/options.h"

/* `arguments` is without the name of the program. Suite files are read too. */
bool command_line_parse(struct options *options, char **arguments, GError **error);

void command_line_print_help(void);

#endif
