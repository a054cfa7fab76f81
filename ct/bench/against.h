/* --against: builds and records both the working tree's files and a revision.
 *
 * Each side is built in a temporary copy, so nothing is written in the working tree or its repository. The
 * two copies take turns at one path, since a path ends up in programs and can change what they count. */
#ifndef BENCH_AGAINST_H
#define BENCH_AGAINST_H

#include "bench/runner.h"

/* Fills `folder` with the working tree's results, whose tally it gives, and its SUITE_BASE with the
 * revision's. Paths in `options` that lead into the working tree are changed to lead into the copy. */
bool against_record(struct options *options, const char *folder, struct tally *tally, GError **error);

#endif
