/* Reads the records that say when something happened on the instruction clock: markers, the timeline and the
 * size of the heap (docs/format.md). Each function reads the fields of one record. */
#ifndef PROFILE_CLOCK_RECORDS_H
#define PROFILE_CLOCK_RECORDS_H

#include "profile/read/scanner.h"

void clock_records_read_mark(struct scanner *scanner, struct profile *profile);
void clock_records_read_mark_stack(struct scanner *scanner, struct profile *profile);
void clock_records_read_timeline(struct scanner *scanner, struct profile *profile);
void clock_records_read_span(struct scanner *scanner, struct profile *profile);
void clock_records_read_turn(struct scanner *scanner, struct profile *profile);
void clock_records_read_syscall(struct scanner *scanner, struct profile *profile);
void clock_records_read_heap(struct scanner *scanner, struct profile *profile);
void clock_records_read_heap_size(struct scanner *scanner, struct profile *profile);

#endif
