#include "tool/repeat/stops.h"

#include "tool/repeat/clocks.h"
#include "tool/repeat/random.h"
#include "tool/run/instrumentation.h"
#include "tool/run/state.h"
#include "pub_tool_machine.h"
#include "pub_tool_options.h"

static uint8_t stop; /* a Stop, which generated code stores */

typedef struct {
    const IRSB *in;
    IRSB *out;
    Addr instruction;
    uint64_t uncounted; /* while instrumentation is off, the instructions that `unrecorded` still lacks */
} Rewrite;

void stops_start(void)
{
    /* An unrolled loop has lost some of its backward jumps. */
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
}

Stop stops_take(void)
{
    Stop taken = slice.ended ? STOP_AT_SLICE_END : stop;
    slice.ended = false;
    stop = STOP_OF_CORE;
    return taken;
}

static IRExpr *load(IRSB *out, const uint64_t *variable)
{
    return ir_assign(out, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, ir_word((UWord)variable)));
}

static void store(IRSB *out, void *variable, IRExpr *value)
{
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, ir_word((UWord)variable), value));
}

static IRExpr *add(IRSB *out, IRExpr *first, IRExpr *second)
{
    return ir_assign(out, Ity_I64, IRExpr_Binop(Iop_Add64, first, second));
}

static IRExpr *recorded(IRSB *out)
{
    return ir_assign(out, Ity_I64, IRExpr_Get(offsetof(Guest, live.clock), Ity_I64));
}

static void count_unrecorded(Rewrite *rewrite)
{
    IRSB *out = rewrite->out;
    if (rewrite->uncounted)
        store(out, &slice.unrecorded, add(out, load(out, &slice.unrecorded), ir_u64(rewrite->uncounted)));
    rewrite->uncounted = 0;
}

/* Sets slice.ended if the clock has reached `limit`, and gives that value. The test counts only if `guard`
 * holds, unless that is NULL. */
static IRExpr *test_slice(IRSB *out, const uint64_t *limit, IRExpr *guard)
{
    IRExpr *clock = instrumentation_is_on() ? recorded(out) : load(out, &slice.unrecorded);
    IRExpr *ended = ir_assign(out, Ity_I1, IRExpr_Binop(Iop_CmpLE64U, load(out, limit), clock));
    if (guard)
        ended = ir_assign(out, Ity_I1, IRExpr_Binop(Iop_And1, guard, ended));
    store(out, &slice.ended, ir_assign(out, Ity_I8, IRExpr_Unop(Iop_1Uto8, ended)));
    return ended;
}

static void add_direct_test(IRSB *out, IRExpr *guard, IRConst *target)
{
    addStmtToIRSB(out, IRStmt_Exit(test_slice(out, &slice.end, guard), Ijk_Yield, target, out->offsIP));
}

/* An exit needs a constant target. So this uses up the core's own time slice, which the core tests after
 * every indirect jump. */
static void add_indirect_test(IRSB *out, const uint64_t *limit)
{
    Int offset = offsetof(Guest, registers.host_EvC_COUNTER);
    IRExpr *ended = test_slice(out, limit, NULL);
    IRExpr *blocks = ir_assign(out, Ity_I32, IRExpr_Get(offset, Ity_I32));
    blocks = ir_assign(out, Ity_I32, IRExpr_ITE(ended, IRExpr_Const(IRConst_U32(0)), blocks));
    addStmtToIRSB(out, IRStmt_Put(offset, blocks));
}

/* VEX also repeats a string instruction, or a failed atomic one, by a jump to itself. */
static bool jumps_back(const Rewrite *rewrite, const IRConst *target)
{
    enum { SHORT_JUMP = 0xeb, NEAR_JUMP = 0xe9, SHORT_BRANCHES = 0x70, LOOPS = 0xe0 };
    if (ir_address(target) != rewrite->instruction)
        return ir_address(target) < rewrite->instruction;
    uint8_t opcode = *(const uint8_t *)rewrite->instruction;
    return opcode == SHORT_JUMP || opcode == NEAR_JUMP || (opcode & ~0xf) == SHORT_BRANCHES ||
           (opcode & ~0x3) == LOOPS;
}

static ULong read_time_stamp(ULong instructions)
{
    clocks_charge(COST_OF_TIME_STAMP);
    return clocks_at(instructions);
}

static void read_time_stamp_and_cpu(VexGuestArchState *registers, ULong instructions)
{
    ULong stamp = read_time_stamp(instructions);
    registers->guest_RAX = (UInt)stamp;
    registers->guest_RDX = stamp >> 32;
    registers->guest_RCX = 0;
}

/* VEX expects 32 bits, and above them the flag for success. */
static ULong read_random_number(void)
{
    return (ULong)1 << 32 | (UInt)random_next(RANDOM_PROGRAM);
}

/* All instructions up to the one that statement `index` is part of. The clock already holds the rest of the
 * segment (vex/instrument.h). */
static IRExpr *instructions_up_to(Rewrite *rewrite, Int index)
{
    count_unrecorded(rewrite);
    uint64_t ahead = 0;
    for (Int i = index; instrumentation_is_on() && i < rewrite->in->stmts_used; i++) {
        const IRStmt *statement = rewrite->in->stmts[i];
        if (statement->tag == Ist_Exit && !ir_only_raises_signal(statement))
            break;
        ahead += statement->tag == Ist_IMark;
    }
    IRSB *out = rewrite->out;
    return add(out, add(out, recorded(out), load(out, &slice.unrecorded)), ir_u64(-ahead));
}

#define CALLEE(function) mkIRCallee(0, #function, VG_(fnptr_to_fnentry)(function))

static void replace_helper(Rewrite *rewrite, Int index)
{
    IRDirty *call = rewrite->in->stmts[index]->Ist.Dirty.details;
    const char *name = call->cee->name;
    if (VG_STREQ(name, "amd64g_dirtyhelper_RDTSC")) {
        call->cee = CALLEE(read_time_stamp);
        call->args = mkIRExprVec_1(instructions_up_to(rewrite, index));
    } else if (VG_STREQ(name, "amd64g_dirtyhelper_RDTSCP")) {
        call->cee = CALLEE(read_time_stamp_and_cpu);
        call->args = mkIRExprVec_2(IRExpr_GSPTR(), instructions_up_to(rewrite, index));
    } else if (VG_STREQ(name, "amd64g_dirtyhelper_RDRAND") || VG_STREQ(name, "amd64g_dirtyhelper_RDSEED")) {
        call->cee = CALLEE(read_random_number);
    }
}

/* Where the block goes, if VEX will find that to be a constant, or else NULL. An indirect jump to a constant
 * has its target in a temporary (direct_before_instrumenting). VEX then jumps straight there, and does not
 * look at its own time slice. */
static IRConst *constant_target(const IRSB *block)
{
    const IRExpr *target = block->next;
    for (Int i = block->stmts_used; target->tag == Iex_RdTmp && i-- > 0;) {
        const IRStmt *statement = block->stmts[i];
        if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.tmp == target->Iex.RdTmp.tmp)
            target = statement->Ist.WrTmp.data;
    }
    return target->tag == Iex_Const ? target->Iex.Const.con : NULL;
}

static void end_block(Rewrite *rewrite)
{
    IRSB *out = rewrite->out;
    IRConst *target = constant_target(out);
    IRJumpKind kind = out->jumpkind;
    count_unrecorded(rewrite);
    if (kind == Ijk_Sys_syscall || kind == Ijk_Yield)
        store(out, &stop, IRExpr_Const(IRConst_U8(kind == Ijk_Yield ? STOP_AT_PAUSE : STOP_AT_SYSCALL)));
    else if (kind == Ijk_Ret)
        add_indirect_test(out, &slice.overdue);
    else if (kind != Ijk_Call && kind != Ijk_Boring)
        return;
    else if (!target)
        add_indirect_test(out, &slice.end);
    else if (kind == Ijk_Call || out->next->tag != Iex_Const || jumps_back(rewrite, target))
        add_direct_test(out, NULL, target);
}

void stops_rewrite_block(IRSB **block)
{
    Rewrite rewrite = {*block, .out = deepCopyIRSBExceptStmts(*block)};
    for (Int i = 0; i < rewrite.in->stmts_used; i++) {
        IRStmt *statement = rewrite.in->stmts[i];
        if (statement->tag == Ist_IMark) {
            rewrite.instruction = statement->Ist.IMark.addr;
            rewrite.uncounted += !instrumentation_is_on();
        } else if (statement->tag == Ist_Dirty) {
            replace_helper(&rewrite, i);
        } else if (statement->tag == Ist_Exit && rewrite.instruction) {
            count_unrecorded(&rewrite);
            if (statement->Ist.Exit.jk == Ijk_Boring && jumps_back(&rewrite, statement->Ist.Exit.dst))
                add_direct_test(rewrite.out, statement->Ist.Exit.guard, statement->Ist.Exit.dst);
        }
        addStmtToIRSB(rewrite.out, statement);
    }
    end_block(&rewrite);
    *block = rewrite.out;
}
