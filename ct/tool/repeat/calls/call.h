/* The system calls that a repeatable run treats specially. Each file here has the rows for one topic. */
#ifndef REPEAT_CALL_H
#define REPEAT_CALL_H

#include "tool/repeat/idle.h"
#include "tool/repeat/outside.h"
#include "tool/repeat/turns.h"

enum { CALL_ARGUMENTS = 6 };

typedef struct {
    ThreadId tid;
    UInt number;
    const char *name;
    UWord arguments[CALL_ARGUMENTS];
    UWord kept; /* whatever `answer` leaves for `amend` */
    Time began; /* the real time of call_begin_real_wait, or 0 */
} Call;

/* Besides a result in the kernel's manner, `answer` can give these. */
#define CALL_PASS INT64_MIN          /* the kernel is to make the call */
#define CALL_RESTART (INT64_MIN + 1) /* a signal is to be delivered, and the call made again */

typedef struct {
    UInt number;
    const char *name; /* NULL ends a list of rows */
    /* Comes in place of the call, and may wait. NULL always passes. */
    Word (*answer)(Call *call);
    /* Comes after a call that was passed, and may correct what the kernel wrote. */
    void (*amend)(const Call *call, Word result);
    bool may_block; /* if it is passed: see blocking.h */
} CallRow;

/* A row for a call that never blocks in the kernel, and one for a call that may. */
#define QUICK_CALL(name, answer, amend)                                                                      \
    {                                                                                                        \
        __NR_##name, #name, answer, amend, false                                                             \
    }
#define SLOW_CALL(name, answer, amend)                                                                       \
    {                                                                                                        \
        __NR_##name, #name, answer, amend, true                                                              \
    }

extern const CallRow time_calls[], timer_calls[], futex_calls[], descriptor_calls[], transfer_calls[],
    poll_calls[], signal_calls[], process_calls[], machine_calls[], file_calls[];

/* The answer to a call whose wait a signal has ended. `may_restart` says whether SA_RESTART applies to it. */
static inline Word call_interrupted(const Call *call, const Wait *wait, bool may_restart)
{
    /* Only the call's own mask lets this signal in, so the kernel must deliver it. It does so at once. */
    if (wait->signal && !(signal_bit(wait->signal) & signals_unblocked(call->tid)))
        return CALL_PASS;
    return wait->signal && signals_restarts(wait->signal, may_restart) ? CALL_RESTART : -VKI_EINTR;
}

/* Reads a timeout that counts from now. A null pointer is no timeout. */
static inline Word call_read_timeout(Time *deadline, Addr pair, Time unit)
{
    Time length = NEVER;
    Word error = pair ? time_copy_in(&length, pair, unit) : 0;
    *deadline = time_sum(clocks_now(), length);
    return error;
}

/* When the clock will read `reading`, if it keeps up with the monotonic one. */
static inline Time call_deadline(Clock clock, Time reading)
{
    return time_sum(clocks_now(), time_until(reading, clocks_read(clock)));
}

/* An `answer` and an `amend` for a call that waits in the kernel for something outside. */
static inline Word call_begin_real_wait(Call *call)
{
    call->began = clocks_real();
    return CALL_PASS;
}

static inline void call_end_real_wait(const Call *call, Word result)
{
    (void)result;
    if (call->began)
        idle_count_real_wait(call->tid, call->name, clocks_real() - call->began);
}

static inline void call_note(const Call *call)
{
    outside_note(call->tid, call->name);
}

#endif
