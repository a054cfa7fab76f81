/* The events that this run counts. Event 0 is always Ir, the instructions executed. */
#ifndef TOOL_EVENTS_H
#define TOOL_EVENTS_H

#include "model/code.h"

/* Adds an event, before the recorder starts, and gives its index. */
uint32_t events_add(const char *name);
uint32_t events_count(void);
const char *events_name(uint32_t event);

/* Prints the closing summary of the whole run. */
void events_print_summary(const uint64_t *totals);

#endif
