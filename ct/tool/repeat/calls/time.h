/* System calls that read a clock, set one, or sleep. */
#ifndef REPEAT_CALLS_TIME_H
#define REPEAT_CALLS_TIME_H

#include "tool/repeat/clocks.h"

/* The clock that a thread means by this id. False if the id is wrong, or means another process or a device.
 */
bool time_find_clock(Clock *clock, ThreadId tid, Int id);
/* Writes a struct rusage in which all is zero but the user time. */
Word time_write_usage(Addr address, Time used);

#endif
