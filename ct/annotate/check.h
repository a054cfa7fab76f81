/* --check: verifies each file on its own, and says which are sound. */
#ifndef ANNOTATE_CHECK_H
#define ANNOTATE_CHECK_H

#include "annotate/report/report.h"

enum status check_files(const struct options *options, FILE *out, GError **error);

#endif
