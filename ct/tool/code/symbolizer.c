#include "tool/code/symbolizer.h"

#include "tool/code/symbolizer_process.h"
#include "tool/run/options.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_vkiscnums.h"

#include "model/memory.h"

enum { NO_SOCKET = -1, DO_NOT_WAIT = 0x40, LONGEST_MESSAGE = INT32_MAX };

typedef ARRAY(char) Bytes;

static struct {
    Int socket;
    Int child_socket; /* for the child of the fork that is under way */
    Int keeper;
    const char *fault; /* why there is no socket, until that has been said */
    Bytes request, answer;
} connection = {.socket = NO_SOCKET, .child_socket = NO_SOCKET};

static void close_socket(Int *socket)
{
    if (*socket != NO_SOCKET)
        VG_(close)(*socket);
    *socket = NO_SOCKET;
}

static bool give_up(const char *fault)
{
    close_socket(&connection.socket);
    connection.fault = fault;
    return false;
}

/* Moves a descriptor among the core's own, which the program can neither use nor close. */
static Int reserve(Int descriptor)
{
    SysRes moved = core_syscall(__NR_fcntl, descriptor, VKI_F_DUPFD_CLOEXEC, VG_(fd_hard_limit), 0);
    VG_(close)(descriptor);
    return sr_isError(moved) ? NO_SOCKET : (Int)sr_Res(moved);
}

/* Returns the tool's end, and sets `other` to the symbolizer's. Both are NO_SOCKET on failure. */
static Int make_sockets(Int *other)
{
    Int ends[2];
    *other = NO_SOCKET;
    if (sr_isError(core_syscall(__NR_socketpair, VKI_AF_UNIX, VKI_SOCK_STREAM, 0, (UWord)ends)))
        return NO_SOCKET;
    Int own = reserve(ends[0]);
    *other = ends[1];
    if (own == NO_SOCKET)
        close_socket(other);
    return own;
}

static bool wait_for(Short event)
{
    struct vki_pollfd entry = {connection.socket, event, 0};
    SysRes ready;
    do
        ready = VG_(poll)(&entry, 1, (Int)options.symbolizer_timeout * 1000);
    while (sr_Err(ready) == VKI_EINTR);
    return sr_isError(ready) || sr_Res(ready) ||
           give_up(core_format("has not answered in %llu s (see --symbolizer-timeout)",
                               (ULong)options.symbolizer_timeout));
}

static bool send_request(Int descriptor)
{
    enum { POLL_OUT = 4 };
    struct {
        struct vki_cmsghdr header;
        Int descriptor;
    } control = {{sizeof control.header + sizeof descriptor, VKI_SOL_SOCKET, VKI_SCM_RIGHTS}, descriptor};
    struct vki_iovec rest = {connection.request.items, connection.request.count};
    struct vki_msghdr message = {.msg_iov = &rest, .msg_iovlen = 1, .msg_control = &control};
    message.msg_controllen = descriptor >= 0 ? sizeof control : 0;
    ((struct message_header *)rest.iov_base)->size = rest.iov_len - sizeof(struct message_header);
    while (connection.socket != NO_SOCKET && rest.iov_len) {
        SysRes sent =
            core_syscall(__NR_sendmsg, connection.socket, (UWord)&message, VKI_MSG_NOSIGNAL | DO_NOT_WAIT, 0);
        if (!sr_isError(sent)) {
            rest = (struct vki_iovec){(char *)rest.iov_base + sr_Res(sent), rest.iov_len - sr_Res(sent)};
            message.msg_controllen = 0;
        } else if (sr_Err(sent) == VKI_EAGAIN) {
            wait_for(POLL_OUT);
        } else {
            give_up("has ended");
        }
    }
    return connection.socket != NO_SOCKET;
}

static bool receive(void *buffer, size_t size)
{
    for (size_t done = 0; done < size;) {
        if (!wait_for(VKI_POLLIN))
            return false;
        Int count = VG_(read)(connection.socket, (char *)buffer + done, size - done);
        if (count <= 0)
            return give_up("has ended");
        done += count;
    }
    return true;
}

/* Adds room at the end, and returns it. */
static char *extend(Bytes *bytes, size_t size)
{
    if (bytes->capacity - bytes->count < size) {
        bytes->capacity = 2 * bytes->count + size;
        bytes->items = host_resize(bytes->items, bytes->capacity);
    }
    bytes->count += size;
    return bytes->items + bytes->count - size;
}

/* Shows the notices that come before the answer. */
static bool receive_answer(void)
{
    for (struct message_header header; receive(&header, sizeof header);) {
        if (header.size >= LONGEST_MESSAGE ||
            (header.kind != MESSAGE_NOTICE && header.kind != MESSAGE_ANSWER))
            return give_up("is from another build");
        connection.answer.count = 0;
        char *fields = extend(&connection.answer, header.size);
        if (!receive(fields, header.size))
            return false;
        if (header.kind == MESSAGE_ANSWER)
            return true;
        core_warn("%s", fields_text(&(struct fields){fields, fields + header.size}));
    }
    return false;
}

static void begin(enum message_kind kind)
{
    connection.request.count = 0;
    *(struct message_header *)extend(&connection.request, sizeof(struct message_header)) =
        (struct message_header){.kind = kind};
}

void symbolizer_begin(enum message_kind kind, uint32_t object)
{
    begin(kind);
    symbolizer_number(object);
}

void symbolizer_number(uint64_t number)
{
    __builtin_memcpy(extend(&connection.request, sizeof number), &number, sizeof number);
}

void symbolizer_text(const char *text)
{
    size_t size = VG_(strlen)(text) + 1;
    VG_(memcpy)(extend(&connection.request, size), text, size);
}

static struct fields exchange(void)
{
    if (!send_request(-1) || !receive_answer())
        return (struct fields){0};
    return (struct fields){connection.answer.items, connection.answer.items + connection.answer.count};
}

struct fields symbolizer_ask(void)
{
    struct fields answer = exchange();
    if (connection.fault)
        core_warn(
            "ctrace-symbolizer %s, so source lines, and names from debug files, are missing from here on",
            connection.fault);
    connection.fault = NULL;
    return answer;
}

void symbolizer_add_object(uint32_t object, const char *path, const char *build_id, Int descriptor)
{
    symbolizer_begin(MESSAGE_OBJECT, object);
    symbolizer_text(path);
    symbolizer_text(build_id);
    send_request(descriptor);
}

/* The parent makes the child's socket, since the two must never write to one. */
static void before_fork(ThreadId tid)
{
    (void)tid;
    close_socket(&connection.child_socket); /* left by a fork that failed */
    Int other = NO_SOCKET;
    if (connection.socket != NO_SOCKET)
        connection.child_socket = make_sockets(&other);
    begin(MESSAGE_FORK);
    if (other != NO_SOCKET)
        send_request(other);
    close_socket(&other);
}

static void after_fork_in_parent(ThreadId tid)
{
    (void)tid;
    close_socket(&connection.child_socket);
}

static void after_fork_in_child(ThreadId tid)
{
    (void)tid;
    if (connection.socket != NO_SOCKET)
        give_up(connection.child_socket == NO_SOCKET ? "cannot be reached from this child" : NULL);
    connection.socket = connection.child_socket;
    connection.child_socket = NO_SOCKET;
    connection.keeper = 0;
}

void symbolizer_start(void)
{
    VG_(atfork)(before_fork, after_fork_in_parent, after_fork_in_child);
    if (options.symbolizer_socket) {
        connection.socket = reserve((Int)options.symbolizer_socket);
        connection.keeper = (Int)options.symbolizer_keeper;
    }
    if (connection.socket != NO_SOCKET)
        return;
    Int other;
    const char *fault = "cannot be given a socket";
    connection.socket = make_sockets(&other);
    connection.keeper = other == NO_SOCKET ? 0 : symbolizer_process_start(other, &fault);
    close_socket(&other);
    if (!connection.keeper)
        give_up(fault);
}

void symbolizer_before_exec(bool is_traced)
{
    bool is_kept = is_traced && connection.socket != NO_SOCKET;
    if (connection.socket != NO_SOCKET)
        core_syscall(__NR_fcntl, connection.socket, VKI_F_SETFD, is_kept ? 0 : VKI_FD_CLOEXEC, 0);
    options_hand_on("--ctrace-symbolizer-socket", "%d", is_kept ? connection.socket : 0);
    options_hand_on("--ctrace-symbolizer-keeper", "%d", connection.keeper);
}

void symbolizer_finish(void)
{
    if (!connection.keeper)
        return;
    begin(MESSAGE_FINISH);
    struct fields answer = exchange();
    if (connection.socket != NO_SOCKET && !fields_number(&answer))
        return;
    if (connection.socket != NO_SOCKET)
        wait_for(VKI_POLLIN);
    symbolizer_process_end(connection.keeper);
}
