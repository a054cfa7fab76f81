/* The replies that describe a run while it goes on. Costs are those since the last dump. A frame's cost and
 * calls are its context's, so they include the earlier calls along the same path. */
#ifndef TOOL_STATUS_H
#define TOOL_STATUS_H

void status_print(void);

/* `events` is a list with commas, or "all". If it is empty, all events are shown for the threads, and none
 * for the calls. */
void status_print_costs(const char *events);
void status_print_calls(const char *events);

/* All of the above, in the form that callgrind_control reads. */
void status_print_internal(void);

#endif
