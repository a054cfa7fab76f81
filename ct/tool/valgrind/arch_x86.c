/* 32-bit x86; arch_intel.c has the rest. */
#include "tool/valgrind/arch.h"

#include "tool/valgrind/ir.h"

Stub arch_read_stub(Address address)
{
    enum { JUMP = 6, LONGEST = 10, ABSOLUTE = 0x25, FROM_EBX = 0xa3 };
    static const uint8_t end_branch[] = {0xf3, 0x0f, 0x1e, 0xfb};
    if (!core_is_readable(address, LONGEST))
        return (Stub){0};
    const uint8_t *code = (const uint8_t *)address;
    bool has_end_branch = VG_(memcmp)(code, end_branch, sizeof end_branch) == 0;
    code += has_end_branch ? sizeof end_branch : 0;
    if (code[0] != 0xff || (code[1] != ABSOLUTE && code[1] != FROM_EBX)) /* jmp *slot or jmp *slot(%ebx) */
        return (Stub){0};
    Stub stub = {1 + has_end_branch, 0, code[1] == FROM_EBX, (Address)code + JUMP - address};
    __builtin_memcpy(&stub.slot, code + 2, sizeof stub.slot);
    return stub;
}

IRExpr *arch_run_stub(IRSB *block, const Stub *stub)
{
    IRExpr *slot = ir_word(stub->slot);
    if (stub->relative) {
        IRExpr *table =
            ir_assign(block, IR_WORD, IRExpr_Get(offsetof(VexGuestArchState, guest_EBX), IR_WORD));
        slot = ir_assign(block, IR_WORD, IRExpr_Binop(Iop_Add32, table, slot));
    }
    return ir_assign(block, IR_WORD, IRExpr_Load(Iend_LE, IR_WORD, slot));
}
