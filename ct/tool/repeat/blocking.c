#include "tool/repeat/blocking.h"

#include "tool/repeat/idle.h"
#include "tool/repeat/outside.h"
#include "tool/repeat/timers.h"

#include "model/table.h"

/* Long enough for the reader of a pipe to get the CPU on a loaded machine. */
#define PATIENCE (500 * MILLISECOND)
/* A call that waits for the disk ends by itself, unless the program serves the file system. */
#define DISK_PATIENCE (30 * SECOND)

static struct {
    const Runner *caller; /* NULL unless the thread that has the turn is in a call */
    KernelCall call;
    Time noticed;  /* the real time at which a napping thread first saw this call, or 0 */
    Table blocked; /* the calls that have lost the turn, as keys */

    Timer *stood_in_for; /* NULL unless a real timer is armed */
    Int real_timer;
} blocking;

static void note_call(const Runner *caller)
{
    char unnamed[32];
    VG_(sprintf)(unnamed, "system call %u", blocking.call.number);
    outside_note(caller->tid, blocking.call.name ? blocking.call.name : unnamed);
}

static bool others_could_run(void)
{
    return runners_queue()->count || idle_could_end();
}

static void arm_real_timer(const Runner *caller)
{
    Timer *timer = timers_first_to_interrupt(caller);
    if (!timer)
        return;
    vki_sigevent_t event = {timer->value, timer->signal, .sigev_notify = LINUX_SIGEV_SIGNAL};
    if (LINUX_CALL(timer_create, VKI_CLOCK_MONOTONIC, (UWord)&event, (UWord)&blocking.real_timer))
        return;
    TimePair setting[2] = {[1] = time_pair(VG_MAX(timers_left(timer), PATIENCE), 1)};
    LINUX_CALL(timer_settime, blocking.real_timer, 0, (UWord)setting);
    blocking.stood_in_for = timer;
}

static void disarm_real_timer(const Runner *caller)
{
    Timer *timer = blocking.stood_in_for;
    TimePair stopped[2] = {0}, old[2] = {0};
    LINUX_CALL(timer_settime, blocking.real_timer, 0, (UWord)stopped, (UWord)old);
    LINUX_CALL(timer_delete, blocking.real_timer);
    blocking.stood_in_for = NULL;
    if (old[1].seconds || old[1].units)
        return;
    note_call(caller);
    signals_expect(timer->signal, NULL);
    clocks_skip_to(clocks_now() + timers_left(timer));
    timers_advance(timer);
}

bool blocking_begin(const Runner *caller, KernelCall call)
{
    blocking.call = call;
    blocking.noticed = 0;
    bool has_company = runners_all()->count > 1;
    if (has_company && table_get(&blocking.blocked, call.number, call.subject) && others_could_run()) {
        note_call(caller);
        return true;
    }
    if (call.name && !has_company)
        arm_real_timer(caller);
    blocking.caller = caller;
    return false;
}

void blocking_end(const Runner *caller)
{
    if (blocking.caller != caller)
        return;
    blocking.caller = NULL;
    if (blocking.stood_in_for)
        disarm_real_timer(caller);
}

/* A thread that waits for the disk or for a CPU has another state. One whose call has returned would be
 * asleep too while it waited for the core's lock, so it first gets a chance to take that. */
static bool is_asleep(const Runner *self, const Runner *runner)
{
    char path[64], status[128];
    VG_(sprintf)(path, "/proc/self/task/%d/stat", runner->kernel_id);
    runners_release_core(self);
    LINUX_CALL(sched_yield);
    runners_acquire_core(self);
    linux_read_file(path, status, sizeof status);
    const char *end_of_name = VG_(strrchr)(status, ')');
    return !end_of_name || end_of_name[2] == 'S';
}

bool blocking_holds_up_others(const Runner *self, const Runner *holder)
{
    if (!blocking.caller || blocking.caller != holder)
        return false;
    if (!blocking.noticed)
        blocking.noticed = clocks_real();
    Time noticed = blocking.noticed, blocked = clocks_real() - noticed;
    if (blocked < PATIENCE || !others_could_run() || (blocked < DISK_PATIENCE && !is_asleep(self, holder)))
        return false;
    if (blocking.caller != holder || blocking.noticed != noticed) /* the call ended while it was looked at */
        return false;
    note_call(holder);
    table_put(&blocking.blocked, blocking.call.number, blocking.call.subject, &blocking);
    blocking.caller = NULL;
    return true;
}
