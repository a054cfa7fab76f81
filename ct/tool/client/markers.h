/* The program's markers since costs were last zeroed. */
#ifndef TOOL_MARKS_H
#define TOOL_MARKS_H

#include "tool/client/client.h"
#include "tool/dump/write_records.h"

Word marks_add(const Request *request);

/* Comes after the part's contexts. */
void marks_write(Records *records);
/* Those that were refused for being past the limit. */
uint64_t marks_dropped(void);
/* Forgets the markers of one thread, or of all if `only` is NULL. */
void marks_zero(const Thread *only);

#endif
