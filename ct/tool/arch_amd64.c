#include "tool/arch.h"

#include "tool/ir.h"

IRJumpKind arch_jump_kind(IRJumpKind kind, Address last_instruction)
{
    (void)last_instruction;
    return kind;
}

/* The length of `call *operand` (ff /2) that starts at `code`, or 0. */
static int indirect_call_length(const uint8_t *code)
{
    int mode = code[1] >> 6, base = code[1] & 7;
    if (code[0] != 0xff || (code[1] >> 3 & 7) != 2)
        return 0;
    if (mode == 3)
        return 2;
    bool indexed = base == 4;
    if (indexed)
        base = code[2] & 7;
    return 2 + indexed + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

CallKind arch_call_before(Address address, Address *start, Address *target)
{
    enum { LONGEST = 7, DIRECT_LENGTH = 5 };
    if (!core_is_readable(address - LONGEST, LONGEST + 1))
        return NO_CALL;
    const uint8_t *end = (const uint8_t *)address;
    if (end[-DIRECT_LENGTH] == 0xe8) {
        int32_t distance;
        __builtin_memcpy(&distance, end - sizeof distance, sizeof distance);
        *start = address - DIRECT_LENGTH;
        *target = address + distance;
        if (core_is_readable(*target, 1))
            return DIRECT_CALL;
    }
    for (int length = 2; length <= LONGEST; length++) {
        if (indirect_call_length(end - length) == length) {
            *start = address - length;
            return INDIRECT_CALL;
        }
    }
    return NO_CALL;
}

Stub arch_read_stub(Address address)
{
    enum { SHORTEST = 6, LONGEST = 11, BOUNDS_PREFIX = 0xf2 };
    static const uint8_t end_branch[] = {0xf3, 0x0f, 0x1e, 0xfa};
    if (!core_is_readable(address, LONGEST))
        return (Stub){0};
    const uint8_t *code = (const uint8_t *)address;
    bool marked = VG_(memcmp)(code, end_branch, sizeof end_branch) == 0;
    code += marked ? sizeof end_branch : 0;
    code += *code == BOUNDS_PREFIX;
    if (code[0] != 0xff || code[1] != 0x25) /* jmp *distance(%rip) */
        return (Stub){0};
    int32_t distance;
    __builtin_memcpy(&distance, code + 2, sizeof distance);
    return (Stub){1 + marked, (Address)code + SHORTEST + distance};
}

IRExpr *arch_run_stub(IRSB *block, const Stub *stub)
{
    return ir_assign(block, IR_WORD, IRExpr_Load(Iend_LE, IR_WORD, ir_word(stub->slot)));
}

bool arch_frame_is_intact(Address outer_sp, Address return_address)
{
    Address slot = outer_sp - ARCH_RETURN_SLOT;
    return core_is_readable(slot, sizeof(Address)) && *(const Address *)slot == return_address;
}
