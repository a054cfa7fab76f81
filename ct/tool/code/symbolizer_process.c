#include "tool/code/symbolizer_process.h"

#include "tool/run/options.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_vkiscnums.h"

#include "model/memory.h"

#define PROGRAM "ctrace-symbolizer"

enum { EXECUTE_ACCESS = 1, WAIT_FOR_ANY_KIND = 0x40000000, MILLISECONDS_BETWEEN_LOOKS = 500 };

static bool is_program(const char *path)
{
    return !sr_isError(core_syscall(__NR_faccessat, VKI_AT_FDCWD, (UWord)path, EXECUTE_ACCESS, 0));
}

/* It is beside the tool's own file, however many links have led to that. A tool from a cross build, which
 * runs under an emulator, finds the native symbolizer in Valgrind's folder instead. */
static char *find_program(void)
{
    char tool[VKI_PATH_MAX] = "";
    VG_(readlink)("/proc/self/exe", tool, sizeof tool - 1);
    char *beside = core_format("%s/" PROGRAM, VG_(dirname)(tool)),
         *other = core_format("%s/" PROGRAM, VG_(libdir));
    bool is_other = !is_program(beside) && is_program(other);
    host_release(is_other ? beside : other);
    return is_other ? other : beside;
}

static _Noreturn void leave(void)
{
    for (;;)
        core_syscall(__NR_exit_group, 0, 0, 0, 0);
}

/* Makes the socket the standard input, and closes everything else. */
static void keep_only(Int socket)
{
    if (socket != 0)
        core_syscall(__NR_dup3, socket, 0, 0, 0);
    Int folder = VG_(fd_open)("/proc/self/fd", VKI_O_RDONLY, 0);
    ULong buffer[512];
    for (Int size; (size = VG_(getdents64)(folder, (struct vki_dirent64 *)buffer, sizeof buffer)) > 0;) {
        for (Int at = 0; at < size;) {
            const struct vki_dirent64 *entry = (const void *)((const char *)buffer + at);
            Int descriptor = VG_(strtoll10)(entry->d_name, NULL);
            if (descriptor > 0 && descriptor != folder)
                VG_(close)(descriptor);
            at += entry->d_reclen;
        }
    }
    VG_(close)(folder);
}

/* What the loader is told to preload or to trace is meant for the program. */
static _Noreturn void become_symbolizer(const char *path)
{
    ARRAY(const char *) environment = {0};
    for (HChar **entry = VG_(client_envp); *entry; entry++)
        if (!VG_STREQN(3, *entry, "LD_") || VG_STREQN(16, *entry, "LD_LIBRARY_PATH="))
            array_push(&environment, *entry);
    array_push(&environment, NULL);
    const char *arguments[] = {path, options.debuginfod ? "yes" : "no", VG_(clo_extra_debuginfo_path), NULL};
    core_syscall(__NR_execve, (UWord)path, (UWord)arguments, (UWord)environment.items, 0);
    leave();
}

static SysRes fork_with_signal(Int exit_signal)
{
    return core_syscall(__NR_clone, exit_signal, 0, 0, 0);
}

static void reap(Int child)
{
    while (sr_Err(core_syscall(__NR_wait4, child, 0, WAIT_FOR_ANY_KIND, 0)) == VKI_EINTR)
        ;
}

/* The keeper does not end with the symbolizer, because its end would raise SIGCHLD after all if the program's
 * process had called exec. */
static _Noreturn void become_keeper(const char *path, Int socket, Int parent, bool stays)
{
    core_syscall(__NR_setsid, 0, 0, 0, 0);
    keep_only(socket);
    SysRes symbolizer = fork_with_signal(VKI_SIGCHLD);
    if (!sr_isError(symbolizer) && !sr_Res(symbolizer))
        become_symbolizer(path);
    if (!stays)
        leave();
    if (!sr_isError(symbolizer))
        reap(sr_Res(symbolizer));
    VG_(close)(0);
    while (VG_(getppid)() == parent)
        VG_(poll)(NULL, 0, MILLISECONDS_BETWEEN_LOOKS);
    leave();
}

Int symbolizer_process_start(Int socket, const char **fault)
{
    char *path = find_program();
    if (!is_program(path)) {
        *fault = core_format("is missing (it should be %s)", path);
        return 0;
    }
    Int parent = VG_(getpid)();
    SysRes keeper = fork_with_signal(0);
    /* QEMU allows no child without an exit signal. There the keeper leaves at once. */
    bool stays = sr_Err(keeper) != VKI_EINVAL;
    if (!stays)
        keeper = fork_with_signal(VKI_SIGCHLD);
    if (!sr_isError(keeper) && !sr_Res(keeper))
        become_keeper(path, socket, parent, stays);
    host_release(path);
    if (sr_isError(keeper)) {
        *fault = core_format("cannot be started (%s)", VG_(strerror)(sr_Err(keeper)));
        return 0;
    }
    if (!stays)
        reap(sr_Res(keeper));
    return sr_Res(keeper);
}

void symbolizer_process_end(Int keeper)
{
    SysRes ended = core_syscall(__NR_wait4, keeper, 0, VKI_WNOHANG | WAIT_FOR_ANY_KIND, 0);
    if (sr_isError(ended) || sr_Res(ended))
        return;
    core_syscall(__NR_kill, -keeper, VKI_SIGKILL, 0, 0);
    /* It may not have its own group yet. A program that has dropped its privileges can kill neither. */
    if (!sr_isError(core_syscall(__NR_kill, keeper, VKI_SIGKILL, 0, 0)))
        reap(keeper);
}
