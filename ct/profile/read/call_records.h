/* Reads the records of --trace-calls (docs/format.md). */
#ifndef PROFILE_CALL_RECORDS_H
#define PROFILE_CALL_RECORDS_H

#include "profile/read/scanner.h"

void call_records_read_costs(struct scanner *scanner, struct profile *profile);
void call_records_read_slow_call(struct scanner *scanner, struct profile *profile);

/* The values of spans wait in `waiting` until the part has been read, since they may come before their spans.
 */
void call_records_init_waiting(struct rows *waiting);
void call_records_read_span_values(struct scanner *scanner, struct profile *profile, struct rows *waiting);
void call_records_finish(struct profile *profile, struct rows *waiting);

#endif
