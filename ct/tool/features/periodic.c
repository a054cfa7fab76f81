#include "tool/features/periodic.h"

#include "tool/dump/dump.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "tool/follow/threads.h"
#include "pub_tool_machine.h"

static struct {
    uint64_t earlier; /* the blocks of the periods that have ended */
    uint64_t current;
} blocks;

uint64_t periodic_blocks_run(void)
{
    return options.dump_every_blocks ? blocks.earlier + blocks.current : threads_blocks_run();
}

static void end_period(void)
{
    blocks.earlier += blocks.current;
    blocks.current = 0;
    char *trigger = core_format("--dump-every-bb=%llu", (ULong)options.dump_every_blocks);
    Thread *thread = threads_interrupt();
    dump_part(trigger);
    threads_continue(thread);
    host_release(trigger);
}

void periodic_instrument(IRSB *out)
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
