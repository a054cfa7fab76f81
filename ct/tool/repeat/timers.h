/* The program's timers, of all three kinds: those of setitimer and timer_create, which send a signal, and
 * those of timerfd_create. They run on the clocks of clocks.h, and the kernel knows nothing of them. */
#ifndef REPEAT_TIMERS_H
#define REPEAT_TIMERS_H

#include "tool/repeat/waits.h"

typedef struct {
    Clock clock;
    Time due; /* on that clock; 0 if the timer is not armed */
    Time interval;
    uint64_t last_signal; /* what signals_expect gave for it, or 0 */
    Int overrun;          /* the expiries that its last signal stood for, besides one */

    /* What it does when it expires. */
    Int signal;   /* 0 for none */
    Int receiver; /* a thread's kernel id, or 0 for the process */
    Int id;
    vki_sigval_t value;
    bool has_descriptor; /* an eventfd stands in for the timerfd, and counts the expiries */
    Int descriptor;
    /* A forked child shares that eventfd with its parent, which goes on adding the expiries to it. So the
     * child's timer does nothing until the child itself uses the descriptor. */
    bool is_left_to_parent;
} Timer;

/* Arms the timer, or disarms it if `due` is 0. A timer must be disarmed before it is released. */
void timers_set(Timer *timer, Time due, Time interval);
/* Zero only if it is not armed. */
Time timers_left(const Timer *timer);
/* Disarms the timers that a forked child does not inherit, or those on the CPU time of a thread that ends. */
void timers_start_child(void);
void timers_end_thread(ThreadId tid);
/* Whether any timer is left to the parent. */
bool timers_any_left_to_parent(void);
/* This process counts the expiries of such a timer from now on, starting with any that are overdue. */
void timers_take_over(Timer *timer);

/* Whether a timer would expire if all threads waited, and whether one would send a signal then. */
bool timers_any_armed(void);
bool timers_any_signal(void);
/* When the next timer expires if this thread runs from now on, or if none does and `running` is NULL. */
Time timers_next(const Runner *running);
/* The timer that will first interrupt this thread if it blocks, or NULL. */
Timer *timers_first_to_interrupt(const Runner *runner);

/* Lets each timer whose time has come act. CPU timers prefer to signal the thread that ran last. */
void timers_expire(Runner *last);
/* Moves a timer that is due on to its next expiry without letting it act. Returns how often it expired. */
uint64_t timers_advance(Timer *timer);

#endif
