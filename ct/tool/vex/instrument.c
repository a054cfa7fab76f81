#include "tool/vex/instrument.h"

#include "tool/code/objects.h"
#include "tool/run/features.h"
#include "tool/run/instrumentation.h"
#include "tool/run/options.h"
#include "tool/simulate/probes.h"
#include "tool/follow/faults.h"
#include "tool/follow/reconcile.h"
#include "tool/follow/transfer.h"
#include "tool/vex/helpers.h"
#include "tool/vex/stack_moves.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_machine.h"
#include "pub_tool_options.h"

static VexRegisterUpdates asked_for_files; /* --px-file-backed */

typedef struct {
    const IRSB *in;
    IRSB *out;
    VexGuestExtents *depends_on;
    Extent extent;
    Address redirected; /* if the core runs other code in this address's place, all of it counts there */
    Address instruction, next_instruction;
    Address unredirected; /* where that instruction really is */
    IRExpr *base;
    IRExpr *old_sp; /* before the block moved it */
    StackMoves moves;
    Stub stub; /* the PLT stub that the block ends by going to, if it is made part of the block */
    Probes probes;
} Translation;

static void start(void)
{
    /* Chasing hides calls, and marks instructions that do not run. */
    VG_(clo_vex_control).guest_chase = False;
    asked_for_files = VG_(clo_px_file_backed);
}

const Feature instrument_feature = {.start = start};

/* A debugger can stop at any instruction and look at any register. Where there is neither one nor a handler
 * for faults, and the user has asked for nothing, only the stack pointer is needed at an access to memory. */
void instrument_prepare(bool is_debugged)
{
    VexRegisterUpdates asked = VG_(clo_vex_control).iropt_register_updates_default;
    bool is_default = asked_for_files == VexRegUpd_INVALID && asked == VexRegUpdUnwindregsAtMemAccess;
    vex_control.iropt_register_updates_default = is_debugged ? VexRegUpdAllregsAtEachInsn : asked;
    VG_(clo_px_file_backed) = is_debugged                           ? VexRegUpd_INVALID
                              : is_default && !faults_are_handled() ? VexRegUpdSpAtMemAccess
                                                                    : asked_for_files;
}

static Address instruction_address(const Translation *translation, const IRStmt *mark)
{
    return translation->redirected ? translation->redirected : mark->Ist.IMark.addr;
}

static bool in_stub(const Translation *translation)
{
    return translation->extent.function->kind == FUNCTION_STUB;
}

static void add_to_clock(Translation *translation, size_t instructions)
{
    IRSB *out = translation->out;
    IRExpr *clock = ir_assign(out, Ity_I64, IRExpr_Get(offsetof(Guest, live.clock), Ity_I64));
    clock = ir_assign(out, Ity_I64, IRExpr_Binop(Iop_Add64, clock, ir_u64(instructions)));
    addStmtToIRSB(out, IRStmt_Put(offsetof(Guest, live.clock), clock));
}

static void increment(Translation *translation, const Counter *counter)
{
    IRSB *out = translation->out;
    Word distance = (char *)counter->slot - recorder.counters.origin;
    if (!translation->base)
        translation->base = ir_assign(out, IR_WORD, IRExpr_Get(offsetof(Guest, live.base), IR_WORD));
    IRExpr *slot =
        ir_assign(out, IR_WORD, IRExpr_Binop(IR_WORD_OP(Add), translation->base, ir_word(distance)));
    IRExpr *count = ir_assign(out, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, slot));
    count = ir_assign(out, Ity_I64, IRExpr_Binop(Iop_Add64, count, ir_u64(1)));
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, slot, count));
}

/* Whether the instruction is past the end of the function that the block began in. Code runs on into the next
 * function in hand-written assembly. */
static bool has_run_on(const Translation *translation, const IRStmt *mark)
{
    return !translation->redirected && !extent_is_discovered(&translation->extent) &&
           !extent_contains(&translation->extent, mark->Ist.IMark.addr);
}

static void absorb_stub(Translation *translation)
{
    const IRSB *in = translation->in;
    if (in->next->tag != Iex_Const || (in->jumpkind != Ijk_Call && in->jumpkind != Ijk_Boring))
        return;
    Address target = ir_address(in->next->Iex.Const.con);
    translation->stub = sites_stub_to_absorb(&translation->extent, target);
    if (translation->stub.instructions) {
        VexGuestExtents *extents = translation->depends_on;
        extents->base[extents->n_used] = target;
        extents->len[extents->n_used++] = translation->stub.size;
    }
}

/* Counts the segment whose first instruction is statement `first`. */
static void count_segment(Translation *translation, Int first)
{
    static ARRAY(Term) terms;
    terms.count = 0;
    size_t instructions = 0, last_instruction = 0;
    const IRSB *in = translation->in;
    Address start = instruction_address(translation, in->stmts[first]);
    Int i = first;
    for (; i < in->stmts_used; i++) {
        const IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_IMark && i > first && has_run_on(translation, statement))
            break;
        if (statement->tag == Ist_IMark && statement->Ist.IMark.len) { /* empty if it cannot be decoded */
            Address address = instruction_address(translation, statement);
            instructions++;
            last_instruction = terms.count;
            array_push(&terms, (Term){.distance = address - start});
        } else if (statement->tag == Ist_Exit) {
            if (!ir_only_raises_signal(statement))
                break;
            if (terms.count)
                terms.items[last_instruction].may_trap = true;
        } else if (options.cache_sim && terms.count) {
            Term term = terms.items[last_instruction];
            term.event = probes_static_event(in, i);
            if (term.event)
                array_push(&terms, term);
        }
    }
    if (!terms.count)
        return;
    if (i == in->stmts_used)
        absorb_stub(translation);
    for (UInt extra = 0; extra < translation->stub.instructions; extra++, instructions++) {
        Term site = terms.items[last_instruction];
        array_push(&terms, site);
    }
    if (translation->stub.instructions && options.cache_sim) {
        Term read = terms.items[last_instruction];
        read.event = EVENT_DR;
        array_push(&terms, read);
    }
    probes_count_segment(&translation->probes, terms.items, terms.count);
    add_to_clock(translation, instructions);
    const Extent *extent = &translation->extent;
    if (extent->function->kind != FUNCTION_STUB)
        increment(translation, counters_intern(&recorder.counters, extent->function,
                                               extent_offset(extent, start), terms.items, terms.count, NULL));
}

static void call_helper(Translation *translation, IRExpr *guard, const char *name, void *helper,
                        IRExpr *first, IRExpr *second)
{
    helpers_add_call(&translation->probes, guard, name, helper, first, second);
    translation->base = NULL;
}

static void report_move(Translation *translation, bool in_place)
{
    if (!translation->moves.moved)
        return;
    translation->moves.moved = false;
    UWord how = (translation->moves.loaded ? MOVE_LOADED : 0) | (in_place ? MOVE_IN_PLACE : 0);
    call_helper(translation, NULL, IR_HELPER(transfer_move_stack), translation->old_sp, ir_word(how));
    translation->old_sp = NULL;
}

/* See transfer_long_loop. With a simulator there is no other engine to agree with, and the end of each time
 * slice serves instead. */
static void check_long_loop(Translation *translation, IRExpr *guard)
{
    if (options_needing_vex())
        return;
    IRSB *out = translation->out;
    IRExpr *clock = ir_assign(out, Ity_I64, IRExpr_Get(offsetof(Guest, live.clock), Ity_I64));
    IRExpr *charged =
        ir_assign(out, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, ir_word((UWord)&recorder.charged)));
    IRExpr *uncharged = ir_assign(out, Ity_I64, IRExpr_Binop(Iop_Sub64, clock, charged));
    IRExpr *is_long =
        ir_assign(out, Ity_I64, IRExpr_Binop(Iop_And64, uncharged, ir_u64(-TRANSFER_LONG_LOOP)));
    is_long = ir_assign(out, Ity_I1, IRExpr_Binop(Iop_CmpNE64, is_long, ir_u64(0)));
    if (guard)
        is_long = ir_assign(out, Ity_I1, IRExpr_Binop(Iop_And1, guard, is_long));
    call_helper(translation, is_long, IR_HELPER(transfer_long_loop), NULL, NULL);
}

static void add_direct_jump(Translation *translation, IRExpr *guard, Address target)
{
    if (code_map_continues_at(&translation->extent, target)) {
        if (target < translation->unredirected)
            check_long_loop(translation, guard);
    } else if (in_stub(translation)) {
        call_helper(translation, guard, IR_HELPER(transfer_leave_stub), ir_word(target), NULL);
    } else {
        Site *site = sites_site(&translation->extent, translation->instruction, 0);
        call_helper(translation, guard, IR_HELPER(transfer_jump), ir_word((UWord)sites_link(site, target)),
                    NULL);
    }
}

/* A switch statement stays within the function and needs no helper. A jump to the entry is a tail call. */
static void add_indirect_jump(Translation *translation, IRExpr *target, bool after_move)
{
    const Extent *extent = &translation->extent;
    IRExpr *leaves = NULL;
    check_long_loop(translation, NULL);
    if (!extent_is_discovered(extent) && !after_move) {
        IRSB *out = translation->out;
        IRExpr *offset =
            ir_assign(out, IR_WORD, IRExpr_Binop(IR_WORD_OP(Sub), target, ir_word(extent->start + 1)));
        IRExpr *size = ir_word(extent->end - extent->start - 1);
        leaves = ir_assign(out, Ity_I1, IRExpr_Binop(IR_WORD_BELOW_OR_EQUAL, size, offset));
    }
    Site *site = sites_site(extent, translation->instruction, 0);
    call_helper(translation, leaves, IR_HELPER(transfer_jump_indirect), ir_word((UWord)site), target);
}

static void add_call(Translation *translation, IRExpr *target)
{
    Site *site = sites_site(&translation->extent, translation->instruction, translation->next_instruction);
    if (target->tag == Iex_Const) {
        Link *link = sites_link(site, ir_address(target->Iex.Const.con));
        call_helper(translation, NULL, IR_HELPER(transfer_call), ir_word((UWord)link), NULL);
    } else {
        call_helper(translation, NULL, IR_HELPER(transfer_call_indirect), ir_word((UWord)site), target);
    }
}

static void end_block(Translation *translation)
{
    if (translation->stub.instructions) {
        translation->out->next = arch_run_stub(translation->out, &translation->stub);
        probes_add_stub(&translation->probes, ir_address(translation->in->next->Iex.Const.con),
                        &translation->stub);
    }
    probes_end(&translation->probes);
    IRExpr *target = translation->out->next;
    IRJumpKind kind = arch_jump_kind(translation->out->jumpkind, translation->instruction);
    bool direct = target->tag == Iex_Const, moved = translation->moves.moved;
    report_move(translation, kind != Ijk_Ret && (direct || kind == Ijk_Call));

    /* A stub that is a retpoline jumps by a call and a return. */
    if (in_stub(translation) && (kind == Ijk_Call || kind == Ijk_Ret))
        kind = Ijk_Boring;

    if (kind == Ijk_NoRedir)
        translation->next_instruction = translation->unredirected + ARCH_UNWRAPPED_CALL;
    if (kind == Ijk_Call || kind == Ijk_NoRedir) {
        add_call(translation, target);
    } else if (kind == Ijk_Ret && options.timeline) {
        call_helper(translation, NULL, IR_HELPER(transfer_return_timed), target, NULL);
    } else if (kind == Ijk_Ret) {
        call_helper(translation, NULL, IR_HELPER(transfer_return), target, NULL);
    } else if (kind != Ijk_Boring) {
        /* The core takes over, and threads.c sees where it goes on. Discovered code has to be claimed now. */
        if (direct && extent_is_discovered(&translation->extent))
            code_map_find(ir_address(target->Iex.Const.con), &translation->extent);
    } else if (direct) {
        add_direct_jump(translation, NULL, ir_address(target->Iex.Const.con));
    } else if (in_stub(translation)) {
        call_helper(translation, NULL, IR_HELPER(transfer_leave_stub), target, NULL);
    } else {
        add_indirect_jump(translation, target, moved);
    }
}

/* Returns whether the next instruction starts a segment. */
static bool add_exit(Translation *translation, const IRStmt *exit)
{
    if (ir_only_raises_signal(exit))
        return false;
    report_move(translation, true);
    Address target = ir_address(exit->Ist.Exit.dst);
    if (exit->Ist.Exit.jk == Ijk_Boring)
        add_direct_jump(translation, exit->Ist.Exit.guard, target);
    else if (extent_is_discovered(&translation->extent))
        code_map_find(target, &translation->extent);
    return true;
}

/* A division can fault, and faults.h then needs its address. VEX keeps that only for accesses to memory, and
 * would put the division off until its result is used. */
static void add_division(Translation *translation, IRStmt *division)
{
    IRSB *out = translation->out;
    addStmtToIRSB(out, IRStmt_Put(out->offsIP, ir_word(translation->unredirected)));
    addStmtToIRSB(out, division);
    IRExpr *result = IRExpr_RdTmp(division->Ist.WrTmp.tmp);
    if (typeOfIRExpr(out->tyenv, result) == Ity_I128)
        result = ir_assign(out, Ity_I64, IRExpr_Unop(Iop_128to64, result));
    addStmtToIRSB(out, IRStmt_Put(offsetof(Guest, unread), result));
}

/* The core looks up an indirect target in one piece of code for all blocks, where the CPU guesses badly. Most
 * returns go where the first one went, and so do calls through a bound stub, so that target gets a jump of
 * its own. */
static void add_likely_target(IRSB *out, const Stub *stub)
{
    Address likely = 0;
    if (stub->instructions && VG_(am_is_valid_for_client)(stub->slot, sizeof likely, VKI_PROT_READ))
        likely = *(const Address *)stub->slot;
    else if (out->jumpkind == Ijk_Ret && recorder.top)
        likely = recorder.top->return_address;
    if (!likely || out->next->tag == Iex_Const)
        return;
    IRExpr *target = ir_word(likely);
    IRExpr *is_likely = ir_assign(out, Ity_I1, IRExpr_Binop(IR_WORD_OP(CmpEQ), out->next, target));
    /* A slice that has just ended is noticed only by the core's lookup, which this jump would skip. */
    if (options.repeatable) {
        IRExpr *ended = ir_assign(out, Ity_I8, IRExpr_Load(Iend_LE, Ity_I8, ir_word((UWord)&slice.ended)));
        IRExpr *goes_on =
            ir_assign(out, Ity_I1, IRExpr_Binop(Iop_CmpEQ8, ended, IRExpr_Const(IRConst_U8(0))));
        is_likely = ir_assign(out, Ity_I1, IRExpr_Binop(Iop_And1, is_likely, goes_on));
    }
    addStmtToIRSB(out, IRStmt_Exit(is_likely, Ijk_Boring, target->Iex.Const.con, out->offsIP));
}

IRSB *instrument(const VgCallbackClosure *closure, IRSB *in, VexGuestExtents *extents)
{
    if (!instrumentation_is_on()) {
        FEATURES_CALL(rewrite_block, &in);
        return in;
    }
    Translation translation = {.in = in,
                               .out = deepCopyIRSBExceptStmts(in),
                               .depends_on = extents,
                               .extent = code_map_find(closure->nraddr, NULL),
                               .redirected = closure->nraddr != closure->readdr ? closure->nraddr : 0,
                               .moves = stack_moves_begin(in)};
    IRSB *out = translation.out;
    translation.probes =
        (Probes){in, out, .extent = &translation.extent, .counted_at = &translation.instruction};
    bool starts_segment = true;
    for (Int i = 0; i < in->stmts_used; i++) {
        IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_IMark) {
            if (translation.instruction && has_run_on(&translation, statement)) {
                /* The block cannot be cut short here, because VEX has dropped the writes to registers that
                 * later instructions overwrite. So the tail call is made in its middle. */
                report_move(&translation, true);
                add_direct_jump(&translation, NULL, statement->Ist.IMark.addr);
                translation.extent = code_map_find(statement->Ist.IMark.addr, &translation.extent);
                starts_segment = true;
            }
            if (statement->Ist.IMark.addr < translation.unredirected) /* VEX has unrolled a loop */
                check_long_loop(&translation, NULL);
            translation.instruction = instruction_address(&translation, statement);
            translation.unredirected = statement->Ist.IMark.addr;
            translation.next_instruction = statement->Ist.IMark.addr + statement->Ist.IMark.len;
            addStmtToIRSB(out, statement);
            /* A loop that was unrolled passes the block's start several times. */
            if (starts_segment && statement->Ist.IMark.addr == closure->readdr) {
                FEATURES_CALL(instrument_block, out);
                translation.base = NULL;
            }
            if (starts_segment)
                count_segment(&translation, i);
            starts_segment = false;
            probes_add(&translation.probes, i, true);
            continue;
        }
        probes_add(&translation.probes, i, !starts_segment);
        /* Before the first instruction is the core's check for modified code. */
        if (statement->tag == Ist_Exit && translation.instruction)
            starts_segment |= add_exit(&translation, statement);
        if (stack_moves_see(&translation.moves, statement) && !translation.old_sp)
            translation.old_sp =
                ir_assign(out, IR_WORD, IRExpr_Get(offsetof(Guest, registers.ARCH_SP), IR_WORD));
        if (ir_divides(statement))
            add_division(&translation, statement);
        else
            addStmtToIRSB(out, statement);
    }
    end_block(&translation);
    FEATURES_CALL(rewrite_block, &out);
    add_likely_target(out, &translation.stub);
    return out;
}
