/* Reads the `#ct` records of one part (docs/format.md). Ids in the file are the ids in the part's profile. */
#ifndef PROFILE_RECORDS_H
#define PROFILE_RECORDS_H

#include "profile/read/scanner.h"

struct records {
    struct scanner *scanner;
    struct profile *profile;
    uint32_t thread; /* of the roots that follow */
    uint64_t clock_begin, clock_end;
    struct rows line_runs, scope_runs, span_values;
};

void records_init(struct records *records, struct scanner *scanner, struct profile *profile);
void records_clear(struct records *records);

/* Reads the current line, from just after its `#ct `. */
void records_read_line(struct records *records);

/* Gives counters and edges their positions and scopes, and sums the totals. */
void records_finish(struct records *records);

#endif
