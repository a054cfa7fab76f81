#include "tool/amd64/dead_writes.h"

#include "tool/amd64/flag_use.h"
#include "tool/state.h"
#include "pub_tool_options.h"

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

static bool may_divide(IROp op)
{
    return op >= Iop_DivU32 && op < Iop_8Uto16;
}

static bool needs_instruction_pointer(const IRStmt *statement)
{
    if (statement->tag == Ist_WrTmp) {
        const IRExpr *value = statement->Ist.WrTmp.data;
        return value->tag == Iex_Load || (value->tag == Iex_Binop && may_divide(value->Iex.Binop.op)) ||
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

static bool is_load(const IRStmt *statement)
{
    return statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load;
}

static bool accesses_memory(const IRStmt *statement)
{
    if (statement->tag == Ist_Dirty)
        return statement->Ist.Dirty.details->mFx != Ifx_None;
    return is_load(statement) || statement->tag == Ist_Store || statement->tag == Ist_CAS ||
           statement->tag == Ist_LoadG || statement->tag == Ist_StoreG;
}

/* Whether the instruction that holds this statement has loaded anything by then. */
static bool follows_load(const IRSB *block, Int index)
{
    for (; index >= 0 && block->stmts[index]->tag != Ist_IMark; index--)
        if (is_load(block->stmts[index]))
            return true;
    return false;
}

/* Whether a handler may repair a fault, so that the program goes on from the middle of a block. Until the
 * program has one, instrument.c has VEX keep no register but the stack pointer up to date. */
static bool faults_may_resume(void)
{
    return VG_(clo_px_file_backed) != VexRegUpdSpAtMemAccess;
}

/* VEX puts a load off until its value is needed, if that is only once, as it is with the flags gone. A fault
 * would then find registers that later instructions wrote. VEX moves nothing past a hint, which has no code.
 */
static void pin_loads(IRSB *block)
{
    IRStmt **statements = block->stmts;
    Int count = block->stmts_used;
    block->stmts_size = 2 * count + 1;
    block->stmts = LibVEX_Alloc(block->stmts_size * sizeof(IRStmt *));
    block->stmts_used = 0;
    for (Int i = 0; i < count; i++) {
        addStmtToIRSB(block, statements[i]);
        if (is_load(statements[i]))
            addStmtToIRSB(block, IRStmt_AbiHint(ir_word(0), 0, ir_word(0)));
    }
}

static void remove_dead_flags(IRSB *block, Addr start)
{
    FlagUse code = flag_use_around(start);
    UInt live = flags_read_at(&code, block->jumpkind,
                              block->next->tag == Iex_Const ? block->next->Iex.Const.con : NULL);
    bool tested = false;     /* a conditional exit follows */
    bool may_resume = false; /* at the instruction that holds the statement */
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
        } else if (statement->tag == Ist_IMark) {
            /* After a fault, a new block starts here, which has only the stored flags to go by. */
            if (may_resume && live != ALL_FLAGS && !flag_use_is_none(&code, statement->Ist.IMark.addr))
                live = ALL_FLAGS;
            may_resume = false;
        } else if (faults_may_resume()) {
            may_resume |= accesses_memory(statement);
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
    if (!exact_flags && faults_may_resume())
        pin_loads(block);
    place_instruction_pointer(block, start);
}
