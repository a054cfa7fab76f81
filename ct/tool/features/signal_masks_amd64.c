/* Answers a call of sigprocmask that changes nothing, without the core.
 *
 * swapcontext and sigsetjmp make one each time. The core would then look for signals that the new mask lets
 * in, with three system calls of its own, which is half the time of a program that mostly switches
 * coroutines. */
#include "tool/run/features.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "tool/valgrind/ir.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_machine.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vkiscnums.h"

/* Some options want to see every system call. */
static bool is_wanted(void)
{
    return !options_needing_vex() && options.system_time == SYSTEM_TIME_OFF && !options.repeatable &&
           !options.timeline && !VG_(clo_trace_syscalls);
}

static bool is_absent_or_valid(const vki_sigset_t *set, UInt protection)
{
    return !set || VG_(am_is_valid_for_client)((Addr)set, sizeof *set, protection);
}

static UWord answer(VexGuestArchState *registers)
{
    const vki_sigset_t *wanted = (const vki_sigset_t *)registers->guest_RSI;
    vki_sigset_t *old = (vki_sigset_t *)registers->guest_RDX, current;
    if (registers->guest_R10 != sizeof current || !is_absent_or_valid(wanted, VKI_PROT_READ) ||
        !is_absent_or_valid(old, VKI_PROT_WRITE) || remote_connected())
        return false;
    VG_(do_sys_sigprocmask)(VG_(get_running_tid)(), VKI_SIG_SETMASK, NULL, &current);
    if (wanted && (registers->guest_RDI != VKI_SIG_SETMASK || wanted->sig[0] != current.sig[0]))
        return false;
    if (old)
        *old = current;
    registers->guest_RAX = 0;
    return true;
}

static void rewrite_block(IRSB **block)
{
    IRSB *out = *block;
    if (out->jumpkind != Ijk_Sys_syscall)
        return;
    IRExpr *number = ir_assign(out, Ity_I64, IRExpr_Get(offsetof(VexGuestArchState, guest_RAX), Ity_I64));
    IRTemp result = newIRTemp(out->tyenv, Ity_I64);
    IRDirty *call = unsafeIRDirty_1_N(result, 0, IR_HELPER(answer), mkIRExprVec_1(IRExpr_GSPTR()));
    call->guard = ir_assign(out, Ity_I1, IRExpr_Binop(Iop_CmpEQ64, number, ir_u64(__NR_rt_sigprocmask)));
    Int first = offsetof(VexGuestArchState, guest_RAX);
    ir_declare_modified(call, first, offsetof(VexGuestArchState, guest_R11) - first);
    addStmtToIRSB(out, IRStmt_Dirty(call));
    /* A call that is not made gives 0x555..., which is not `true`. */
    IRExpr *is_answered =
        ir_assign(out, Ity_I1, IRExpr_Binop(Iop_CmpEQ64, IRExpr_RdTmp(result), ir_u64(true)));
    addStmtToIRSB(out, IRStmt_Exit(is_answered, Ijk_Boring, out->next->Iex.Const.con, out->offsIP));
}

const Feature signal_masks_feature = {.is_wanted = is_wanted, .rewrite_block = rewrite_block};
