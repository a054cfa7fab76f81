/* Tells the user when the shadow stack could not be trusted: how often it was lost, and what --verify-stack
 * found. Each part gets notes for its own stretch of the run, and the end of the run gets the totals. */
#include "tool/dump/write_records.h"
#include "tool/follow/reconcile.h"
#include "tool/follow/unwind.h"
#include "tool/run/features.h"
#include "tool/run/options.h"
#include "pub_tool_options.h"

typedef struct {
    uint64_t lost, checks, mismatches;
} Counts;

static Counts at_zero, at_fork;

static Counts counts_since(Counts start)
{
    VerifyCounts verified = unwind_verify_counts();
    return (Counts){reconcile_lost_count() - start.lost, verified.checks - start.checks,
                    verified.mismatches - start.mismatches};
}

static void finish(void)
{
    Counts counts = counts_since(at_fork);
    if (counts.lost && VG_(clo_verbosity) > 0)
        core_warn("lost track of the stack %'llu times, and found it again by unwinding", (ULong)counts.lost);
    if (options.verify_stack)
        core_warn("--verify-stack: %'llu mismatches in %'llu checks", (ULong)counts.mismatches,
                  (ULong)counts.checks);
}

static void write_notes(Records *records)
{
    Counts counts = counts_since(at_zero);
    records_note(records, NOTE_LOST_STACK, counts.lost);
    records_note(records, NOTE_STACK_MISMATCH, counts.mismatches);
}

static void zero(const Thread *only)
{
    (void)only;
    at_zero = counts_since((Counts){0});
}

static void after_fork_in_child(ThreadId tid)
{
    (void)tid;
    at_fork = counts_since((Counts){0});
}

const Feature stack_notes_feature = {
    .finish = finish,
    .write = write_notes,
    .zero = zero,
    .after_fork_in_child = after_fork_in_child,
};
