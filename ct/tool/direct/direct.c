#include "tool/direct/direct.h"

#include "tool/direct/block.h"
#include "tool/direct/copier.h"
#include "tool/direct/cpu.h"
#include "tool/direct/discards.h"
#include "tool/direct/exits.h"
#include "tool/direct/extensions.h"
#include "tool/direct/registers.h"
#include "tool/direct/fault_handler.h"
#include "tool/follow/faults.h"
#include "tool/run/features.h"
#include "tool/run/instrumentation.h"
#include "tool/run/options.h"
#include "pub_tool_machine.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vkiscnums.h"

static struct {
    bool is_active, was_ever_active;
    /* Whether the copies that exist were made with instrumentation on, and for a program that handles faults.
     */
    bool copies_count, copies_expect_faults;
    bool *starts_handler; /* by thread id */
    bool *has_new_frame;  /* likewise: the core has built a signal's frame, and nothing has run since */
} direct;

void direct_set_active(bool active)
{
    if (active && !direct.was_ever_active) {
        copies_init();
        machine.origin = recorder.counters.origin;
        machine.contexts = recorder.tree.contexts;
        machine.vectors = cpu_shows_wide_registers() ? VECTORS_WIDE
                          : cpu_has_avx()            ? VECTORS_AVX
                                                     : VECTORS_SSE;
    }
    VG_(memset)(direct.starts_handler, 0, VG_N_THREADS * sizeof *direct.starts_handler);
    direct.is_active = active;
    direct.was_ever_active |= active;
}

char *direct_host_features(void)
{
    return cpu_host_features();
}

static Way way_in(Addr address)
{
    return VG_(redir_do_lookup)(address, NULL) == address ? WAY_PLAIN : WAY_UNREDIRECTED;
}

bool direct_takes(Addr address)
{
    return direct.is_active && block_can_start(address, way_in(address));
}

/* The copy that a run starts in, or NULL if the instruction there is declined. The core has made an entry for
 * this address, so an old copy that declines it may be out of date, and is made again. */
static const Copy *first_copy(Address address, Way way)
{
    if (copies_are_full() || direct.copies_count != instrumentation_is_on() ||
        direct.copies_expect_faults != faults_are_handled())
        copies_empty();
    direct.copies_count = instrumentation_is_on();
    direct.copies_expect_faults = faults_are_handled();

    Copy *copy = copier_get(address, way);
    if (copy->is_declined) {
        copies_kill(copy);
        copy = copier_get(address, way);
    }
    return copy->is_declined ? NULL : copy;
}

static void run(Guest *guest, UWord way)
{
    if (!direct.is_active) /* the core had already found this entry when it was discarded */
        return;
    machine.guest = guest;
    const Copy *copy = first_copy(guest->registers.guest_RIP, way);
    if (!copy) { /* the code has changed since the entry was made */
        VG_(discard_translations)(guest->registers.guest_RIP, 1, "ctrace");
        return;
    }
    ThreadId tid = VG_(get_running_tid)();
    fault_handler_prepare(tid);
    registers_load(tid, direct.starts_handler[tid]);
    direct.starts_handler[tid] = false;
    exits_run(copy);
    registers_store();
    fault_handler_finish();
}

IRSB *direct_entry(Addr address, IRSB *in, VexGuestExtents *extents)
{
    /* If VEX could not decode the instruction, it covers no byte, and no discard would reach it. */
    extents->len[0] = extents->len[0] ? extents->len[0] : 1;
    IRSB *out = emptyIRSB();
    out->offsIP = in->offsIP;
    addStmtToIRSB(out, IRStmt_IMark(address, extents->len[0], 0));
    addStmtToIRSB(out, IRStmt_Put(out->offsIP, ir_word(address)));
    IRDirty *call =
        unsafeIRDirty_0_N(0, IR_HELPER(run), mkIRExprVec_2(IRExpr_GSPTR(), ir_word(way_in(address))));
    ir_declare_modified(call, GUEST_INTEGERS, sizeof(Guest) - GUEST_INTEGERS);
    addStmtToIRSB(out, IRStmt_Dirty(call));
    out->next = ir_assign(out, IR_WORD, IRExpr_Get(out->offsIP, IR_WORD));
    out->jumpkind = Ijk_Boring;
    return out;
}

/* The address of the instruction at which VEX stopped because it could not decode it, or 0. */
static Address undecoded(const IRSB *block)
{
    return block->jumpkind == Ijk_NoDecode ? ir_address(block->next->Iex.Const.con) : 0;
}

static bool ends_in_indirect_jump(const IRSB *block)
{
    Int last = block->stmts_used - 1;
    while (last >= 0 && block->stmts[last]->tag != Ist_IMark)
        last--;
    return last >= 0 && block_decode(block->stmts[last]->Ist.IMark.addr).kind == KIND_JUMP_INDIRECT;
}

IRSB *direct_before_instrumenting(IRSB *block)
{
    /* This happens only in the first block of a wrapper, which VEX runs whole. */
    if (undecoded(block) && direct_takes(undecoded(block)))
        block->jumpkind = Ijk_Boring;
    /* VEX makes a jump direct if the block loads its target as a constant. In discovered code, the kind of
     * jump decides whether the target is a new function. */
    if (block->next->tag == Iex_Const && ends_in_indirect_jump(block))
        block->next = ir_assign(block, IR_WORD, block->next);
    return block;
}

IRSB *direct_after_instrumenting(IRSB *block, const char *obstacle)
{
    if (obstacle && undecoded(block) && block_can_start(undecoded(block), WAY_UNREDIRECTED))
        extensions_add_explanation(block, undecoded(block), obstacle);
    if (options.shows_host_cpu)
        block = cpu_show_host(block);
    return direct.was_ever_active ? registers_prepare_block(block) : block;
}

static void start(void)
{
    cpu_init(options.engine == ENGINE_VEX || options_needing_vex());
    direct.starts_handler = host_allocate(VG_N_THREADS * sizeof *direct.starts_handler);
    direct.has_new_frame = host_allocate(VG_N_THREADS * sizeof *direct.has_new_frame);
}

static void thread_started(ThreadId tid, Thread *thread, const Thread *parent)
{
    (void)thread, (void)parent;
    registers_forget_thread(tid);
    fault_handler_forget_thread(tid);
    direct.starts_handler[tid] = direct.has_new_frame[tid] = false;
}

static void fill_new_frame(ThreadId tid)
{
    if (direct.has_new_frame[tid])
        registers_show_to_handler(tid);
    direct.has_new_frame[tid] = false;
}

static void before_handler(ThreadId tid, Int signal)
{
    (void)signal;
    fill_new_frame(tid); /* that of another signal, whose handler has yet to start */
    direct.has_new_frame[tid] = true;
    direct.starts_handler[tid] = direct.is_active;
}

static void after_running(ThreadId tid)
{
    (void)tid;
    discards_tell_core();
}

static void before_syscall(const Syscall *call)
{
    if (call->number == __NR_rt_sigaction)
        fault_handler_step_aside(call->arguments[0]);
    else if (call->number == __NR_rt_sigreturn)
        registers_before_return(call->tid);
}

static void after_syscall(const Syscall *call)
{
    if (call->number == __NR_rt_sigreturn)
        registers_after_return(call->tid);
}

const Feature direct_feature = {.start = start,
                                .thread_started = thread_started,
                                .before_handler = before_handler,
                                .before_running = fill_new_frame,
                                .after_running = after_running,
                                .after_syscall = after_syscall,
                                .before_syscall = before_syscall};
