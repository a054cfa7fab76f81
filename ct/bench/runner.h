/* Runs the benchmarks under ctrace, several at once, and fills a folder with their results. */
#ifndef BENCH_RUNNER_H
#define BENCH_RUNNER_H

#include "bench/options.h"

struct tally {
    uint32_t benchmarks, failures;
};

/* `folder` must exist. `is_base` is as for plan_make. A benchmark that fails is no error. */
bool runner_record(const struct options *options, const char *folder, bool is_base, struct tally *tally,
                   GError **error);

#endif
