#include "tool/repeat/calls/descriptors.h"

#include "tool/repeat/calls/call.h"
#include "tool/repeat/family.h"

enum { MEMORY_DEVICES = 1, DEVICE_RANDOM = 8, DEVICE_URANDOM = 9 };
enum { CLOSE_RANGE_ONLY_AT_EXEC = 4 };
enum { DEEPEST_EPOLL = 5 }; /* the kernel lets no more be nested */

static ARRAY(Opened *) by_fd; /* NULL where nothing is known yet */

static Opened *known(Int fd)
{
    return (size_t)fd < by_fd.count ? by_fd.items[fd] : NULL;
}

/* A timer writes to one of the descriptors that stand for it. */
static void move_timer(Opened *opened)
{
    for (size_t fd = 0; fd < by_fd.count; fd++)
        if (by_fd.items[fd] == opened)
            opened->timer.descriptor = fd;
}

void descriptors_forget(Int fd)
{
    Opened *opened = known(fd);
    if (!opened)
        return;
    by_fd.items[fd] = NULL;
    if (!--opened->references) {
        timers_set(&opened->timer, 0, 0);
        table_clear(&opened->members);
        host_release(opened);
    } else if (opened->kind == OPENED_TIMER) {
        move_timer(opened);
    }
}

static Opened *assign(Int fd, Opened *opened)
{
    opened->references++;
    descriptors_forget(fd);
    while (by_fd.count <= (size_t)fd)
        array_push(&by_fd, NULL);
    return by_fd.items[fd] = opened;
}

static Opened *add(Int fd, OpenedKind kind)
{
    Opened *opened = host_allocate(sizeof *opened);
    opened->kind = kind;
    return assign(fd, opened);
}

Opened *descriptors_add_own(Int fd, OpenedKind kind)
{
    Opened *opened = add(fd, kind);
    opened->is_own = true;
    opened->forks = family_forks();
    return opened;
}

static OpenedKind kind_of(const struct vki_stat *status)
{
    UInt mode = status->st_mode, major = status->st_rdev >> 8 & 0xfff, minor = status->st_rdev & 0xff;
    if (VKI_S_ISCHR(mode) && major == MEMORY_DEVICES)
        return minor == DEVICE_RANDOM || minor == DEVICE_URANDOM ? OPENED_RANDOM : OPENED_FILE;
    return VKI_S_ISCHR(mode)    ? OPENED_DEVICE
           : VKI_S_ISFIFO(mode) ? OPENED_PIPE
           : VKI_S_ISSOCK(mode) ? OPENED_SOCKET
           : mode & VKI_S_IFMT  ? OPENED_FILE
                                : OPENED_OTHER;
}

Opened *descriptors_find(Int fd)
{
    static Opened closed = {.kind = OPENED_FILE};
    struct vki_stat status;
    if (known(fd))
        return known(fd);
    return LINUX_CALL(fstat, fd, (UWord)&status) ? &closed : add(fd, kind_of(&status));
}

void descriptors_add_duplicate(Int fd, Int original)
{
    assign(fd, descriptors_find(original));
}

Int descriptors_next_lasting_timer(Int fd)
{
    for (; (size_t)fd < by_fd.count; fd++)
        if (known(fd) && known(fd)->kind == OPENED_TIMER && !LINUX_CALL(fcntl, fd, VKI_F_GETFD))
            return fd;
    return -1;
}

void descriptors_set_member(Opened *epoll, Int fd, bool is_member)
{
    if (is_member)
        table_put(&epoll->members, fd, 0, descriptors_find(fd));
    else
        table_remove(&epoll->members, fd, 0);
}

/* The member at this place in an epoll's table, or NULL. One that has been closed has left the epoll. */
static Opened *member_at(const Opened *epoll, size_t place)
{
    const TableEntry *entry = &epoll->members.entries[place];
    return entry->value && entry->value == known(entry->first) ? entry->value : NULL;
}

static void take_over_timers(Opened *opened, int depth)
{
    if (opened->timer.is_left_to_parent)
        timers_take_over(&opened->timer);
    for (size_t i = 0; i < opened->members.capacity && depth < DEEPEST_EPOLL; i++)
        if (member_at(opened, i))
            take_over_timers(member_at(opened, i), depth + 1);
}

void descriptors_use(Int fd)
{
    if (!known(fd) || !timers_any_left_to_parent())
        return;
    take_over_timers(known(fd), 0);
    turns_plan();
}

static bool has_outside_member(const Opened *epoll, int depth)
{
    for (size_t i = 0; i < epoll->members.capacity && depth < DEEPEST_EPOLL; i++) {
        const Opened *member = member_at(epoll, i);
        if (member && (member->kind == OPENED_EPOLL ? has_outside_member(member, depth + 1)
                                                    : descriptors_is_outside(member)))
            return true;
    }
    return false;
}

bool descriptors_is_outside(const Opened *opened)
{
    switch (opened->kind) {
    case OPENED_FILE:
    case OPENED_RANDOM:
    case OPENED_TIMER:
        return false;
    case OPENED_SIGNALS:
        return !timers_any_signal();
    case OPENED_EPOLL:
        return has_outside_member(opened, 0);
    default:
        return !opened->is_own || opened->forks != family_forks();
    }
}

static void add_pair(const Call *call, Word result)
{
    bool is_pipe = call->number != __NR_socketpair;
    const Int *pair = (const Int *)call->arguments[is_pipe ? 0 : 3];
    for (int i = 0; i < 2 && !result; i++)
        descriptors_add_own(pair[i], is_pipe ? OPENED_PIPE : OPENED_SOCKET);
}

static void add_counter(const Call *call, Word result)
{
    (void)call;
    if (result >= 0)
        descriptors_add_own(result, OPENED_COUNTER);
}

static void add_signals(const Call *call, Word result)
{
    if (result >= 0 && (Int)call->arguments[0] < 0)
        descriptors_add_own(result, OPENED_SIGNALS);
}

static void add_epoll(const Call *call, Word result)
{
    (void)call;
    if (result >= 0)
        descriptors_add_own(result, OPENED_EPOLL);
}

static void add_duplicate(const Call *call, Word result)
{
    if (result >= 0)
        descriptors_add_duplicate(result, call->arguments[0]);
}

static void after_control(const Call *call, Word result)
{
    if (call->arguments[1] == VKI_F_DUPFD || call->arguments[1] == VKI_F_DUPFD_CLOEXEC)
        add_duplicate(call, result);
}

static Word before_close(Call *call)
{
    descriptors_forget(call->arguments[0]);
    return CALL_PASS;
}

static void after_close_range(const Call *call, Word result)
{
    if (result || call->arguments[2] & CLOSE_RANGE_ONLY_AT_EXEC)
        return;
    for (size_t fd = (UInt)call->arguments[0]; fd <= (UInt)call->arguments[1] && fd < by_fd.count; fd++)
        descriptors_forget(fd);
}

const CallRow descriptor_calls[] = {
    QUICK_CALL(pipe, NULL, add_pair),
    QUICK_CALL(pipe2, NULL, add_pair),
    QUICK_CALL(socketpair, NULL, add_pair),
    QUICK_CALL(eventfd, NULL, add_counter),
    QUICK_CALL(eventfd2, NULL, add_counter),
    QUICK_CALL(signalfd, NULL, add_signals),
    QUICK_CALL(signalfd4, NULL, add_signals),
    QUICK_CALL(epoll_create, NULL, add_epoll),
    QUICK_CALL(epoll_create1, NULL, add_epoll),
    QUICK_CALL(dup, NULL, add_duplicate),
    QUICK_CALL(dup2, NULL, add_duplicate),
    QUICK_CALL(dup3, NULL, add_duplicate),
    SLOW_CALL(fcntl, NULL, after_control),
    QUICK_CALL(close, before_close, NULL),
    QUICK_CALL(close_range, NULL, after_close_range),
    {0},
};
