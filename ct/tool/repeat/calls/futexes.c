/* Futexes. Threads wake in the order in which they began to wait.
 *
 * A futex in shared memory can also be woken by another process, which knows nothing of the waits here. So
 * such a wait ends as well when the word changes. */
#include "tool/repeat/calls/call.h"

#include "pub_tool_aspacemgr.h"

enum { ANY_BITS = -1, FUTEX_LOCK_PI2 = 13, SYSCALL_FUTEX_WAITV = 449 };
/* The parts of the word of a lock with priority inheritance. */
enum { LOCK_OWNER = 0x3fffffff, LOCK_OWNER_DIED = 0x40000000 };
#define LOCK_HAS_WAITERS 0x80000000U

/* A process can wake a futex without changing its word, so a wait in shared memory also ends after this much
 * real time. The caller has to expect that of any futex. */
#define LONGEST_SHARED_WAIT (2 * SECOND)

typedef struct {
    Addr start, end;
} Range;

static ARRAY(Range) shared_ranges;

static void forget_shared(Addr start, Addr end)
{
    for (size_t i = shared_ranges.count; i-- > 0;)
        if (start <= shared_ranges.items[i].start && shared_ranges.items[i].end <= end)
            shared_ranges.items[i] = shared_ranges.items[--shared_ranges.count];
}

static bool is_in_shared_memory(Addr address)
{
    for (size_t i = 0; i < shared_ranges.count; i++)
        if (shared_ranges.items[i].start <= address && address < shared_ranges.items[i].end)
            return true;
    const NSegment *segment = VG_(am_find_nsegment)(address);
    return segment && segment->kind == SkShmC;
}

static void after_mapping(const Call *call, Word start)
{
    if (start < 0)
        return;
    bool is_moved = call->number == __NR_mremap;
    bool is_shared = is_moved ? is_in_shared_memory(call->arguments[0]) : call->arguments[3] & VKI_MAP_SHARED;
    Addr end = start + VG_PGROUNDUP(call->arguments[is_moved ? 2 : 1]);
    forget_shared(start, end);
    if (is_shared)
        array_push(&shared_ranges, (Range){start, end});
}

static void after_unmapping(const Call *call, Word result)
{
    if (!result)
        forget_shared(call->arguments[0], call->arguments[0] + VG_PGROUNDUP(call->arguments[1]));
}

static bool is_private(const Call *call)
{
    return call->arguments[1] & VKI_FUTEX_PRIVATE_FLAG;
}

static bool is_shared(const Call *call)
{
    return !is_private(call) && is_in_shared_memory(call->arguments[0]);
}

static bool shared_wait_is_over(const Wait *wait)
{
    UInt value;
    return !linux_copy_in(&value, wait->futex.address, sizeof value) || value != wait->futex.value ||
           clocks_real() - *(const Time *)wait->subject > LONGEST_SHARED_WAIT;
}

static Word wait_on(const Call *call, UInt expected, UInt bits, Time deadline)
{
    Wait wait = waits_until(call->tid, deadline);
    wait.futex = (typeof(wait.futex)){call->arguments[0], expected, bits, is_private(call)};
    UInt value;
    if (!linux_copy_in(&value, wait.futex.address, sizeof value))
        return -VKI_EFAULT;
    if (value != expected)
        return -VKI_EAGAIN;
    Time began;
    if (is_shared(call)) {
        call_note(call);
        if (turns_is_alone() && deadline == NEVER)
            return CALL_PASS;
        began = clocks_real();
        wait.is_outside = true;
        wait.is_over = shared_wait_is_over;
        wait.subject = &began;
    }
    WaitEnd end = turns_wait(call->tid, &wait);
    return end == WAIT_INTERRUPTED ? call_interrupted(call, &wait, deadline == NEVER)
           : end == WAIT_TIMED_OUT ? -LINUX_ETIMEDOUT
                                   : 0;
}

/* Wakes up to `most` waiters, or moves them to another futex if `to` is not 0. */
static Word wake(Addr address, UInt bits, Int most, Addr to)
{
    const Runners *waiting = waits_all();
    Word count = 0;
    for (size_t i = 0; i < waiting->count && count < most;) {
        Wait *wait = waiting->items[i]->wait;
        bool matches = wait->futex.address == address && wait->futex.bits & bits;
        count += matches;
        if (matches && !to) {
            waits_end(waiting->items[i], WAIT_WOKEN);
            continue;
        }
        if (matches)
            wait->futex.address = to;
        i++;
    }
    return count;
}

static Word wake_here_and_outside(const Call *call, UInt bits)
{
    Int most = VG_MAX((Int)call->arguments[2], 1);
    Word here = wake(call->arguments[0], bits, most, 0);
    Word outside = is_shared(call) ? linux_call_with(__NR_futex, call->arguments) : 0;
    return outside < 0 ? outside : VG_MIN(here + outside, most);
}

static Word requeue(const Call *call, bool compares)
{
    const UWord *arguments = call->arguments;
    /* The kernel checks the arguments, compares the word, and deals with the waiters of other processes. */
    Word outside = compares || is_shared(call) ? linux_call_with(__NR_futex, arguments) : 0;
    if (outside < 0)
        return outside;
    Word woken = wake(arguments[0], ANY_BITS, arguments[2], 0);
    return outside + woken + wake(arguments[0], ANY_BITS, arguments[3], arguments[4]);
}

/* The kernel changes the second word. Its waiters wake whatever the old value was, which is allowed. */
static Word wake_with_operation(const Call *call)
{
    const UWord *arguments = call->arguments;
    Word outside = linux_call_with(__NR_futex, arguments);
    if (outside < 0)
        return outside;
    Word woken = wake(arguments[0], ANY_BITS, arguments[2], 0);
    return outside + woken + wake(arguments[4], ANY_BITS, arguments[3], 0);
}

static Word lock(const Call *call, Time deadline, bool may_wait)
{
    UInt *word = (UInt *)call->arguments[0], self = runners_by_tid(call->tid)->kernel_id;
    for (;;) {
        if (!core_is_writable((Addr)word, sizeof *word))
            return -VKI_EFAULT;
        if ((*word & LOCK_OWNER) == self)
            return -LINUX_EDEADLK;
        if (!(*word & LOCK_OWNER) || !runners_by_kernel_id(*word & LOCK_OWNER)) {
            *word =
                self | LOCK_HAS_WAITERS | (*word & LOCK_OWNER ? LOCK_OWNER_DIED : *word & LOCK_OWNER_DIED);
            return 0;
        }
        if (!may_wait)
            return -VKI_EAGAIN;
        *word |= LOCK_HAS_WAITERS;
        Word result = wait_on(call, *word, ANY_BITS, deadline);
        if (result)
            return result == -VKI_EINTR ? CALL_RESTART : result;
    }
}

static Word unlock(const Call *call)
{
    UInt *word = (UInt *)call->arguments[0];
    if (!core_is_writable((Addr)word, sizeof *word))
        return -VKI_EFAULT;
    if ((Int)(*word & LOCK_OWNER) != runners_by_tid(call->tid)->kernel_id)
        return -VKI_EPERM;
    *word = 0;
    wake((Addr)word, ANY_BITS, 1, 0);
    return 0;
}

/* Only the kernel can share such a lock with another process, but its clock would take the deadline wrongly.
 * So it is only asked to try, each time that the word has changed. */
static Word lock_shared(const Call *call, Time deadline)
{
    for (;;) {
        Word result = LINUX_CALL(futex, call->arguments[0], VKI_FUTEX_TRYLOCK_PI);
        UInt value;
        if (result != -VKI_EAGAIN || !linux_copy_in(&value, call->arguments[0], sizeof value))
            return result;
        result = value ? wait_on(call, value, ANY_BITS, deadline) : 0;
        if (result && result != -VKI_EAGAIN)
            return result == -VKI_EINTR ? CALL_RESTART : result;
    }
}

static Word read_deadline(Time *deadline, const Call *call, UInt operation)
{
    Addr timeout = call->arguments[3];
    if (operation == VKI_FUTEX_WAIT || !timeout)
        return call_read_timeout(deadline, timeout, 1);
    bool is_of_day = call->arguments[1] & VKI_FUTEX_CLOCK_REALTIME || operation == VKI_FUTEX_LOCK_PI;
    Time reading = 0;
    Word error = time_copy_in(&reading, timeout, 1);
    *deadline = call_deadline((Clock){.kind = is_of_day ? CLOCK_OF_DAY : CLOCK_SINCE_BOOT}, reading);
    return error;
}

static Word futex(Call *call)
{
    const UWord *arguments = call->arguments;
    UInt operation = arguments[1] & ~(VKI_FUTEX_PRIVATE_FLAG | VKI_FUTEX_CLOCK_REALTIME);
    bool has_bits = operation == VKI_FUTEX_WAIT_BITSET || operation == VKI_FUTEX_WAKE_BITSET;
    UInt bits = has_bits ? arguments[5] : (UInt)ANY_BITS;
    if (!arguments[0] || arguments[0] % sizeof(UInt) || !bits)
        return CALL_PASS;
    Time deadline;
    Word error;
    switch (operation) {
    case VKI_FUTEX_WAIT:
    case VKI_FUTEX_WAIT_BITSET:
        error = read_deadline(&deadline, call, operation);
        return error ? error : wait_on(call, arguments[2], bits, deadline);
    case VKI_FUTEX_WAKE:
    case VKI_FUTEX_WAKE_BITSET:
        return wake_here_and_outside(call, bits);
    case VKI_FUTEX_REQUEUE:
    case VKI_FUTEX_CMP_REQUEUE:
        return requeue(call, operation == VKI_FUTEX_CMP_REQUEUE);
    case VKI_FUTEX_WAKE_OP:
        return wake_with_operation(call);
    }

    if (is_shared(call)) {
        call_note(call);
        bool is_timed_lock = (operation == VKI_FUTEX_LOCK_PI || operation == FUTEX_LOCK_PI2) && arguments[3];
        if (!is_timed_lock)
            return CALL_PASS;
        error = read_deadline(&deadline, call, operation);
        return error ? error : lock_shared(call, deadline);
    }
    switch (operation) {
    case VKI_FUTEX_LOCK_PI:
    case FUTEX_LOCK_PI2:
        error = read_deadline(&deadline, call, operation);
        return error ? error : lock(call, deadline, true);
    case VKI_FUTEX_TRYLOCK_PI:
        return lock(call, NEVER, false);
    case VKI_FUTEX_UNLOCK_PI:
        return unlock(call);
    default:
        return -VKI_ENOSYS;
    }
}

/* Its waiters would be the kernel's, and out of reach of the calls above. */
static Word refuse(Call *call)
{
    (void)call;
    return -VKI_ENOSYS;
}

const CallRow futex_calls[] = {
    SLOW_CALL(futex, futex, NULL),
    {SYSCALL_FUTEX_WAITV, "futex_waitv", .answer = refuse},
    QUICK_CALL(mmap, NULL, after_mapping),
    QUICK_CALL(mremap, NULL, after_mapping),
    QUICK_CALL(munmap, NULL, after_unmapping),
    {0},
};
