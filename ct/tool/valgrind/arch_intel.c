/* What amd64 and x86 have in common: the same call instructions, which push the return address. */
#include "tool/valgrind/arch.h"

#if defined(VGA_amd64) || defined(VGA_x86)

IRJumpKind arch_jump_kind(IRJumpKind kind, Address last_instruction)
{
    (void)last_instruction;
    return kind;
}

IRExpr *arch_guest_argument(IRSB *block)
{
    (void)block;
    return IRExpr_GSPTR();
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

bool arch_frame_is_intact(Address outer_sp, Address return_address)
{
    Address slot = outer_sp - ARCH_RETURN_SLOT;
    return core_is_readable(slot, sizeof(Address)) && *(const Address *)slot == return_address;
}

#endif
