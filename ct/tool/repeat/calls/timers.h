/* System calls that make and set timers. */
#ifndef REPEAT_CALLS_TIMERS_H
#define REPEAT_CALLS_TIMERS_H

#include "tool/repeat/timers.h"

enum { INTERVAL_TIMER_REAL, INTERVAL_TIMERS = 3 };

/* The timers of setitimer, which outlast an exec. */
Timer *timer_calls_interval_timer(UInt which);

#endif
