/* The threads that wait, and what ends their waits.
 *
 * A thread does not block in the kernel, where nothing decides who wakes first. It describes what it waits
 * for, and the thread that has the turn ends the wait and puts it in the queue. Waits are looked at in the
 * order in which they began. */
#ifndef REPEAT_WAITS_H
#define REPEAT_WAITS_H

#include "tool/repeat/runners.h"
#include "tool/repeat/signals.h"

typedef enum { WAIT_GOES_ON, WAIT_WOKEN, WAIT_TIMED_OUT, WAIT_INTERRUPTED } WaitEnd;

typedef struct Wait {
    Time deadline;
    bool is_outside; /* something outside the process could end it, so time must not jump */

    /* It ends when one of these is ready. It may also end when none is. */
    struct vki_pollfd *descriptors;
    size_t descriptor_count;
    /* Tests for an end that the kernel cannot be asked to wait for together with the others. */
    bool (*is_over)(const struct Wait *wait);
    const void *subject; /* for that function */

    struct {
        Addr address; /* 0 unless the thread waits on a futex */
        UInt value, bits;
        bool is_private;
    } futex;

    SignalSet interrupting; /* the signals that end it */
    SignalSet awaited;      /* those among them that the thread takes itself, even if they are ignored */
    Int signal;             /* the one that did end it, if that is known */
    WaitEnd end;
} Wait;

/* A wait that ends at the deadline, or with a signal that the thread has not blocked. */
Wait waits_until(ThreadId tid, Time deadline);

void waits_begin(Runner *runner, Wait *wait);
/* Ends the thread's wait, and puts it in the queue. */
void waits_end(Runner *runner, WaitEnd end);
/* In the order in which they began to wait. Ending a wait changes the list. */
const Runners *waits_all(void);

Time waits_earliest_deadline(void);
/* Ends the waits whose descriptors are ready or whose test succeeds, and then those that have timed out. */
void waits_look(void);

typedef ARRAY(struct vki_pollfd) PollList;
/* Appends the descriptors of all waits. */
void waits_list_descriptors(PollList *list);

/* The thread that should take a signal for the whole process: `preferred` if it can, or else the oldest that
 * can. NULL if all have blocked it. */
Runner *waits_choose_receiver(Int signal, Runner *preferred);
/* Puts a waiting thread in the queue without ending its wait, so that it can look whether a signal does. The
 * kernel shows the signals that are pending for a thread only to that thread. */
void waits_nudge(Runner *runner);
/* Nudges each thread whose wait one of these signals would end, the first thread before the others. */
void waits_nudge_for(SignalSet signals);

#endif
