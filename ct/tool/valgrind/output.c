#include "tool/valgrind/output.h"

#include "common/format.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_vkiscnums.h"

#include <asm-generic/errno.h>

enum { MOST_LINKS = 40, MOST_TEMPORARY_NAMES = 1000, NEW_FILE_MODE = 0666, WRITE_ACCESS = 2 };

/* The core knows only the first few error numbers. */
static const char *describe(UWord error)
{
    switch (error) {
    case EDQUOT:
        return "Disk quota exceeded";
    case ENAMETOOLONG:
        return "File name too long";
    case ELOOP:
        return "Too many levels of symbolic links";
    default:
        return VG_(strerror)(error);
    }
}

static size_t folder_length(const char *path)
{
    const char *slash = VG_(strrchr)(path, '/');
    return slash ? slash + 1 - path : 0;
}

static char *beside(const char *path, const char *name)
{
    char *folder = core_format("%s", path);
    folder[*name == '/' ? 0 : folder_length(path)] = '\0';
    char *result = core_format("%s%s", folder, name);
    host_release(folder);
    return result;
}

/* The regular file, present or not, that the name leads to; NULL if it is to be written in place. A name such
 * as /dev/stdout stands for an open descriptor, whatever that is connected to. */
static char *regular_target(const char *name)
{
    struct vg_stat status;
    if (!sr_isError(VG_(stat)(name, &status)) && !VKI_S_ISREG(status.mode))
        return NULL;
    char *path = core_format("%s", name);
    for (int links = 0; links < MOST_LINKS; links++) {
        static char next[VKI_PATH_MAX];
        SSizeT length = VG_(readlink)(path, next, sizeof next - 1);
        if (length <= 0)
            return path;
        if (VG_STREQN(6, path, "/proc/") || VG_STREQN(8, path, "/dev/fd/"))
            break;
        next[length] = '\0';
        char *followed = beside(path, next);
        host_release(path);
        path = followed;
    }
    host_release(path);
    return NULL;
}

bool output_is_special(const char *name)
{
    char *target = regular_target(name);
    host_release(target);
    return !target;
}

static void open_file(Output *out, const char *path, int flags)
{
    SysRes result = VG_(open)(path, VKI_O_WRONLY | VKI_O_LARGEFILE | flags, NEW_FILE_MODE);
    out->error = sr_isError(result) ? sr_Err(result) : 0;
    out->fd = out->error ? -1 : (int)sr_Res(result);
}

/* O_EXCL never follows a link. The name starts with a dot, so that nothing takes the file for a profile. */
static void open_temporary(Output *out)
{
    for (int attempt = 0; attempt < MOST_TEMPORARY_NAMES; attempt++) {
        char name[64];
        VG_(sprintf)(name, ".ctrace-%d-%d.tmp", VG_(getpid)(), attempt);
        host_release(out->temporary);
        out->temporary = beside(out->target, name);
        open_file(out, out->temporary, VKI_O_CREAT | VKI_O_EXCL);
        if (out->error != EEXIST)
            return;
    }
}

/* A folder that takes no new file can still hold one that may be written, as one mounted into a container. */
static bool can_only_overwrite(const Output *out)
{
    return (out->error == EACCES || out->error == EROFS) &&
           !sr_isError(core_syscall(__NR_faccessat, VKI_AT_FDCWD, (UWord)out->target, WRITE_ACCESS, 0));
}

/* `overwrite` is O_TRUNC, unless the file is opened only to see that it can be. */
static Output *open_output(const char *name, bool append, int overwrite)
{
    static Output only;
    Output *out = &only;
    out->next = out->buffer;
    out->name = name;
    out->temporary = NULL;
    out->kept = -1;
    out->target = regular_target(name);
    if (out->target && !append) {
        open_temporary(out);
        if (can_only_overwrite(out)) {
            host_release(out->temporary);
            out->temporary = NULL;
            open_file(out, out->target, overwrite);
        }
    } else {
        open_file(out, name, VKI_O_APPEND | (out->target ? VKI_O_CREAT : 0));
        if (out->target && !out->error)
            out->kept = VG_(lseek)(out->fd, 0, VKI_SEEK_END);
    }
    return out;
}

Output *output_open(const char *name, bool append)
{
    return open_output(name, append, VKI_O_TRUNC);
}

/* A failed write raises a signal that would otherwise reach the program. */
static void swallow_signal(int signal)
{
    uint64_t set = 1ULL << (signal - 1);
    struct vki_timespec no_wait = {0};
    core_syscall(__NR_rt_sigtimedwait, (UWord)&set, 0, (UWord)&no_wait, sizeof set);
}

void output_flush(Output *out)
{
    for (const char *from = out->buffer; from < out->next && !out->error;) {
        Int written = VG_(write)(out->fd, from, out->next - from);
        if (written >= 0)
            from += written;
        else if (written != -EINTR)
            out->error = -written;
        if (written == -EPIPE || written == -EFBIG)
            swallow_signal(written == -EPIPE ? VKI_SIGPIPE : VKI_SIGXFSZ);
    }
    out->next = out->buffer;
}

static void note_result(Output *out, SysRes result)
{
    if (!out->error && sr_isError(result))
        out->error = sr_Err(result);
}

/* A file that is a mount point cannot be replaced, only written. */
static void copy_to_target(Output *out)
{
    SysRes source = VG_(open)(out->temporary, VKI_O_RDONLY | VKI_O_LARGEFILE, 0);
    if (sr_isError(source)) {
        out->error = sr_Err(source);
        return;
    }
    open_file(out, out->target, VKI_O_TRUNC);
    for (Int length; !out->error && (length = VG_(read)((Int)sr_Res(source), out->buffer, OUTPUT_BUFFER));) {
        if (length < 0)
            out->error = -length;
        out->next = out->buffer + (length < 0 ? 0 : length);
        output_flush(out);
    }
    if (out->fd >= 0)
        note_result(out, core_syscall(__NR_close, out->fd, 0, 0, 0));
    VG_(close)((Int)sr_Res(source));
}

static void finish(Output *out, bool keep)
{
    if (out->fd >= 0) {
        if (out->error && out->kept >= 0)
            core_syscall(__NR_ftruncate, out->fd, out->kept, 0, 0);
        note_result(out, core_syscall(__NR_close, out->fd, 0, 0, 0));
        if (out->temporary && keep && !out->error)
            note_result(out, core_syscall(__NR_renameat, VKI_AT_FDCWD, (UWord)out->temporary, VKI_AT_FDCWD,
                                          (UWord)out->target));
        bool is_left = out->temporary && (out->error || !keep);
        if (is_left && out->error == EBUSY)
            copy_to_target(out);
        if (is_left)
            VG_(unlink)(out->temporary);
    }
    host_release(out->temporary);
    host_release(out->target);
}

bool output_close(Output *out)
{
    output_flush(out);
    finish(out, true);
    if (out->error)
        core_warn("cannot write %s: %s", out->name, describe(out->error));
    return !out->error;
}

const char *output_check(const char *name)
{
    struct vg_stat status;
    SysRes found = VG_(stat)(name, &status);
    if (sr_isError(found) ? sr_Err(found) != ENOENT : VKI_S_ISDIR(status.mode))
        return describe(sr_isError(found) ? sr_Err(found) : EISDIR);
    if (output_is_special(name)) { /* opening a pipe would wait for its reader, and closing it would end it */
        SysRes access = core_syscall(__NR_faccessat, VKI_AT_FDCWD, (UWord)name, WRITE_ACCESS, 0);
        return sr_isError(access) ? describe(sr_Err(access)) : NULL;
    }
    Output *out = open_output(name, false, 0);
    finish(out, false);
    return out->error ? describe(out->error) : NULL;
}

void output_string(Output *out, const char *string)
{
    while (*string)
        output_char(out, *string++);
}

static void put(HChar character, void *out)
{
    output_char(out, character);
}

void output_format(Output *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    VG_(vcbprintf)(put, out, format, arguments);
    va_end(arguments);
}

static inline void put_digits(Output *out, char before, uint64_t number, unsigned base)
{
    char digits[OUTPUT_LONGEST_NUMBER], *next = out->next;
    int count = 0;
    do
        digits[count++] = "0123456789abcdef"[number % base];
    while (number /= base);
    if (before)
        *next++ = before;
    while (count > 1)
        *next++ = digits[--count];
    out->next = next;
    output_char(out, digits[0]);
}

void output_number(Output *out, char before, uint64_t number)
{
    put_digits(out, before, number, 10);
}

void output_hex(Output *out, char before, uint64_t number)
{
    put_digits(out, before, number, 16);
}

void output_costs(Output *out, const uint64_t *costs, size_t count)
{
    while (count > 1 && !costs[count - 1])
        count--;
    for (size_t i = 0; i < count; i++)
        output_number(out, ' ', costs[i]);
}

static void put_escaped(Output *out, char character, bool escape)
{
    if (escape)
        output_format(out, "\\x%02x", (UInt)(UChar)character);
    else
        output_char(out, character);
}

void output_name(Output *out, const char *name)
{
    for (; *name; name++)
        put_escaped(out, *name, format_escapes_in_name(*name));
}

void output_field(Output *out, const char *text, bool is_last)
{
    output_char(out, ' ');
    if (!*text)
        output_char(out, '-');
    for (const char *at = text; *at; at++)
        put_escaped(out, *at, format_escapes_in_field(text, at, is_last));
}
