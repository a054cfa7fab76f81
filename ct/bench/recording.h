/* The command line that runs one benchmark under ctrace, and the files that such a run leaves. */
#ifndef BENCH_RECORDING_H
#define BENCH_RECORDING_H

#include "bench/benchmark.h"

/* Tries each set of ctrace's options on a trivial program, so that a bad one is reported once, and at once.
 */
bool recording_check_options(const struct options *options, GError **error);

/* The words end with NULL, and the files go into `folder`. A benchmark that runs only because another needs
 * it runs without ctrace. */
GPtrArray *recording_words(const struct benchmark *benchmark, const char *folder);

bool recording_is_profile(const char *path);

/* A profile's path without its thread, which the files of one dump have in common. Freed with g_free. */
char *recording_dump_of(const char *path);

/* These take the paths of all the files of a run. */
bool recording_has_lost_process(const GPtrArray *files); /* one began, but never wrote its last part */
char *recording_read_logs(const GPtrArray *files);

#endif
