/* Short forms for building flat IR. */
#ifndef TOOL_IR_H
#define TOOL_IR_H

#include "tool/valgrind/core.h"
#include "libvex_ir.h"

#if VG_WORDSIZE == 8
#define IR_WORD Ity_I64
#define IR_WORD_OP(name) Iop_##name##64
#define IR_WORD_BELOW_OR_EQUAL Iop_CmpLE64U
#else
#define IR_WORD Ity_I32
#define IR_WORD_OP(name) Iop_##name##32
#define IR_WORD_BELOW_OR_EQUAL Iop_CmpLE32U
#endif

/* The name and the address of a helper, as a call of it takes them. */
#define IR_HELPER(function) #function, VG_(fnptr_to_fnentry)(function)

static inline IRExpr *ir_word(UWord value)
{
    return mkIRExpr_HWord(value);
}

static inline IRExpr *ir_u64(ULong value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static inline Addr ir_address(const IRConst *constant)
{
    return constant->tag == Ico_U64 ? (Addr)constant->Ico.U64 : constant->Ico.U32;
}

/* Whether the statement is one of the divisions of amd64 and x86, which can fault. */
static inline bool ir_divides(const IRStmt *statement)
{
    const IRExpr *value = statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;
    return value && value->tag == Iex_Binop && value->Iex.Binop.op >= Iop_DivModU64to32 &&
           value->Iex.Binop.op <= Iop_DivModS128to64;
}

static inline bool ir_only_raises_signal(const IRStmt *exit)
{
    return exit->Ist.Exit.jk == Ijk_SigSEGV || exit->Ist.Exit.jk == Ijk_SigBUS;
}

/* Tells VEX that the helper reads and writes these bytes of the registers. */
static inline void ir_declare_modified(IRDirty *call, UShort offset, UShort size)
{
    call->nFxState = 1;
    call->fxState[0].fx = Ifx_Modify;
    call->fxState[0].offset = offset;
    call->fxState[0].size = size;
    call->fxState[0].nRepeats = call->fxState[0].repeatLen = 0;
}

/* Puts the expression in a new temporary, and gives that. */
static inline IRExpr *ir_assign(IRSB *block, IRType type, IRExpr *value)
{
    IRTemp temporary = newIRTemp(block->tyenv, type);
    addStmtToIRSB(block, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

#endif
