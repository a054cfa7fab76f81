#include "tool/vex/shortcuts.h"

#include "tool/vex/amd64/dead_writes.h"
#include "tool/vex/amd64/emit.h"
#include "tool/vex/amd64/flag_use.h"
#include "libvex.h"
#include "pub_tool_tooliface.h"

extern Int VG_(clo_sanity_level);

static struct {
    bool thorough; /* the user wants VEX's checks, and plain code */
    uint64_t discards;
} shortcuts;

/* VEX checks the IR twice for every block, and tidies it up after the tool, whose IR has nothing to tidy.
 * That is a quarter of the time to translate. */
void __real_sanityCheckIRSB(const IRSB *block, const HChar *caller, Bool flat, IRType word);
IRSB *__real_cprop_BB(IRSB *block);
void __real_do_deadcode_BB(IRSB *block);

void __wrap_sanityCheckIRSB(const IRSB *block, const HChar *caller, Bool flat, IRType word)
{
    if (shortcuts.thorough)
        __real_sanityCheckIRSB(block, caller, flat, word);
}

IRSB *__wrap_cprop_BB(IRSB *block)
{
    return shortcuts.thorough ? __real_cprop_BB(block) : block;
}

void __wrap_do_deadcode_BB(IRSB *block)
{
    if (shortcuts.thorough)
        __real_do_deadcode_BB(block);
}

/* No frame of the running stack may resume in a translation that has been discarded. The frames under one
 * that was sent to the dispatcher were sent there no later, so each is visited once. */
static void drop_stale_resumes(void)
{
    Stack *stack = recorder.stack;
    if (!stack || stack->discards_seen == shortcuts.discards)
        return;
    stack->discards_seen = shortcuts.discards;
    const void *dispatcher = (const void *)VG_(disp_cp_xindir);
    for (Frame *frame = recorder.top; frame > stack->frames && frame->resume != dispatcher; frame--)
        frame->resume = dispatcher;
}

static void note_discard(Addr address, VexGuestExtents extents)
{
    (void)address, (void)extents;
    shortcuts.discards++;
    drop_stale_resumes();
}

void shortcuts_init(void)
{
    shortcuts.thorough = VG_(clo_sanity_level) > 1;
#if defined(VGA_amd64)
    if (!shortcuts.thorough) {
        emit_init();
        flag_use_init();
    }
#endif
    static const Observer observer = {.switched = drop_stale_resumes};
    recorder_observe(&recorder, &observer);
    VG_(needs_superblock_discards)(note_discard);
}

static bool add_mark(IRSB *block, Mark mark, Int value)
{
#if defined(VGA_amd64)
    if (mark == MARK_PROBE || emit_takes_marks()) {
        addStmtToIRSB(block, IRStmt_Put(emit_mark_offset(mark), ir_u64(value)));
        return true;
    }
#endif
    (void)block, (void)mark, (void)value;
    return false;
}

IRSB *shortcuts_finish_block(IRSB *block, Addr start, bool exact_flags)
{
#if defined(VGA_amd64)
    emit_begin(start);
    if (emit_takes_marks())
        dead_writes_remove(block, start, exact_flags);
    else if (!shortcuts.thorough)
        add_mark(block, MARK_PROBE, 1);
#endif
    (void)start, (void)exact_flags;
    return block;
}

bool shortcuts_add_to_clock(IRSB *block, UInt instructions)
{
    return instructions <= INT8_MAX && add_mark(block, MARK_CLOCK, instructions);
}

bool shortcuts_add_to_tally(IRSB *block, Int amount)
{
    return add_mark(block, MARK_TALLY, amount);
}

bool shortcuts_increment(IRSB *block, Word distance)
{
    return distance == (Int)distance && add_mark(block, MARK_INCREMENT, distance);
}

void shortcuts_mark_call(IRSB *block, Addr return_address)
{
    /* An exit that is never taken supplies the code to resume in, and the core chains it like any other. */
    if (add_mark(block, MARK_CALL, 0))
        addStmtToIRSB(block, IRStmt_Exit(IRExpr_Const(IRConst_U1(False)), Ijk_Boring,
                                         IRConst_U64(return_address), block->offsIP));
}

void shortcuts_mark_return(IRSB *block)
{
    add_mark(block, MARK_RETURN, 0);
}
