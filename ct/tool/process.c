#include "tool/process.h"

#include "tool/code/code_map.h"
#include "tool/code/core_reader.h"
#include "tool/code/named_code.h"
#include "tool/code/symbolizer.h"
#include "tool/dump/dump.h"
#include "tool/follow/threads.h"
#include "tool/run/features.h"
#include "tool/run/options.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_options.h"
#include "pub_tool_tooliface.h"
#include "pub_tool_vkiscnums.h"

enum { EXECUTE_ACCESS = 1 };

#ifdef VGA_x86
enum { MMAP = __NR_mmap2 };
#else
enum { MMAP = __NR_mmap };
#endif

static bool exec_is_traced;

static void forget_code(Addr start, SizeT size)
{
    if (size)
        named_code_remove(start, start + size);
    if (size && code_map_forget(start, start + size))
        FEATURES_CALL(code_forgotten, start, start + size);
}

static void replace_code(Addr start, SizeT size, Bool readable, Bool writable, Bool executable,
                         ULong debug_info)
{
    (void)readable, (void)writable, (void)executable, (void)debug_info;
    forget_code(start, size);
}

static void move_over_code(Addr from, Addr to, SizeT size)
{
    (void)from; /* the core reports that as unmapped */
    forget_code(to, size);
}

/* An object is read as soon as its code is mapped, since its file may be gone by the time that it runs. */
static void note_first_mapping(Addr start, SizeT size, Bool readable, Bool writable, Bool executable,
                               ULong debug_info)
{
    (void)size, (void)readable, (void)writable, (void)debug_info;
    if (executable)
        core_reader_note_mapping(objects_mapping(start), UINTPTR_MAX);
}

static void note_mmap(const UWord *arguments, Address start)
{
    if (arguments[2] & VKI_PROT_EXEC && !(arguments[3] & VKI_MAP_ANONYMOUS))
        core_reader_note_mapping(objects_new_mapping(start, (Int)arguments[4]), start + 1);
}

static void continue_parent(ThreadId tid)
{
    (void)tid;
    FEATURES_CALL(after_fork_in_parent);
}

static void start_child(ThreadId tid)
{
    Thread *previous = threads_begin_change();
    threads_keep_only(tid);
    dump_start_child();
    FEATURES_CALL(after_fork_in_child, tid);
    threads_end_change(previous);
}

void process_init(void)
{
    VG_(track_new_mem_startup)(note_first_mapping);
    VG_(track_die_mem_munmap)(forget_code);
    VG_(track_new_mem_mmap)(replace_code);
    VG_(track_copy_mem_remap)(move_over_code);
    VG_(atfork)(NULL, continue_parent, start_child);
}

/* A new program would take a relative name from its own folder, as it still does for a harness of
 * Callgrind's. A name that starts with a variable may be absolute. */
static void hand_on_folder(void)
{
    const char *name = options.out_file, *folder = VG_(get_startup_wd)();
    if (options.as_callgrind || !folder || *name == '/' || VG_STREQN(2, name, "%q"))
        return;
    char *escaped = host_allocate(2 * VG_(strlen)(folder) + 1);
    for (char *end = escaped; *folder; *end++ = *folder++)
        if (*folder == '%')
            *end++ = '%';
    options_hand_on("--ctrace-out-file", "%s/%s", escaped, name);
    host_release(escaped);
}

static bool is_argument_list(Addr list)
{
    for (; core_is_readable(list, sizeof list); list += sizeof list) {
        if (!*(const Addr *)list)
            return true;
        if (!core_is_text(*(const Addr *)list, INT32_MAX))
            return false;
    }
    return false;
}

static void before_exec(UWord folder, Addr path_address, Addr arguments)
{
    const char *path = (const char *)path_address;
    /* A search along PATH tries many files that are not there. */
    if (!core_is_text(path_address, VKI_PATH_MAX) ||
        (*path && sr_isError(core_syscall(__NR_faccessat, folder, path_address, 0, 0))))
        return;
    bool has_arguments = is_argument_list(arguments) && *(const Addr *)arguments;
    bool traced = VG_(should_we_trace_this_child)(path, has_arguments ? (const HChar **)arguments : NULL);
    exec_is_traced = traced;
    FEATURES_CALL(before_exec);
    dump_before_exec(traced);
    symbolizer_before_exec(traced);
    options_hand_on("--ctrace-first-pid", "%llu", (ULong)options.first_pid);
    options_hand_on("--ctrace-first-part", "%llu", (ULong)dump_next_part());
    hand_on_folder();

    bool is_first_process = (uint64_t)VG_(getpid)() == options.first_pid;
    if (!traced && (is_first_process || VG_(clo_verbosity) > 0) &&
        (!*path || !sr_isError(core_syscall(__NR_faccessat, folder, path_address, EXECUTE_ACCESS, 0))))
        core_warn("this process goes on to run %s, which is not profiled; --trace-children=yes follows it",
                  path);
}

bool process_is_exec(UInt number)
{
    return number == __NR_execve || number == __NR_execveat;
}

bool process_exec_is_traced(void)
{
    return exec_is_traced;
}

void process_before_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count)
{
    (void)count;
    Thread *previous = threads_begin_change();
    threads_note_syscall();
    if (number == __NR_execve)
        before_exec(VKI_AT_FDCWD, arguments[0], arguments[1]);
    else if (number == __NR_execveat)
        before_exec(arguments[0], arguments[1], arguments[2]);
    Syscall call = {tid, number, .arguments = arguments};
    FEATURES_CALL(before_syscall, &call);
    threads_end_change(previous);
}

void process_after_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count, SysRes result)
{
    (void)count;
    if (number == MMAP && !sr_isError(result))
        note_mmap(arguments, sr_Res(result));
    Syscall call = {tid, number, arguments, result};
    Thread *previous = threads_begin_change();
    FEATURES_CALL(after_syscall, &call);
    if (process_is_exec(number))
        dump_after_failed_exec();
    threads_end_change(previous);
}
