/* --timeline: feeds model/timeline.h from the recorder and from system calls, and writes its records. */
#include "tool/dump/write_records.h"
#include "tool/follow/threads.h"
#include "tool/run/features.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "pub_tool_vkiscnums.h"

#include "model/timeline.h"

static Timeline timeline;
static Timeline last_dump; /* the snapshot that all parts of the last dump share */

#define SYSCALL(name) [__NR_##name] = #name

/* The system calls that can wait. Any other is recorded only if another thread ran meanwhile, by its number.
 */
static const char *const syscall_names[] = {
    SYSCALL(accept4),
    SYSCALL(clock_nanosleep),
    SYSCALL(connect),
    SYSCALL(epoll_pwait),
    SYSCALL(fdatasync),
    SYSCALL(flock),
    SYSCALL(fsync),
    SYSCALL(futex),
    SYSCALL(io_getevents),
    SYSCALL(io_uring_enter),
    SYSCALL(mq_timedreceive),
    SYSCALL(mq_timedsend),
    SYSCALL(nanosleep),
    SYSCALL(openat),
    SYSCALL(ppoll),
    SYSCALL(pread64),
    SYSCALL(preadv),
    SYSCALL(pselect6),
    SYSCALL(pwrite64),
    SYSCALL(pwritev),
    SYSCALL(read),
    SYSCALL(readv),
    SYSCALL(recvfrom),
    SYSCALL(recvmmsg),
    SYSCALL(recvmsg),
    SYSCALL(rt_sigsuspend),
    SYSCALL(rt_sigtimedwait),
    SYSCALL(sched_yield),
    SYSCALL(sendfile),
    SYSCALL(sendmmsg),
    SYSCALL(sendmsg),
    SYSCALL(sendto),
    SYSCALL(splice),
    SYSCALL(wait4),
    SYSCALL(waitid),
    SYSCALL(write),
    SYSCALL(writev),
#if defined(VGA_amd64) || defined(VGA_x86)
    SYSCALL(epoll_wait),
    SYSCALL(pause),
    SYSCALL(poll),
    SYSCALL(select),
#endif
#if defined(VGA_x86)
    SYSCALL(clock_nanosleep_time64),
    SYSCALL(futex_time64),
    SYSCALL(socketcall),
#else
    SYSCALL(accept),       SYSCALL(msgrcv),          SYSCALL(semop),           SYSCALL(semtimedop),
#endif
};

static const char *syscall_name(UInt number)
{
    return number < sizeof syscall_names / sizeof *syscall_names ? syscall_names[number] : NULL;
}

static void leave(Stack *stack, Frame *frame)
{
    timeline_leave(&timeline, stack, frame);
}

static void switched(void)
{
    timeline_switched(&timeline);
}

static void end_stack(Stack *stack)
{
    timeline_end_stack(&timeline, stack);
}

static bool is_wanted(void)
{
    return options.timeline;
}

static void start(void)
{
    static const Observer observer = {.leave = leave, .switched = switched, .end_stack = end_stack};
    timeline_init(&timeline, &recorder, options.timeline_threshold, options.timeline_limit);
    recorder_observe(&recorder, &observer);
}

static void before_syscall(const Syscall *call)
{
    if (recorder.stack)
        timeline_begin_wait(&timeline, recorder.thread, call->number, syscall_name(call->number));
}

static void after_syscall(const Syscall *call)
{
    if (threads_by_id(call->tid))
        timeline_end_wait(&timeline, threads_by_id(call->tid)->number);
}

static void write_record(Records *records, const TimelineRecord *record)
{
    static const char span[] = "span", turn[] = "turn";
    Output *out = records->out;
    uint32_t function = record->kind == TIMELINE_SPAN ? records_function(records, record->function) : 0;
    if (record->kind == TIMELINE_WAIT) {
        records_begin(records, "syscall");
        output_number(out, ' ', record->thread);
    } else {
        records_pack(records, function ? span : turn, record->thread);
    }
    output_number(out, ' ', record->stack);
    output_number(out, ' ', record->stack_kind);
    output_number(out, ' ', record->begin);
    output_number(out, ' ', record->end - record->begin);
    if (function) {
        output_number(out, ' ', function);
        output_number(out, ' ', record->flags);
    } else if (record->kind == TIMELINE_WAIT && syscall_name(record->syscall)) {
        output_field(out, syscall_name(record->syscall), true);
    } else if (record->kind == TIMELINE_WAIT) {
        output_number(out, ' ', record->syscall);
    }
}

static void write_timeline(Records *records)
{
    const Part *part = records->part;
    Timeline *snapshot = &last_dump;
    if (part->is_first) {
        timeline_release(snapshot);
        *snapshot = timeline_snapshot(&timeline);
    }
    records_begin(records, "timeline");
    output_number(records->out, ' ', snapshot->threshold);
    for (size_t i = 0; i < snapshot->records.count; i++)
        if (!part->thread || part->thread->number == snapshot->records.items[i].thread)
            write_record(records, &snapshot->records.items[i]);
}

static void zero(const Thread *only)
{
    REQUIRE(!only); /* a timeline is cut at one moment for all threads */
    timeline_restart(&timeline);
}

const Feature timeline_feature = {
    .is_wanted = is_wanted,
    .start = start,
    .write = write_timeline,
    .zero = zero,
    .before_syscall = before_syscall,
    .after_syscall = after_syscall,
};
