/* The threads as the schedule sees them, and the queue of those that are ready to run.
 *
 * Everything in this folder runs under the core's lock, so none of it needs another. */
#ifndef REPEAT_RUNNERS_H
#define REPEAT_RUNNERS_H

#include "tool/repeat/clocks.h"

#include "model/memory.h"

typedef struct Runner {
    ThreadId tid;
    Int kernel_id;     /* what gettid gives */
    struct Wait *wait; /* NULL unless it waits */
    bool is_queued;
    bool is_away;      /* it has lost its turn while it is blocked in the kernel: see blocking.h */
    Time turn_length;  /* on average */
    Addr cleared_word; /* what the kernel would clear when the thread ends, or 0 */
    UInt bell;         /* the futex that it sleeps on; nonzero once it has been rung */
} Runner;

typedef ARRAY(Runner *) Runners;

Runner *runners_add(ThreadId tid);
void runners_remove(Runner *runner);
/* In order of creation. */
const Runners *runners_all(void);
Runner *runners_by_tid(ThreadId tid);
/* NULL if the process has no such thread. */
Runner *runners_by_kernel_id(Int kernel_id);
/* The thread that the process started with, or the oldest one if that has ended. */
Runner *runners_main(void);

const Runners *runners_queue(void);
/* Puts the thread at the end of the queue, unless it is already in it. */
void runners_enqueue(Runner *runner);
/* Puts a new thread at a place that the seed decides. */
void runners_enqueue_anywhere(Runner *runner);
void runners_dequeue(Runner *runner);

/* Takes a thread out of a list and keeps the order of the rest. */
void runners_take_out(Runners *list, const Runner *runner);

/* These go around a system call in which the tool sleeps. */
void runners_release_core(const Runner *self);
void runners_acquire_core(const Runner *self);

/* A thread without the turn wakes this often in real time, to look for what nobody would ring it for. */
#define NAP (100 * MILLISECOND)

/* Sleeps without the core's lock until the thread's bell is rung, for at most `longest`. It first rings the
 * bell of `other`, unless that is NULL. Returns the result of the futex call. */
Word runners_sleep(Runner *self, Time longest, Runner *other);
void runners_ring(Runner *runner);

#endif
