/* ctrace-symbolizer reads debug information for the tool, which has no C library and so cannot use libdw.
 *
 * The tool starts it before the program, with a socket as its standard input. It serves that process and all
 * that descend from it, each over a socket of its own, so that a file is read once for them all. It ends when
 * the last socket is closed.
 *
 * Usage: ctrace-symbolizer yes|no [FOLDER...]
 * The first argument says whether it may download from debuginfod. The folders may hold debug files. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "symbolizer/answers.h"

static answerer *const answerers[MESSAGE_NOTICE] = {
    [MESSAGE_SYMBOLS] = answer_symbols,     [MESSAGE_NAMES] = answer_names,
    [MESSAGE_LINES] = answer_lines,         [MESSAGE_SCOPES] = answer_scopes,
    [MESSAGE_SIGNATURE] = answer_signature,
};

struct server {
    GArray *sockets;    /* of struct pollfd, one for each process */
    GPtrArray *objects; /* for each socket, an array of binaries by the number that the process gave them */
    int asking;         /* the socket whose request is being answered */
    struct debug_search search;
};

static bool send_all(int socket, const char *bytes, size_t size)
{
    for (ssize_t sent; size; bytes += sent, size -= sent)
        if ((sent = write(socket, bytes, size)) < 0)
            return false;
    return true;
}

static bool send_message(int socket, enum message_kind kind, const char *fields, size_t size)
{
    struct message_header header = {kind, size};
    return size <= INT32_MAX && send_all(socket, (const char *)&header, sizeof header) &&
           send_all(socket, fields, size);
}

/* False if the process has gone. */
static bool send_notice(void *server, const char *text)
{
    return send_message(((struct server *)server)->asking, MESSAGE_NOTICE, text, strlen(text) + 1);
}

static void send_warning(void *server, const char *text)
{
    send_notice(server, text);
}

/* Sets `descriptor` if one comes with the bytes. */
static bool receive_all(int socket, char *bytes, size_t size, int *descriptor)
{
    for (ssize_t received; size; bytes += received, size -= received) {
        union {
            struct cmsghdr header;
            char bytes[CMSG_SPACE(sizeof(int))];
        } control;
        struct msghdr message = {.msg_iov = &(struct iovec){bytes, size},
                                 .msg_iovlen = 1,
                                 .msg_control = &control,
                                 .msg_controllen = sizeof control};
        if ((received = recvmsg(socket, &message, 0)) <= 0)
            return false;
        if (CMSG_FIRSTHDR(&message))
            memcpy(descriptor, CMSG_DATA(&control.header), sizeof *descriptor);
    }
    return true;
}

static void add_process(struct server *server, int socket, GPtrArray *objects)
{
    struct pollfd entry = {socket, POLLIN, 0};
    g_array_append_val(server->sockets, entry);
    g_ptr_array_add(server->objects, objects);
}

static void add_object(struct server *server, GPtrArray *objects, struct fields *request, int descriptor)
{
    guint number = fields_number(request);
    const char *path = fields_text(request), *build_id = fields_text(request);
    if (number >= objects->len)
        g_ptr_array_set_size(objects, (int)number + 1);
    objects->pdata[number] = binary_intern(path, build_id, descriptor, &server->search);
    close(descriptor);
}

/* Deals with one request, and returns whether the process may send more. */
static bool serve(struct server *server, int socket, GPtrArray *objects)
{
    struct message_header header;
    int descriptor = -1;
    if (!receive_all(socket, (char *)&header, sizeof header, &descriptor) || header.kind >= MESSAGE_NOTICE)
        return false;
    g_autofree char *bytes = g_malloc((size_t)header.size + 1);
    if (!receive_all(socket, bytes, header.size, &descriptor))
        return false;
    struct fields request = {bytes, bytes + header.size};
    g_autoptr(GString) answer = g_string_new(NULL);
    server->asking = socket;
    if (header.kind == MESSAGE_OBJECT) {
        add_object(server, objects, &request, descriptor);
        return true;
    }
    if (header.kind == MESSAGE_FORK) {
        if (descriptor >= 0)
            add_process(server, descriptor, g_ptr_array_copy(objects, NULL, NULL));
        return true;
    }
    if (header.kind == MESSAGE_FINISH) {
        answer_number(answer, server->sockets->len == 1);
    } else {
        uint64_t number = fields_number(&request);
        struct binary *binary = number < objects->len ? objects->pdata[number] : NULL;
        if (binary && binary_is_intact(binary))
            answerers[header.kind](binary, &request, answer);
    }
    return send_message(socket, MESSAGE_ANSWER, answer->str, answer->len) && header.kind != MESSAGE_FINISH;
}

static void serve_all(struct server *server)
{
    while (server->sockets->len) {
        if (poll((struct pollfd *)server->sockets->data, server->sockets->len, -1) < 0 && errno != EINTR)
            return;
        for (guint index = server->sockets->len; index-- > 0;) {
            struct pollfd entry = g_array_index(server->sockets, struct pollfd, index);
            if (!entry.revents || serve(server, entry.fd, server->objects->pdata[index]))
                continue;
            close(entry.fd);
            g_array_remove_index_fast(server->sockets, index);
            g_ptr_array_remove_index_fast(server->objects, index);
        }
    }
}

int main(int count, char **arguments)
{
    struct stat status;
    if (count < 2 || fstat(STDIN_FILENO, &status) != 0 || !S_ISSOCK(status.st_mode)) {
        fputs("ctrace-symbolizer is started by ctrace, and is of no use by itself\n", stderr);
        return 2;
    }
    /* It starts without these two, and no library's message may end up in a file that takes their place. */
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        dup2(open("/dev/null", O_WRONLY), descriptor);
    signal(SIGPIPE, SIG_IGN);
    /* It keeps a few descriptors for each object, and one for each process. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});

    struct server server = {.sockets = g_array_new(false, false, sizeof(struct pollfd)),
                            .objects = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                            .search = {.folders = arguments + 2,
                                       .may_download = strcmp(arguments[1], "yes") == 0,
                                       .warn = send_warning,
                                       .show_progress = send_notice,
                                       .data = &server}};
    add_process(&server, STDIN_FILENO, g_ptr_array_new());
    serve_all(&server);
    return 0;
}
