/* The names that the program gives its threads. The core keeps them to itself, so they are read from the
 * system calls: prctl for the calling thread, and a write to /proc/self/task/ID/comm for any other, which is
 * what pthread_setname_np does. */
#include "tool/follow/threads.h"
#include "tool/run/features.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_vkiscnums.h"

enum { LONGEST_NAME = 15 };

static struct {
    Table threads; /* the kernel's id -> Thread */
    Table files;   /* the program's descriptor -> the Thread that it names */
} names;

/* The kernel has just read the text, up to its zero or `size` bytes. */
static void give_name(Thread *thread, Addr text, SizeT size)
{
    const char *name = (const char *)text;
    if (thread)
        thread->name = memory_keep_text(name, VG_(strnlen)(name, size < LONGEST_NAME ? size : LONGEST_NAME));
}

static void note_open(UWord fd, const char *path)
{
    static const char folder[] = "/proc/self/task/";
    if (!VG_STREQN(sizeof folder - 1, path, folder))
        return;
    HChar *rest;
    Thread *thread = table_get(&names.threads, VG_(strtoll10)(path + sizeof folder - 1, &rest), 0);
    if (thread && VG_STREQ(rest, "/comm"))
        table_put(&names.files, fd, 0, thread);
}

static void after_syscall(const Syscall *call)
{
    const UWord *arguments = call->arguments;
    if (sr_isError(call->result))
        return;
    switch (call->number) {
    case __NR_prctl:
        if (arguments[0] == VKI_PR_SET_NAME)
            give_name(threads_by_id(call->tid), arguments[1], LONGEST_NAME);
        break;
    case __NR_clone: /* no other thread has run since the call began */
        if (arguments[0] & VKI_CLONE_THREAD) {
            table_put(&names.threads, VG_(gettid)(), 0, threads_by_id(call->tid));
            table_put(&names.threads, sr_Res(call->result), 0, threads_by_index(threads_count() - 1));
        }
        break;
#ifdef __NR_open
    case __NR_open:
        note_open(sr_Res(call->result), (const char *)arguments[0]);
        break;
#endif
    case __NR_openat:
        note_open(sr_Res(call->result), (const char *)arguments[1]);
        break;
    case __NR_write:
        give_name(table_get(&names.files, (UInt)arguments[0], 0), arguments[1], sr_Res(call->result));
        break;
    case __NR_close:
        table_remove(&names.files, (UInt)arguments[0], 0);
        break;
    default:
        break;
    }
}

const Feature thread_names_feature = {.after_syscall = after_syscall};
