/* What happens while no thread is ready.
 *
 * Time jumps to the next deadline, unless something outside the process could act first. Then the wait is
 * real. If it lasts until the deadline, the program sees exactly what it would have seen after a jump. */
#ifndef REPEAT_IDLE_H
#define REPEAT_IDLE_H

#include "tool/repeat/runners.h"

/* Returns when a thread may have become ready, or when the core wants to end this one. */
void idle_wait(Runner *self);
/* Ends a real wait, after a thread without the turn has put itself in the queue. */
void idle_interrupt(void);

/* A wait for the outside that had no deadline has taken this much real time. That shows on no clock, so that
 * the outside's speed does not. But a loop of such waits may be meant to end at a certain time, so the clocks
 * catch up whenever the waits add up to several seconds. `cause` is then noted as input from outside. */
void idle_count_real_wait(ThreadId tid, const char *cause, Time length);

/* Whether a deadline, a timer or something outside could make a thread ready without any other running. */
bool idle_could_end(void);

#endif
