/* What this folder needs of Linux on amd64 beyond Valgrind's headers, and short forms for system calls that
 * the tool makes itself. Results are the kernel's: a negative one is an error number. */
#ifndef REPEAT_LINUX_H
#define REPEAT_LINUX_H

#include "tool/valgrind/core.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_vkiscnums.h"

enum { LINUX_SYSCALLS = 512 }; /* every number is lower */
enum { LINUX_EDEADLK = 35, LINUX_ETIMEDOUT = 110 };
enum { LINUX_POLLPRI = 2, LINUX_POLLOUT = 4, LINUX_POLLHUP = 16 };
enum { LINUX_O_CLOEXEC = 02000000, LINUX_MFD_CLOEXEC = 1 };
enum { LINUX_TIMER_ABSTIME = 1 };
enum { LINUX_SI_TIMER = -2, LINUX_SIGEV_SIGNAL = 0, LINUX_SIGEV_NONE = 1, LINUX_SIGEV_THREAD_ID = 4 };
enum { LINUX_WEXITED = 4, LINUX_WNOWAIT = 0x1000000, LINUX_P_ALL = 0, LINUX_P_PID = 1, LINUX_P_PGID = 2 };

static inline Word linux_result(SysRes result)
{
    return sr_isError(result) ? -(Word)sr_Err(result) : (Word)sr_Res(result);
}

static inline Word linux_call_with(UWord number, const UWord arguments[6])
{
    return linux_result(VG_(do_syscall)(number, arguments[0], arguments[1], arguments[2], arguments[3],
                                        arguments[4], arguments[5], 0, 0));
}

/* Arguments that are left out are zero. */
#define LINUX_CALL(name, ...) linux_call_with(__NR_##name, (const UWord[6]){__VA_ARGS__})

/* A descriptor that the tool has opened for the program must not be among those that the core reserves. */
static inline Word linux_for_program(Word fd)
{
    if (fd < VG_(fd_soft_limit))
        return fd;
    VG_(close)(fd);
    return -VKI_EMFILE;
}

/* These copy from and to the program's memory, and say whether they could. */
static inline bool linux_copy_in(void *to, Addr from, SizeT size)
{
    return core_is_readable(from, size) && VG_(memcpy)(to, (const void *)from, size);
}

static inline bool linux_copy_out(Addr to, const void *from, SizeT size)
{
    return core_is_writable(to, size) && VG_(memcpy)((void *)to, from, size);
}

/* Reads the start of a file as a text. It is empty if the file cannot be read. */
static inline void linux_read_file(const char *path, char *text, SizeT capacity)
{
    Word fd = LINUX_CALL(open, (UWord)path, VKI_O_RDONLY);
    Word size = fd < 0 ? 0 : LINUX_CALL(read, fd, (UWord)text, capacity - 1);
    text[size < 0 ? 0 : size] = '\0';
    if (fd >= 0)
        VG_(close)(fd);
}

#endif
