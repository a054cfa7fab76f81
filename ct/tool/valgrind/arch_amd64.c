/* amd64; arch_intel.c has the rest. */
#include "tool/valgrind/arch.h"

#include "tool/valgrind/ir.h"

Stub arch_read_stub(Address address)
{
    enum { SHORTEST = 6, LONGEST = 11, BOUNDS_PREFIX = 0xf2 };
    static const uint8_t end_branch[] = {0xf3, 0x0f, 0x1e, 0xfa};
    if (!core_is_readable(address, LONGEST))
        return (Stub){0};
    const uint8_t *code = (const uint8_t *)address;
    bool has_end_branch = VG_(memcmp)(code, end_branch, sizeof end_branch) == 0;
    code += has_end_branch ? sizeof end_branch : 0;
    code += *code == BOUNDS_PREFIX;
    if (code[0] != 0xff || code[1] != 0x25) /* jmp *distance(%rip) */
        return (Stub){0};
    int32_t distance;
    __builtin_memcpy(&distance, code + 2, sizeof distance);
    return (Stub){1 + has_end_branch, (Address)code + SHORTEST + distance, false,
                  (Address)code + SHORTEST - address};
}

IRExpr *arch_run_stub(IRSB *block, const Stub *stub)
{
    return ir_assign(block, IR_WORD, IRExpr_Load(Iend_LE, IR_WORD, ir_word(stub->slot)));
}
