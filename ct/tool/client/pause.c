#include "tool/client/pause.h"

#include "tool/run/features.h"
#include "tool/run/options.h"
#include "tool/valgrind/arch.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vkiscnums.h"

enum { NAP_NANOSECONDS = 100 * 1000 * 1000 };

static struct {
    ThreadId owner; /* 0 if there is no pause; also the word that held threads sleep on */
    UInt began;     /* in milliseconds */
    UWord *depths;  /* by thread: its pauses that have not been ended, lapsed or not */
} pause;

static void release_threads(void)
{
    pause.owner = 0;
    core_syscall(__NR_futex, (UWord)&pause.owner, VKI_FUTEX_WAKE | VKI_FUTEX_PRIVATE_FLAG, INT32_MAX, 0);
}

bool pause_holds(ThreadId tid)
{
    return pause.owner && pause.owner != tid;
}

bool pause_has_lapsed(ThreadId tid)
{
    return pause.depths && pause.depths[tid] && pause.owner != tid;
}

Word pause_begin(const Request *request)
{
    if (pause_has_lapsed(request->tid))
        return CTRACE_ERROR_LAPSED;
    if (!pause.depths)
        pause.depths = host_allocate(VG_N_THREADS * sizeof *pause.depths);
    if (!pause.depths[request->tid]++) {
        pause.owner = request->tid;
        pause.began = VG_(read_millisecond_timer)();
    }
    return CTRACE_OK;
}

Word pause_end(const Request *request)
{
    if (!pause.depths || !pause.depths[request->tid])
        return client_refuse(request, CTRACE_ERROR_UNBALANCED, "this thread has not paused the others");
    bool lapsed = pause_has_lapsed(request->tid);
    if (!--pause.depths[request->tid] && !lapsed)
        release_threads();
    return lapsed ? CTRACE_ERROR_LAPSED : CTRACE_OK;
}

/* Gives a held thread a time slice of no blocks. */
static void before_running(ThreadId tid)
{
    if (!pause_holds(tid))
        return;
    UInt blocks = 0;
    VG_(set_shadow_regs_area)
    (tid, 0, offsetof(VexGuestArchState, host_EvC_COUNTER), sizeof blocks, (UChar *)&blocks);
}

/* Lets a held thread sleep. */
void pause_check_limit(void)
{
    if (!pause.owner || VG_(read_millisecond_timer)() - pause.began < options.pause_limit * 1000)
        return;
    core_warn("a pause of the other threads has lasted %llu s (--pause-limit), so they go on; the pausing "
              "thread may be waiting for one of them",
              (ULong)options.pause_limit);
    release_threads();
}

static void after_running(ThreadId tid)
{
    if (pause_holds(tid))
        pause_check_limit();
    if (!pause_holds(tid))
        return;
    ThreadId owner = pause.owner;
    struct vki_timespec nap = {0, NAP_NANOSECONDS};
    VG_(release_BigLock)(tid, CORE_STATUS_YIELDING, "ctrace pause");
    core_syscall(__NR_futex, (UWord)&pause.owner, VKI_FUTEX_WAIT | VKI_FUTEX_PRIVATE_FLAG, owner,
                 (UWord)&nap);
    VG_(acquire_BigLock)(tid, "ctrace pause");
}

static void thread_ended(ThreadId tid)
{
    if (pause.depths)
        pause.depths[tid] = 0;
    if (pause.owner == tid)
        release_threads();
}

const Feature pause_feature = {
    .thread_ended = thread_ended,
    .before_running = before_running,
    .after_running = after_running,
};
