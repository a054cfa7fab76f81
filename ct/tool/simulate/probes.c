#include "tool/simulate/probes.h"

#include "tool/code/objects.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "tool/simulate/accesses.h"
#include "tool/simulate/simulation.h"
#include "pub_tool_machine.h"

enum { TALLY = offsetof(Guest, position.tally), BYTES = offsetof(Guest, position.bytes) };

/* Code that only runs forwards within this many bytes cannot add many entries, and needs no check.
 */
enum { FORWARD_BYTES = 1024, STATEMENTS_PER_BYTE = 8, ENTRIES_PER_STATEMENT = 2 };
/* Between two checks come the block that made the first, such code, and a block that ends in a transfer. */
enum {
    BLOCK_ENTRIES = (TAPE_MOST_UNCHECKED - FORWARD_BYTES * STATEMENTS_PER_BYTE * ENTRIES_PER_STATEMENT) / 2
};

void probes_restart_tape(Guest *guest)
{
    tape_restart(simulation_tape);
    guest->position = (TapePosition){0};
}

static void close_stretch(Guest *guest)
{
    probes_close_stretch(guest);
}

void probes_add_close_stretch(Probes *probes, IRExpr *guard)
{
    IRDirty *call =
        unsafeIRDirty_0_N(0, IR_HELPER(close_stretch), mkIRExprVec_1(arch_guest_argument(probes->out)));
    if (guard)
        call->guard = guard;
    ir_declare_modified(call, offsetof(Guest, live), sizeof(Guest) - offsetof(Guest, live));
    addStmtToIRSB(probes->out, IRStmt_Dirty(call));
}

static bool goes_on_nearby(const Probes *probes, const IRConst *target, Address first, Address last)
{
    Address address = ir_address(target);
    return address > last && address / FORWARD_BYTES == first / FORWARD_BYTES &&
           extent_contains(probes->extent, address);
}

/* Other kinds of jump close a stretch anyway: they are transfers, or leave generated code. */
static bool needs_check(const Probes *probes)
{
    const IRSB *in = probes->in;
    Address first = 0, last = 0;
    for (Int i = 0; i < in->stmts_used; i++) {
        const IRStmt *statement = in->stmts[i];
        if (statement->tag == Ist_IMark) {
            last = statement->Ist.IMark.addr;
            first = first ? first : last;
        } else if (statement->tag == Ist_Exit && statement->Ist.Exit.jk == Ijk_Boring &&
                   !goes_on_nearby(probes, statement->Ist.Exit.dst, first, last)) {
            return true;
        }
    }
    if (arch_jump_kind(in->jumpkind, last) == Ijk_Boring &&
        (in->next->tag != Iex_Const || !goes_on_nearby(probes, in->next->Iex.Const.con, first, last)))
        return true;
    return (Address)in->stmts_used > (last - first + 1) * STATEMENTS_PER_BYTE;
}

static void begin_block(Probes *probes)
{
    probes->begun = true;
    if (!needs_check(probes))
        return;
    IRExpr *bytes = ir_assign(probes->out, IR_WORD, IRExpr_Get(BYTES, IR_WORD));
    IRExpr *full = IRExpr_Binop(IR_WORD_BELOW_OR_EQUAL, ir_word(TAPE_DRAIN_AT * sizeof(Entry)), bytes);
    probes_add_close_stretch(probes, ir_assign(probes->out, Ity_I1, full));
}

/* Probes.start points this far ahead, so that most offsets from it fit a signed byte. */
static UWord start_bias(void)
{
    return (UWord)simulation_tape->entries - INT8_MIN;
}

static IRExpr *after_start(Probes *probes, UWord distance)
{
    return ir_assign(probes->out, IR_WORD, IRExpr_Binop(IR_WORD_OP(Add), probes->start, ir_word(distance)));
}

/* Makes the entries so far part of the tape. Those of a segment that faults never are. */
static void commit(Probes *probes)
{
    if (probes->committed != probes->written)
        addStmtToIRSB(probes->out, IRStmt_Put(BYTES, after_start(probes, probes->written - start_bias())));
    probes->committed = probes->written;
}

/* `value` has 64 bits, or is NULL if the kind reports nothing. */
static void add_entry(Probes *probes, ProbeKind kind, uint32_t size, IRExpr *value, uint32_t size_from_value)
{
    Probe wanted = {.kind = kind,
                    .size = size,
                    .address = probes->instruction,
                    .function = probes->extent->function,
                    .offset = extent_offset(probes->extent, *probes->counted_at)};
    uint64_t word = tape_entry_word(simulation_tape, tape_probe(simulation_tape, &wanted), size_from_value);

    REQUIRE(++probes->entries <= BLOCK_ENTRIES);
    if (!probes->start) {
        probes->start = ir_assign(probes->out, IR_WORD, IRExpr_Get(BYTES, IR_WORD));
        probes->start = after_start(probes, start_bias());
    }
    UWord entry = (UWord)probes->written + INT8_MIN;
    probes->written += sizeof(Entry);
    if (value)
        addStmtToIRSB(probes->out,
                      IRStmt_Store(Iend_LE, after_start(probes, entry + offsetof(Entry, value)), value));
    IRExpr *place = after_start(probes, entry + offsetof(Entry, word));
    addStmtToIRSB(probes->out, IRStmt_Store(Iend_LE, place, ir_u64(word)));
}

static IRExpr *widen(Probes *probes, IRExpr *word)
{
    return VG_WORDSIZE == 8 ? word : ir_assign(probes->out, Ity_I64, IRExpr_Unop(Iop_32Uto64, word));
}

/* An instruction in the line that the one before it ended in cannot miss, nor change what is evicted next. */
static void add_fetch(Probes *probes, uint32_t size)
{
    uint32_t shift = simulation_tape->hierarchy.instructions.line_shift;
    Address first = probes->instruction, last = first + size - 1, fetched = probes->fetched;
    probes->fetched = last >> shift;
    if (first >> shift == fetched && !options.cache_use) {
        if (last >> shift == fetched)
            return;
        first = last >> shift << shift;
    }
    /* No hint is right for two lines at once. */
    if (first >> shift != last >> shift && simulation_tape->hierarchy.hinted[1] && !options.cache_use) {
        Address second = last >> shift << shift;
        add_entry(probes, PROBE_FETCH, size, ir_u64(hierarchy_key(ACCESS_FETCH, first)), second - first);
        first = second;
    }
    add_entry(probes, PROBE_FETCH, size, ir_u64(hierarchy_key(ACCESS_FETCH, first)), last - first + 1);
}

static void add_access(Probes *probes, Access access, bool in_segment)
{
    uint32_t longest = hierarchy_longest_access(&simulation_tape->hierarchy);
    uint32_t size = access.size < longest ? access.size : longest;
    if (in_segment && !access.guard) {
        add_entry(probes, access.writes ? PROBE_WRITE : PROBE_READ, size, widen(probes, access.address),
                  size);
        return;
    }
    if (access.guard)
        access.address =
            ir_assign(probes->out, IR_WORD, IRExpr_ITE(access.guard, access.address, ir_word(0)));
    add_entry(probes, access.writes ? PROBE_LOOSE_WRITE : PROBE_LOOSE_READ, size,
              widen(probes, access.address), size);
}

/* VEX may give a branch the other way round: as an exit to the next instruction, ahead of a jump to the
 * target. */
static void add_branch(Probes *probes, const IRStmt *exit)
{
    IRSB *out = probes->out;
    Address target = ir_address(exit->Ist.Exit.dst);
    IRExpr *taken =
        widen(probes, ir_assign(out, IR_WORD, IRExpr_Unop(IR_WORD_OP(1Uto), exit->Ist.Exit.guard)));
    if (target == probes->next_instruction) {
        taken = ir_assign(out, Ity_I64, IRExpr_Binop(Iop_Xor64, taken, ir_u64(1)));
        if (out->next->tag == Iex_Const)
            target = ir_address(out->next->Iex.Const.con);
    }
    if (options.branch_sim)
        add_entry(probes, PROBE_CONDITIONAL, 0, taken, 0);
    if (options.collect_jumps && target != probes->next_instruction)
        add_entry(probes, PROBE_JUMP_IF, 0,
                  ir_assign(out, Ity_I64, IRExpr_Binop(Iop_Or64, taken, ir_u64((uint64_t)target << 1))), 0);
}

static void add_exit(Probes *probes, const IRStmt *exit)
{
    IRJumpKind kind = exit->Ist.Exit.jk;
    if (kind == Ijk_Boring || kind == Ijk_Call || kind == Ijk_Ret) {
        probes->has_exit = true;
        if (options.branch_sim || options.collect_jumps)
            add_branch(probes, exit);
    }
    commit(probes);
}

uint32_t probes_static_event(const IRSB *in, Int index)
{
    Access access = accesses_at(in, index);
    return !access.address || access.guard ? 0 : access.writes ? EVENT_DW : EVENT_DR;
}

void probes_count_segment(Probes *probes, const Term *terms, size_t term_count)
{
    if (!simulation_tape)
        return;
    if (!probes->begun)
        begin_block(probes);
    UInt tally = 0;
    for (size_t i = 0; i < term_count; i++)
        tally += terms[i].event == EVENT_DR ? TALLY_READ : terms[i].event == EVENT_DW ? TALLY_WRITE : 0;
    if (!tally)
        return;
    IRSB *out = probes->out;
    IRExpr *before = ir_assign(out, IR_WORD, IRExpr_Get(TALLY, IR_WORD));
    addStmtToIRSB(out, IRStmt_Put(TALLY, ir_assign(out, IR_WORD,
                                                   IRExpr_Binop(IR_WORD_OP(Add), before, ir_word(tally)))));
}

void probes_add(Probes *probes, Int index, bool in_segment)
{
    if (!probes->begun)
        return;
    const IRStmt *statement = probes->in->stmts[index];
    if (statement->tag == Ist_IMark) {
        probes->instruction = statement->Ist.IMark.addr;
        probes->next_instruction = probes->instruction + statement->Ist.IMark.len;
        probes->has_exit = false;
        if (options.cache_sim && statement->Ist.IMark.len)
            add_fetch(probes, statement->Ist.IMark.len);
        return;
    }
    if (statement->tag == Ist_Exit)
        add_exit(probes, statement);
    Access access = options.cache_sim ? accesses_at(probes->in, index) : (Access){0};
    if (access.address)
        add_access(probes, access, in_segment);
    if (options.collect_bus && accesses_is_atomic(statement))
        add_entry(probes, PROBE_ATOMIC, 0, NULL, 0);
}

void probes_add_stub(Probes *probes, Address start, const Stub *stub)
{
    enum { LENGTH = 4 };
    if (!probes->begun)
        return;
    Access read = {0};
    for (Int i = probes->out->stmts_used - 1; !read.address; i--)
        read = accesses_at(probes->out, i);
    for (UInt i = 0; i < stub->instructions; i++) {
        probes->instruction = start + i * LENGTH;
        probes->next_instruction =
            i + 1 < stub->instructions ? probes->instruction + LENGTH : start + stub->size;
        if (options.cache_sim)
            add_fetch(probes, probes->next_instruction - probes->instruction);
    }
    if (options.cache_sim)
        add_access(probes, read, true);
}

static bool is_system_call(IRJumpKind kind)
{
    return kind >= Ijk_Sys_syscall && kind <= Ijk_Sys_sysenter;
}

void probes_end(Probes *probes)
{
    if (!probes->begun)
        return;
    IRSB *out = probes->out;
    bool direct = out->next->tag == Iex_Const;
    if (options.branch_sim && !direct && (out->jumpkind == Ijk_Boring || out->jumpkind == Ijk_Call))
        add_entry(probes, PROBE_INDIRECT, 0, widen(probes, out->next), 0);
    if (options.collect_jumps && !probes->has_exit &&
        arch_jump_kind(out->jumpkind, probes->instruction) == Ijk_Boring &&
        !(direct && ir_address(out->next->Iex.Const.con) == probes->next_instruction)) {
        IRExpr *target = widen(probes, out->next);
        IRExpr *twice = ir_assign(out, Ity_I64, IRExpr_Binop(Iop_Add64, target, target));
        add_entry(probes, PROBE_JUMP, 0, ir_assign(out, Ity_I64, IRExpr_Binop(Iop_Or64, twice, ir_u64(1))),
                  0);
    }
    if (options.system_time != SYSTEM_TIME_OFF && is_system_call(out->jumpkind))
        add_entry(probes, PROBE_SYSTEM_CALL, 0, NULL, 0);
    commit(probes);
}

bool probes_before_transfer(Probes *probes)
{
    if (!probes->begun)
        return false;
    commit(probes);
    probes->start = NULL;
    probes->written = probes->committed = 0;
    return true;
}
