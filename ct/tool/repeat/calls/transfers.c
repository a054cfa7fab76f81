/* Reading and writing. A call that would block waits until its descriptor is ready, and is made only then. */
#include "tool/repeat/calls/call.h"

#include "tool/repeat/calls/descriptors.h"
#include "tool/repeat/random.h"

enum { MSG_OUT_OF_BAND = 1, MSG_DONTWAIT = 0x40, MSG_ERROR_QUEUE = 0x2000, RWF_NOWAIT = 8 };
enum { SO_RECEIVE_TIMEOUT = 20, SO_SEND_TIMEOUT = 21 };
enum { SIGNAL_RECORD = 128 }; /* of a signalfd; it starts with the signal's number */
enum { PIPE_ATOMIC = 4096, MOST_BUFFERS = 1024 };

/* How long a write waits for an outside reader that makes no progress. */
enum { READER_PATIENCE_MILLISECONDS = 2000 };

typedef struct {
    const struct vki_iovec *items;
    size_t count;
} Buffers;

/* The call's buffers. There are none if their list cannot be read. `single` holds a lone one. */
static Buffers buffers_of(const Call *call, struct vki_iovec *single)
{
    const UWord *arguments = call->arguments;
    Buffers buffers = {(const struct vki_iovec *)arguments[1], arguments[2]};
    struct vki_msghdr message = {0};
    switch (call->number) {
    case __NR_read:
    case __NR_pread64:
    case __NR_write:
    case __NR_sendto:
        *single = (struct vki_iovec){(void *)arguments[1], arguments[2]};
        return (Buffers){single, 1};
    case __NR_sendmsg:
        linux_copy_in(&message, arguments[1], sizeof message);
        buffers = (Buffers){message.msg_iov, message.msg_iovlen};
    }
    bool is_readable = buffers.count <= MOST_BUFFERS &&
                       core_is_readable((Addr)buffers.items, buffers.count * sizeof *buffers.items);
    return is_readable ? buffers : (Buffers){0};
}

static UWord flags_of(const Call *call)
{
    switch (call->number) {
    case __NR_recvfrom:
    case __NR_sendto:
    case __NR_recvmmsg:
        return call->arguments[3];
    case __NR_recvmsg:
    case __NR_sendmsg:
        return call->arguments[2];
    case __NR_preadv2:
        return call->arguments[5] & RWF_NOWAIT ? MSG_DONTWAIT : 0;
    default:
        return 0;
    }
}

/* Whether the call waits if the descriptor is not ready. It fails if that was opened as `wrong_end`. */
static bool would_block(const Call *call, UInt wrong_end)
{
    Word mode = LINUX_CALL(fcntl, call->arguments[0], VKI_F_GETFL);
    return mode >= 0 && !(mode & VKI_O_NONBLOCK) && (mode & VKI_O_ACCMODE) != wrong_end &&
           !(flags_of(call) & (MSG_DONTWAIT | MSG_OUT_OF_BAND | MSG_ERROR_QUEUE));
}

static UShort readiness(Int fd, UShort events, Int milliseconds)
{
    struct vki_pollfd descriptor = {.fd = fd, .events = events};
    LINUX_CALL(poll, (UWord)&descriptor, 1, milliseconds);
    return descriptor.revents;
}

static Time socket_deadline(Int fd, UInt option)
{
    TimePair timeout = {0};
    UInt size = sizeof timeout;
    if (descriptors_find(fd)->kind == OPENED_SOCKET)
        LINUX_CALL(getsockopt, fd, VKI_SOL_SOCKET, option, (UWord)&timeout, (UWord)&size);
    Time length = VG_MIN((Time)timeout.seconds, NEVER / SECOND) * SECOND + timeout.units * MICROSECOND;
    return length ? time_sum(clocks_now(), length) : NEVER;
}

/* Gives 0 once the call's descriptor is ready, and otherwise the call's answer. */
static Word await(const Call *call, UShort events, Time deadline, Word timed_out)
{
    struct vki_pollfd descriptor = {.fd = call->arguments[0], .events = events};
    while (!readiness(descriptor.fd, events, 0)) {
        Wait wait = waits_until(call->tid, deadline);
        wait.is_outside = descriptors_is_outside(descriptors_find(descriptor.fd));
        wait.descriptors = &descriptor;
        wait.descriptor_count = 1;
        WaitEnd end = turns_wait(call->tid, &wait);
        if (end == WAIT_INTERRUPTED)
            return call_interrupted(call, &wait, deadline == NEVER);
        if (end == WAIT_TIMED_OUT)
            return timed_out;
    }
    return 0;
}

static Word before_reading(Call *call)
{
    Int fd = call->arguments[0];
    const Opened *opened = descriptors_find(fd);
    if (opened->kind == OPENED_FILE || opened->kind == OPENED_RANDOM)
        return CALL_PASS;
    descriptors_use(fd);
    UShort ready = readiness(fd, VKI_POLLIN, 0);
    /* What a pipe holds after its writers have gone no longer depends on their speed. */
    bool is_complete = opened->kind == OPENED_PIPE && ready & LINUX_POLLHUP;
    call->kept = descriptors_is_outside(opened) && opened->kind != OPENED_SIGNALS && !is_complete;
    bool is_empty = (call->number == __NR_read || call->number == __NR_readv) && !call->arguments[2];
    if (ready || is_empty || !would_block(call, VKI_O_WRONLY))
        return CALL_PASS;
    Time deadline = socket_deadline(fd, SO_RECEIVE_TIMEOUT);
    if (opened->kind == OPENED_DEVICE || (deadline == NEVER && turns_is_alone()))
        return call_begin_real_wait(call);
    Word answer = await(call, VKI_POLLIN, deadline, -VKI_EAGAIN);
    return answer ? answer : CALL_PASS;
}

static void after_reading(const Call *call, Word result)
{
    call_end_real_wait(call, result);
    if (call->kept)
        call_note(call);
    OpenedKind kind = descriptors_find(call->arguments[0])->kind;
    if (result <= 0 || (kind != OPENED_RANDOM && kind != OPENED_SIGNALS))
        return;
    struct vki_iovec single;
    Buffers buffers = buffers_of(call, &single);
    for (size_t i = 0, left = result; i < buffers.count && left; i++) {
        char *bytes = buffers.items[i].iov_base;
        size_t size = VG_MIN(buffers.items[i].iov_len, left);
        left -= size;
        if (kind == OPENED_RANDOM)
            random_fill(bytes, size);
        for (size_t at = 0; kind == OPENED_SIGNALS && !i && at + SIGNAL_RECORD <= size; at += SIGNAL_RECORD)
            signals_receive(call->tid, *(const UInt *)(bytes + at));
    }
}

/* Makes the call without blocking or, once `done` bytes of it are written, goes on with the rest. */
static Word write_some(const Call *call, Buffers buffers, size_t done)
{
    Int fd = call->arguments[0];
    Word mode = LINUX_CALL(fcntl, fd, VKI_F_GETFL), result;
    if (!(mode & VKI_O_NONBLOCK))
        LINUX_CALL(fcntl, fd, VKI_F_SETFL, mode | VKI_O_NONBLOCK);
    if (done) {
        const struct vki_iovec *buffer = buffers.items;
        for (; done >= buffer->iov_len; buffer++)
            done -= buffer->iov_len;
        UWord rest[6] = {fd, (UWord)buffer->iov_base + done, buffer->iov_len - done, flags_of(call)};
        result =
            linux_call_with(descriptors_find(fd)->kind == OPENED_SOCKET ? __NR_sendto : __NR_write, rest);
    } else {
        result = linux_call_with(call->number, call->arguments);
    }
    if (!(mode & VKI_O_NONBLOCK))
        LINUX_CALL(fcntl, fd, VKI_F_SETFL, mode);
    if (result == -VKI_EPIPE && !(flags_of(call) & VKI_MSG_NOSIGNAL))
        signals_expect(VKI_SIGPIPE, runners_by_tid(call->tid));
    return result;
}

/* An outside reader is waited for with the turn held, so that its speed does not show. If it takes too long,
 * it may be waiting for this process, and is not waited for again. */
static Word await_reader(const Call *call)
{
    if (readiness(call->arguments[0], LINUX_POLLOUT, READER_PATIENCE_MILLISECONDS))
        return 0;
    descriptors_find(call->arguments[0])->has_slow_reader = true;
    call_note(call);
    return -VKI_EAGAIN;
}

static Word write_all(const Call *call, Buffers buffers, size_t size, bool blocks)
{
    Time deadline = socket_deadline(call->arguments[0], SO_SEND_TIMEOUT);
    for (size_t done = 0;;) {
        Word result = write_some(call, buffers, done);
        if (result == -VKI_EAGAIN)
            result = blocks ? await(call, LINUX_POLLOUT, deadline, -VKI_EAGAIN) : await_reader(call);
        if (result < 0)
            return done ? (Word)done : result;
        done += result;
        if (done >= size)
            return done;
    }
}

static Word before_writing(Call *call)
{
    Int fd = call->arguments[0];
    const Opened *opened = descriptors_find(fd);
    if (opened->kind != OPENED_PIPE && opened->kind != OPENED_SOCKET && opened->kind != OPENED_COUNTER)
        return CALL_PASS;
    struct vki_iovec single;
    Buffers buffers = buffers_of(call, &single);
    size_t size = 0;
    for (size_t i = 0; i < buffers.count; i++)
        size += buffers.items[i].iov_len;
    if (!size || (size <= PIPE_ATOMIC && readiness(fd, LINUX_POLLOUT, 0)))
        return CALL_PASS;

    bool blocks = would_block(call, VKI_O_RDONLY);
    if (!descriptors_is_outside(opened))
        return blocks ? write_all(call, buffers, size, true) : CALL_PASS;
    /* A write to the standard streams that does not block would be cut short by a slow reader, so the tool
     * waits for the reader. One that blocks is left to the kernel, since it is whole at any speed. */
    if (!blocks && fd <= 2 && !opened->has_slow_reader)
        return write_all(call, buffers, size, false);
    call->kept = blocks ? 0 : size;
    return CALL_PASS;
}

static void after_writing(const Call *call, Word result)
{
    if (call->kept && (result == -VKI_EAGAIN || (UWord)result < call->kept))
        call_note(call);
}

/* The timeout of a message queue is a time of day, which the kernel's clock would take wrongly. */
static Word before_message(Call *call)
{
    bool sends = call->number == __NR_mq_timedsend;
    Time reading = NEVER;
    if ((call->arguments[4] && time_copy_in(&reading, call->arguments[4], 1)) ||
        !would_block(call, sends ? VKI_O_RDONLY : VKI_O_WRONLY))
        return CALL_PASS;
    call_note(call);
    /* fstat shows a queue as a plain file, but other processes can make it ready. */
    descriptors_add_own(call->arguments[0], OPENED_OTHER)->is_own = false;
    Time deadline = call->arguments[4] ? call_deadline((Clock){.kind = CLOCK_OF_DAY}, reading) : NEVER;
    Word answer = await(call, sends ? LINUX_POLLOUT : VKI_POLLIN, deadline, -LINUX_ETIMEDOUT);
    return answer ? answer : CALL_PASS;
}

static Word get_random(Call *call)
{
    enum { KNOWN_FLAGS = 7, MOST_BYTES = 32 * 1024 * 1024 - 1 };
    SizeT size = VG_MIN(call->arguments[1], MOST_BYTES);
    if (call->arguments[2] & ~KNOWN_FLAGS || !core_is_writable(call->arguments[0], size))
        return CALL_PASS;
    random_fill((void *)call->arguments[0], size);
    return size;
}

/* These move data inside the kernel, where the tool cannot replace random bytes with those of the seed. */
static void after_moving(const Call *call, Word result)
{
    const Opened *source = descriptors_find(call->arguments[call->number == __NR_sendfile]);
    if (result > 0 && (source->kind == OPENED_RANDOM || descriptors_is_outside(source)))
        call_note(call);
}

/* Whatever these return may come from another process. */
static void after_exchange(const Call *call, Word result)
{
    call_end_real_wait(call, result);
    if (result >= 0)
        call_note(call);
}

const CallRow transfer_calls[] = {
    SLOW_CALL(read, before_reading, after_reading),
    SLOW_CALL(readv, before_reading, after_reading),
    SLOW_CALL(preadv2, before_reading, after_reading),
    QUICK_CALL(pread64, NULL, after_reading),
    QUICK_CALL(preadv, NULL, after_reading),
    SLOW_CALL(recvfrom, before_reading, after_reading),
    SLOW_CALL(recvmsg, before_reading, after_reading),
    SLOW_CALL(recvmmsg, before_reading, after_reading),
    SLOW_CALL(accept, before_reading, after_reading),
    SLOW_CALL(accept4, before_reading, after_reading),
    SLOW_CALL(write, before_writing, after_writing),
    SLOW_CALL(writev, before_writing, after_writing),
    SLOW_CALL(sendto, before_writing, after_writing),
    SLOW_CALL(sendmsg, before_writing, after_writing),
    SLOW_CALL(mq_timedsend, before_message, NULL),
    SLOW_CALL(mq_timedreceive, before_message, NULL),
    QUICK_CALL(getrandom, get_random, NULL),
    SLOW_CALL(sendfile, NULL, after_moving),
    SLOW_CALL(splice, NULL, after_moving),
    SLOW_CALL(tee, NULL, after_moving),
    SLOW_CALL(msgrcv, call_begin_real_wait, after_exchange),
    SLOW_CALL(io_getevents, call_begin_real_wait, after_exchange),
    SLOW_CALL(io_uring_enter, call_begin_real_wait, after_exchange),
    SLOW_CALL(vmsplice, NULL, NULL),
    SLOW_CALL(pwritev2, NULL, NULL),
    SLOW_CALL(sendmmsg, NULL, NULL),
    SLOW_CALL(connect, call_begin_real_wait, call_end_real_wait),
    SLOW_CALL(msgsnd, NULL, NULL),
    SLOW_CALL(semop, call_begin_real_wait, call_end_real_wait),
    SLOW_CALL(semtimedop, call_begin_real_wait, call_end_real_wait),
    SLOW_CALL(flock, call_begin_real_wait, call_end_real_wait),
    {0},
};
