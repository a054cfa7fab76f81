/* The command line that runs one benchmark under ctrace. */
#ifndef BENCH_RECORDING_H
#define BENCH_RECORDING_H

#include "bench/benchmark.h"

/* How the names of a run's files start: its profiles, and the tool's messages. The messages have files of
 * their own so that they do not mix with what a test prints. */
#define RECORDING_PROFILE "profile."
#define RECORDING_LOG "log."

/* Tries each set of ctrace's options on a trivial program, so that a bad one is reported once, and at once.
 */
bool recording_check_options(const struct options *options, GError **error);

/* The words end with NULL, and the files go into `folder`. A benchmark that runs only because another needs
 * it runs without ctrace. */
GPtrArray *recording_words(const struct benchmark *benchmark, const char *folder);

#endif
