/* Turns the files that one run recorded into entries of the suite. Each entry is a single profile that needs
 * nothing else: its processes are added up, its inlined frames are resolved, and its sources are copied. */
#ifndef BENCH_RESULTS_H
#define BENCH_RESULTS_H

#include "bench/benchmark.h"
#include "profile/suite/suite.h"

struct results {
    const struct options *options;
    const char *folder;
    struct suite *suite;
    GHashTable *seen_sources;
    struct kept_files *debug_files;
    uint32_t failures;
};

void results_init(struct results *results, const struct options *options, const char *folder);
void results_clear(struct results *results);

/* Adds the benchmark, or each of its regions, and says so after `progress`. A run that is no good becomes a
 * failed entry. This function itself fails only if the folder cannot be written. */
bool results_add(struct results *results, const struct benchmark *benchmark, const struct outcome *outcome,
                 const char *recordings, const char *progress, GError **error);

/* Writes the index. */
bool results_finish(struct results *results, GError **error);

#endif
