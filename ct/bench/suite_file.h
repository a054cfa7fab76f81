/* Reads a suite file (docs/gating.md). Each of its sections becomes a source. */
#ifndef BENCH_SUITE_FILE_H
#define BENCH_SUITE_FILE_H

#include "bench/options.h"

bool suite_file_read(struct options *options, const char *path, GError **error);

#endif
