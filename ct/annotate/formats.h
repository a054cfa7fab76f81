/* The table of output formats. */
#ifndef ANNOTATE_FORMATS_H
#define ANNOTATE_FORMATS_H

#include "annotate/suite/standings.h"

struct format {
    const char *name;
    report_writer *write;      /* NULL if it only shows differences */
    option_set takes;          /* the options that `write` reads */
    report_writer *write_diff; /* NULL if it cannot show differences */
    option_set diff_takes;
    bool binary;               /* is not written to a terminal */
    suite_writer *write_suite; /* NULL if it cannot show whole folders of benchmarks */
    option_set suite_takes;
};

/* With a NULL name, the default: the table's first row. */
const struct format *formats_find(const char *name, GError **error);

/* The options that a format reads, with or without --diff. */
option_set formats_takes(const struct format *format, bool diff);

/* The names, separated by commas. Freed with g_free. */
char *formats_names(void);

#endif
