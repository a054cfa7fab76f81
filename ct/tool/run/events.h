/* The events that this run counts, by column (model/events.h). Column 0 is always Ir, the instructions
 * executed. */
#ifndef TOOL_EVENTS_H
#define TOOL_EVENTS_H

#include "tool/valgrind/output.h"

#include "model/code.h"
#include "model/events.h"

/* Chooses the events that the options ask for. */
void events_init(void);
uint32_t events_count(void);
const char *events_name(uint32_t column);
const Columns *events_columns(void);
/* Whether any of them comes from a probe (model/simulate/probe.h), as all do but Ir and the heap's. */
bool events_are_probed(void);

/* Adds a part's costs to those of the parts before it. A peak and the live bytes are no sums. */
void events_add_part(uint64_t *totals, const uint64_t *part);

/* The header's `event:` and `events:` lines. */
void events_describe(Output *out);
/* Prints the closing summary of the whole run, from its costs by column. */
void events_print_summary(const uint64_t *totals);

#endif
