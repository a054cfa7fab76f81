#include "tool/vex/stack_moves.h"

#include "tool/run/state.h"
#include "libvex.h"

StackMoves stack_moves_begin(const IRSB *block)
{
    size_t count = block->tyenv->types_used + 1;
    return (StackMoves){.origins = VG_(memset)(LibVEX_Alloc(count), ORIGIN_OTHER, count)};
}

static Origin origin_of_atom(const StackMoves *moves, const IRExpr *atom)
{
    return atom->tag == Iex_RdTmp ? moves->origins[atom->Iex.RdTmp.tmp] : ORIGIN_OTHER;
}

static Origin origin_of_operation(const StackMoves *moves, IROp op, const IRExpr *first, const IRExpr *second)
{
    Origin left = origin_of_atom(moves, first), right = origin_of_atom(moves, second);
    bool commutes = op == IR_WORD_OP(Add) || op == IR_WORD_OP(And);
    if (commutes || op == IR_WORD_OP(Sub)) {
        if (left == ORIGIN_SP || (commutes && right == ORIGIN_SP))
            return ORIGIN_SP;
        if (left == ORIGIN_FP && second->tag == Iex_Const)
            return ORIGIN_FP;
    }
    return left == ORIGIN_LOADED || right == ORIGIN_LOADED ? ORIGIN_LOADED : ORIGIN_OTHER;
}

static Origin origin_of(const StackMoves *moves, const IRExpr *value)
{
    switch (value->tag) {
    case Iex_Get:
        if (value->Iex.Get.offset == offsetof(Guest, registers.ARCH_SP))
            return ORIGIN_SP;
        return value->Iex.Get.offset == offsetof(Guest, registers.ARCH_FP) ? ORIGIN_FP : ORIGIN_OTHER;
    case Iex_Load:
        return ORIGIN_LOADED;
    case Iex_Binop:
        return origin_of_operation(moves, value->Iex.Binop.op, value->Iex.Binop.arg1, value->Iex.Binop.arg2);
    default:
        return origin_of_atom(moves, value);
    }
}

bool stack_moves_see(StackMoves *moves, const IRStmt *statement)
{
    if (statement->tag == Ist_WrTmp)
        moves->origins[statement->Ist.WrTmp.tmp] = origin_of(moves, statement->Ist.WrTmp.data);
    if (statement->tag != Ist_Put || statement->Ist.Put.offset != offsetof(Guest, registers.ARCH_SP))
        return false;
    Origin origin = origin_of_atom(moves, statement->Ist.Put.data);
    if (origin == ORIGIN_SP || origin == ORIGIN_FP)
        return false;
    moves->moved = true;
    moves->loaded = origin == ORIGIN_LOADED;
    return true;
}
