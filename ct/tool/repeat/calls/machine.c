#include "tool/repeat/calls/machine.h"

#include "tool/repeat/calls/call.h"
#include "tool/run/options.h"
#include "pub_tool_threadstate.h"

enum { WORD_BITS = 64, MASK_WORDS = MOST_CPUS / WORD_BITS };

typedef struct {
    uint64_t words[MASK_WORDS];
} CpuMask;

/* The CPUs that each thread may use, by the core's thread id. They are kept only to be read back. */
static CpuMask *masks;

static CpuMask all_cpus(void)
{
    CpuMask mask = {0};
    for (UInt cpu = 0; cpu < options.cpus; cpu++)
        mask.words[cpu / WORD_BITS] |= (uint64_t)1 << cpu % WORD_BITS;
    return mask;
}

void machine_calls_start_thread(ThreadId tid, ThreadId parent)
{
    if (!masks)
        masks = host_allocate(VG_N_THREADS * sizeof *masks);
    masks[tid] = parent == VG_INVALID_THREADID ? all_cpus() : masks[parent];
}

/* `runner` is NULL for a thread of another process. */
static CpuMask mask_of(const Runner *runner)
{
    return runner ? masks[runner->tid] : all_cpus();
}

static const Runner *subject_of(const Call *call)
{
    return (Int)call->arguments[0] ? runners_by_kernel_id(call->arguments[0]) : runners_by_tid(call->tid);
}

static Word get_affinity(Call *call)
{
    SizeT given = (UInt)call->arguments[1], size = VG_ROUNDUP(options.cpus, WORD_BITS) / 8;
    CpuMask mask = mask_of(subject_of(call));
    if (given < size || given % sizeof(uint64_t))
        return -VKI_EINVAL;
    return linux_copy_out(call->arguments[2], &mask, size) ? (Word)size : -VKI_EFAULT;
}

static Word set_affinity(Call *call)
{
    const Runner *runner = subject_of(call);
    if (!runner)
        return CALL_PASS;
    CpuMask mask = {0}, all = all_cpus();
    if (!linux_copy_in(&mask, call->arguments[2], VG_MIN((UInt)call->arguments[1], sizeof mask)))
        return -VKI_EFAULT;
    uint64_t any = 0;
    for (size_t i = 0; i < MASK_WORDS; i++)
        any |= mask.words[i] &= all.words[i];
    if (!any)
        return -VKI_EINVAL;
    masks[runner->tid] = mask;
    return 0;
}

/* A thread is on the first of its CPUs, and all of them are in node 0. */
static Word get_cpu(Call *call)
{
    CpuMask mask = mask_of(runners_by_tid(call->tid));
    UInt place[2] = {0};
    while (!(mask.words[place[0] / WORD_BITS] >> place[0] % WORD_BITS & 1))
        place[0]++;
    for (size_t i = 0; i < 2; i++)
        if (call->arguments[i] && !linux_copy_out(call->arguments[i], &place[i], sizeof *place))
            return -VKI_EFAULT;
    return 0;
}

/* The machine is idle and its memory is free. The total stays true, since programs size heaps by it. */
static void after_system_information(const Call *call, Word result)
{
    struct vki_sysinfo *info = (struct vki_sysinfo *)call->arguments[0];
    if (!result)
        *info = (struct vki_sysinfo){.uptime = clocks_now() / SECOND,
                                     .totalram = info->totalram,
                                     .freeram = info->totalram,
                                     .procs = 1,
                                     .mem_unit = info->mem_unit};
}

const CallRow machine_calls[] = {
    QUICK_CALL(sched_getaffinity, get_affinity, NULL),
    QUICK_CALL(sched_setaffinity, set_affinity, NULL),
    QUICK_CALL(getcpu, get_cpu, NULL),
    QUICK_CALL(sysinfo, NULL, after_system_information),
    {0},
};
