#include "tool/vex/amd64/dead_writes.h"

#include "tool/vex/amd64/flag_use.h"
#include "tool/run/state.h"

/* VEX keeps the flags as four words: the last operation that set them, two operands, and the old flags. */
enum { FLAGS = offsetof(Guest, registers.guest_CC_OP), FLAGS_END = FLAGS + 4 * sizeof(ULong) };
enum { OPERATION = 1, SECOND_OPERAND = 4, OLD_FLAGS = 8, ALL_FLAGS = 15 };

static UInt flag_word(Int offset)
{
    return offset >= FLAGS && offset < FLAGS_END ? 1U << (offset - FLAGS) / sizeof(ULong) : 0;
}

/* The words that an operation has no use for, by VEX's numbers: additions and subtractions, then logic. */
static UInt unused_by(const IRExpr *operation)
{
    ULong number = operation->tag == Iex_Const ? ir_address(operation->Iex.Const.con) : 0;
    if (number >= 1 && number <= 8)
        return OLD_FLAGS;
    return number >= 17 && number <= 20 ? OLD_FLAGS | SECOND_OPERAND : 0;
}

/* Drops the zeros that VEX writes to those words for Memcheck's sake. */
static void remove_unused_operands(IRSB *block)
{
    UInt unused = 0;
    for (Int i = 0; i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];
        UInt word = statement->tag == Ist_Put ? flag_word(statement->Ist.Put.offset) : 0;
        if (statement->tag == Ist_IMark)
            unused = 0;
        else if (word == OPERATION)
            unused = unused_by(statement->Ist.Put.data);
        else if (word & unused)
            block->stmts[i] = IRStmt_NoOp();
    }
}

static bool needs_instruction_pointer(const IRStmt *statement)
{
    if (statement->tag == Ist_WrTmp) {
        const IRExpr *value = statement->Ist.WrTmp.data;
        return value->tag == Iex_Load || ir_divides(statement) ||
               (value->tag == Iex_Get && value->Iex.Get.offset == offsetof(Guest, registers.guest_RIP));
    }
    return statement->tag != Ist_NoOp && statement->tag != Ist_IMark && statement->tag != Ist_AbiHint &&
           statement->tag != Ist_Put && statement->tag != Ist_Exit;
}

static UInt flags_read_by(const IRStmt *statement)
{
    if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Get)
        return flag_word(statement->Ist.WrTmp.data->Iex.Get.offset);
    if (statement->tag != Ist_Dirty)
        return 0;
    const IRDirty *call = statement->Ist.Dirty.details;
    return call->nFxState == 1 && call->fxState[0].offset >= offsetof(Guest, live) ? 0 : ALL_FLAGS;
}

static UInt flags_read_at(const FlagUse *code, IRJumpKind kind, const IRConst *target)
{
    bool known = target && (kind == Ijk_Boring || kind == Ijk_Call);
    return known && flag_use_is_none(code, ir_address(target)) ? 0 : ALL_FLAGS;
}

/* Whether the instruction that holds this statement has loaded anything by then. */
static bool follows_load(const IRSB *block, Int index)
{
    for (; index >= 0 && block->stmts[index]->tag != Ist_IMark; index--)
        if (block->stmts[index]->tag == Ist_WrTmp && block->stmts[index]->Ist.WrTmp.data->tag == Iex_Load)
            return true;
    return false;
}

static void remove_dead_flags(IRSB *block, Addr start)
{
    FlagUse code = flag_use_around(start);
    UInt live = flags_read_at(&code, block->jumpkind,
                              block->next->tag == Iex_Const ? block->next->Iex.Const.con : NULL);
    bool tested = false;
    for (Int i = block->stmts_used - 1; i >= 0; i--) {
        const IRStmt *statement = block->stmts[i];
        UInt word = statement->tag == Ist_Put ? flag_word(statement->Ist.Put.offset) : 0;
        /* A load that only sets flags may be there in order to fault. */
        if (word && !(live & word) && (tested || !follows_load(block, i))) {
            block->stmts[i] = IRStmt_NoOp();
        } else if (statement->tag == Ist_Exit && statement->Ist.Exit.guard->tag != Iex_Const) {
            tested = true;
            if (live != ALL_FLAGS)
                live |= flags_read_at(&code, statement->Ist.Exit.jk, statement->Ist.Exit.dst);
        }
        live = (live & ~word) | flags_read_by(statement);
    }
}

static void place_instruction_pointer(IRSB *block, Addr start)
{
    bool needed = false;
    for (Int i = block->stmts_used - 1; i >= 0; i--) {
        const IRStmt *statement = block->stmts[i];
        if (statement->tag == Ist_Put && statement->Ist.Put.offset == block->offsIP) {
            if (!needed)
                block->stmts[i] = IRStmt_NoOp();
            needed = false;
        } else {
            needed |= needs_instruction_pointer(statement);
        }
    }
    if (!needed)
        return;
    addStmtToIRSB(block, NULL);
    for (Int i = block->stmts_used - 1; i > 0; i--)
        block->stmts[i] = block->stmts[i - 1];
    block->stmts[0] = IRStmt_Put(block->offsIP, ir_word(start));
}

void dead_writes_remove(IRSB *block, Addr start, bool exact_flags)
{
    remove_unused_operands(block);
    if (!exact_flags)
        remove_dead_flags(block, start);
    place_instruction_pointer(block, start);
}
