/* --self-check: runs the model's checker (model/check.h) between time slices, and ends the run at the first
 * broken invariant. It changes nothing, so the fast paths run as usual and are checked too. */
#include "tool/run/features.h"
#include "tool/run/options.h"
#include "tool/run/state.h"

#include "model/check.h"

static uint64_t checks, next_clock;

static bool is_wanted(void)
{
    return options.self_check;
}

/* The next check waits for as many instructions as this one visited contexts and frames, so that checking
 * slows a run by a constant factor at most. */
static void check(void)
{
    CheckResult result = check_recorder(&recorder);
    if (result.broken)
        host_fail(core_format("--self-check: broken invariant: %s", result.broken));
    checks++;
    next_clock = recorder.clock + result.visited;
}

static void check_if_due(ThreadId tid)
{
    (void)tid;
    if (recorder.clock >= next_clock)
        check();
}

static void finish(void)
{
    check();
    core_warn("--self-check: all %'llu checks passed", (ULong)checks);
}

const Feature self_check_feature = {
    .is_wanted = is_wanted,
    .finish = finish,
    .after_running = check_if_due,
};
