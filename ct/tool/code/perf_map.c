/* /tmp/perf-PID.map, in which runtimes list their generated code for perf, one `START SIZE NAME` a line.
 *
 * The file is read as the program writes it, so that each name holds for just the time that its code was
 * there. What reached the file in some other way is read at the end. */
#include "tool/code/named_code.h"
#include "tool/run/features.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_vkiscnums.h"

#include "include/ctrace.h"

#define FOLDER "/tmp/"

enum { ROOM_FOR_NUMBERS = 48, CHUNK = 8192 };

static struct {
    char path[32];
    Word watched; /* the program's descriptor for it, or -1 */
    uint64_t inode, consumed;
    char line[ROOM_FOR_NUMBERS + CTRACE_MAX_TEXT + 1]; /* as much of the unfinished one as fits */
    size_t length;
    bool warned_of_owner, warned_of_line;
} map;

/* What the file holds by now was left by an earlier process with the same pid. */
static void start_process(void)
{
    VG_(memset)(&map, 0, sizeof map);
    VG_(sprintf)(map.path, FOLDER "perf-%d.map", VG_(getpid)());
    map.watched = -1;
    struct vg_stat status;
    if (!sr_isError(VG_(stat)(map.path, &status))) {
        map.inode = status.ino;
        map.consumed = status.size;
    }
}

/* Reads a hexadecimal number and the blanks after it. Gives 0 if there is none. */
static uint64_t read_number(char **text)
{
    char *end;
    uint64_t number = VG_(strtoull16)(*text, &end);
    if (!VG_(isspace)(*end))
        return 0;
    for (*text = end; VG_(isspace)(**text);)
        ++*text;
    return number;
}

static void end_line(void)
{
    while (map.length && VG_(isspace)(map.line[map.length - 1]))
        map.length--;
    map.line[map.length] = '\0';
    map.length = 0;

    char *rest = map.line;
    uint64_t start = read_number(&rest), size = read_number(&rest);
    bool has_name = start && start <= UINTPTR_MAX && size <= UINTPTR_MAX - start && *rest;
    if (has_name && size) {
        char name[CTRACE_MAX_TEXT + 1];
        core_copy_text(name, sizeof name, rest);
        named_code_add(start, start + size, name, true);
    } else if (!has_name && *map.line && !map.warned_of_line) {
        map.warned_of_line = true;
        core_warn("%s: skipping lines that are not START SIZE NAME, such as: %s", map.path, map.line);
    }
}

static void consume(int fd)
{
    static char chunk[CHUNK];
    for (;;) {
        SysRes result = VG_(pread)(fd, chunk, sizeof chunk, map.consumed);
        size_t count = sr_isError(result) ? 0 : sr_Res(result);
        map.consumed += count;
        for (size_t i = 0; i < count; i++) {
            if (chunk[i] == '\n')
                end_line();
            else if (map.length + 1 < sizeof map.line)
                map.line[map.length++] = chunk[i];
        }
        if (count < sizeof chunk)
            return;
    }
}

/* Anyone can make a file or a link in /tmp, so only the user's own file is believed. */
static void catch_up(void)
{
    int fd = VG_(fd_open)(map.path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0);
    if (fd < 0)
        return;
    struct vg_stat status;
    if (VG_(fstat)(fd, &status) == 0 && VKI_S_ISREG(status.mode)) {
        if (status.ino != map.inode || (uint64_t)status.size < map.consumed)
            map.consumed = map.length = 0;
        map.inode = status.ino;
        char target;
        bool is_link = VG_(readlink)(map.path, &target, sizeof target) >= 0;
        if (!is_link && status.uid == (UInt)VG_(geteuid)()) {
            consume(fd);
        } else if ((uint64_t)status.size > map.consumed && !map.warned_of_owner) {
            map.warned_of_owner = true;
            core_warn("ignoring %s, which %s", map.path, is_link ? "is a link" : "belongs to another user");
        }
    }
    VG_(close)(fd);
}

/* The call succeeded, so its path can be read. */
static void note_open(Word fd, Addr path, bool writes)
{
    const char *slash = VG_(strrchr)((const char *)path, '/'), *name = slash ? slash + 1 : (const char *)path;
    if (writes && VG_(strcmp)(name, map.path + sizeof FOLDER - 1) == 0) {
        map.watched = fd;
        catch_up();
    }
}

static void after_syscall(const Syscall *call)
{
    const UWord *arguments = call->arguments;
    SysRes result = call->result;
    if (sr_isError(result))
        return;
    bool on_map = (Int)arguments[0] == map.watched;
    switch (call->number) {
#ifdef __NR_open
    case __NR_open:
        note_open(sr_Res(result), arguments[0], arguments[1] & VKI_O_ACCMODE);
        break;
    case __NR_creat:
        note_open(sr_Res(result), arguments[0], true);
        break;
#endif
    case __NR_openat:
        note_open(sr_Res(result), arguments[1], arguments[2] & VKI_O_ACCMODE);
        break;
    case __NR_close:
        if (on_map)
            map.watched = -1;
        /* fall through */
    case __NR_write:
    case __NR_writev:
    case __NR_pwrite64:
    case __NR_ftruncate:
        if (on_map)
            catch_up();
        break;
    default:
        break;
    }
}

static void finish(void)
{
    catch_up();
    end_line();
}

static void after_fork_in_child(ThreadId tid)
{
    (void)tid;
    start_process();
}

const Feature perf_map_feature = {
    .start = start_process,
    .finish = finish,
    .after_syscall = after_syscall,
    .after_fork_in_child = after_fork_in_child,
};
