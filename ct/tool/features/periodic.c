/* --dump-every-bb. The core counts only the blocks that it reaches by a backward or indirect jump, so with
 * this option generated code counts them all, and dumps at the very block that ends a period. */
#include "tool/dump/dump.h"
#include "tool/follow/threads.h"
#include "tool/run/features.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "pub_tool_machine.h"

static struct {
    uint64_t earlier; /* the blocks of the periods that have ended */
    uint64_t current;
} blocks;

static bool is_wanted(void)
{
    return options.dump_every_blocks;
}

static void count_blocks(uint64_t *count)
{
    *count = blocks.earlier + blocks.current;
}

static void end_period(void)
{
    blocks.earlier += blocks.current;
    blocks.current = 0;
    char *trigger = core_format("--dump-every-bb=%llu", (ULong)options.dump_every_blocks);
    Thread *previous = threads_begin_change();
    dump_part(trigger);
    threads_end_change(previous);
    host_release(trigger);
}

static void instrument_block(IRSB *out)
{
    IRExpr *address = ir_word((UWord)&blocks.current);
    IRExpr *count = ir_assign(out, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, address));
    IRDirty *call = unsafeIRDirty_0_N(0, "end_period", VG_(fnptr_to_fnentry)(end_period), mkIRExprVec_0());
    call->guard = ir_assign(out, Ity_I1, IRExpr_Binop(Iop_CmpEQ64, count, ir_u64(options.dump_every_blocks)));
    call->mFx = Ifx_Modify;
    call->mAddr = address;
    call->mSize = sizeof blocks.current;
    ir_declare_modified(call, offsetof(Guest, live), sizeof(Live));
    addStmtToIRSB(out, IRStmt_Dirty(call));

    count = ir_assign(out, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, address));
    count = ir_assign(out, Ity_I64, IRExpr_Binop(Iop_Add64, count, ir_u64(1)));
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, address, count));
}

const Feature periodic_feature = {
    .is_wanted = is_wanted,
    .count_blocks = count_blocks,
    .instrument_block = instrument_block,
};
