/* Keeps the tool's memory out of a limit that the program puts on its own address space.
 *
 * The tool reserves far more addresses than it uses, often more than the whole limit, and then no mapping of
 * the program's or the tool's would succeed. So the kernel is given a limit that is larger by what the tool
 * holds, and the program is shown the one that it set. An ordinary user cannot raise a hard limit again, so
 * the larger values must be in the program's own structure while the kernel reads it. */
#include "tool/process.h"
#include "tool/run/features.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_aspacehl.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_vkiscnums.h"

enum { ADDRESS_SPACE = 9 }; /* RLIMIT_AS */
typedef struct vki_rlimit64 Limit;

static struct {
    bool is_set;
    Limit shown, real;
    /* The program's structure, while a call is under way, and what it had put there. */
    Limit *borrowed, asked;
} limits;

/* The two structures of a system call. Both are NULL unless it is about this process's address space. */
typedef struct {
    Limit *wanted, *old;
} Request;

static Request request_of(const Syscall *call)
{
    const UWord *arguments = call->arguments;
    if (call->number == __NR_prlimit64 && arguments[1] == ADDRESS_SPACE &&
        (!arguments[0] || (Int)arguments[0] == VG_(getpid)()))
        return (Request){(Limit *)arguments[2], (Limit *)arguments[3]};
    if (sizeof(struct vki_rlimit) != sizeof(Limit) || arguments[0] != ADDRESS_SPACE)
        return (Request){0};
    return (Request){call->number == __NR_setrlimit ? (Limit *)arguments[1] : NULL,
                     call->number == __NR_getrlimit ? (Limit *)arguments[1] : NULL};
}

static void ask_kernel(const Limit *wanted, Limit *old)
{
    core_syscall(__NR_prlimit64, 0, ADDRESS_SPACE, (UWord)wanted, (UWord)old);
}

static ULong bytes_of_tool(void)
{
    Int count;
    Addr *starts = VG_(get_segment_starts)(SkAnonV | SkFileV, &count);
    ULong bytes = 0;
    for (Int i = 0; i < count; i++)
        bytes += VG_(am_find_nsegment)(starts[i])->end + 1 - starts[i];
    host_release(starts);
    return bytes;
}

static ULong enlarged(ULong value, ULong extra, ULong most)
{
    return value < most && most - value > extra ? value + extra : most;
}

static void enlarge(Limit *wanted)
{
    Limit real;
    ask_kernel(NULL, &real);
    bool raises_hard_limit = wanted->rlim_max > (limits.is_set ? limits.shown : real).rlim_max;
    ULong extra = bytes_of_tool(), most = raises_hard_limit ? UINT64_MAX : real.rlim_max;
    limits.borrowed = wanted;
    limits.asked = *wanted;
    *wanted = (Limit){enlarged(wanted->rlim_cur, extra, most), enlarged(wanted->rlim_max, extra, most)};
}

static void before_syscall(const Syscall *call)
{
    Limit *wanted = request_of(call).wanted;
    if (wanted && core_is_writable((Addr)wanted, sizeof *wanted) && wanted->rlim_cur <= wanted->rlim_max)
        enlarge(wanted);
    /* A before_exec hook would be too early: the dump that follows it needs memory. The hard limit stays,
     * since the exec may fail. */
    if (limits.is_set && process_is_exec(call->number) && !process_exec_is_traced())
        ask_kernel(&(Limit){limits.shown.rlim_cur, limits.real.rlim_max}, NULL);
}

static void after_syscall(const Syscall *call)
{
    Request request = request_of(call);
    bool succeeded = !sr_isError(call->result), was_enlarged = limits.borrowed;
    if (was_enlarged && !(succeeded && request.old == limits.borrowed))
        *limits.borrowed = limits.asked;
    limits.borrowed = NULL;
    if (succeeded && request.old && limits.is_set)
        *request.old = limits.shown;
    if (succeeded && request.wanted) {
        limits.is_set = was_enlarged;
        limits.shown = limits.asked;
        ask_kernel(NULL, &limits.real);
    }
    if (limits.is_set && process_is_exec(call->number))
        ask_kernel(&limits.real, NULL);
}

const Feature address_limit_feature = {.before_syscall = before_syscall, .after_syscall = after_syscall};
