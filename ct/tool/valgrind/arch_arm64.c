/* arm64. A call leaves the stack pointer alone and puts the return address in a register. */
#include "tool/valgrind/arch.h"

#include "tool/valgrind/ir.h"

enum { INSTRUCTION = 4 };

static bool is_direct_call(uint32_t instruction)
{
    return instruction >> 26 == 0x25; /* BL */
}

static bool is_indirect_call(uint32_t instruction)
{
    return (instruction & 0xfffffc1f) == 0xd63f0000; /* BLR */
}

/* The signed field of `width` bits that starts at bit `low`. */
static int64_t signed_field(uint32_t instruction, int low, int width)
{
    return (int64_t)((uint64_t)instruction << (64 - low - width)) >> (64 - width);
}

IRJumpKind arch_jump_kind(IRJumpKind kind, Address last_instruction)
{
    /* VEX says that a plain B is a call too. */
    uint32_t instruction = kind == Ijk_Call ? *(const uint32_t *)last_instruction : 0;
    return kind == Ijk_Call && !is_direct_call(instruction) && !is_indirect_call(instruction) ? Ijk_Boring
                                                                                              : kind;
}

/* VEX cannot pass its pointer to the registers on this architecture, but keeps it in x21. */
void *arch_arm64_guest(void);
__asm__(".pushsection .text\n"
        ".balign 4\n"
        "arch_arm64_guest: mov x0, x21\n"
        "    ret\n"
        ".popsection");

IRExpr *arch_guest_argument(IRSB *block)
{
    IRTemp guest = newIRTemp(block->tyenv, IR_WORD);
    addStmtToIRSB(block, IRStmt_Dirty(unsafeIRDirty_1_N(guest, 0, "arch_arm64_guest", arch_arm64_guest,
                                                        mkIRExprVec_0())));
    return IRExpr_RdTmp(guest);
}

CallKind arch_call_before(Address address, Address *start, Address *target)
{
    *start = address - INSTRUCTION;
    if (address % INSTRUCTION || !core_is_readable(*start, INSTRUCTION))
        return NO_CALL;
    uint32_t instruction = *(const uint32_t *)*start;
    *target = *start + signed_field(instruction, 0, 26) * INSTRUCTION;
    return is_direct_call(instruction)     ? DIRECT_CALL
           : is_indirect_call(instruction) ? INDIRECT_CALL
                                           : NO_CALL;
}

/* adrp x16, page; ldr x17, [x16, #offset]; add x16, x16, #offset; br x17 */
Stub arch_read_stub(Address address)
{
    enum { LENGTH = 4, PAGE_SHIFT = 12 };
    if (!core_is_readable(address, LENGTH * INSTRUCTION))
        return (Stub){0};
    const uint32_t *code = (const uint32_t *)address;
    uint32_t offset = code[2] >> 10 & 0xfff;
    if ((code[0] & 0x9f00001f) != 0x90000010 || code[1] != (0xf9400211 | offset / 8 << 10) ||
        code[2] != (0x91000210 | offset << 10) || code[3] != 0xd61f0220)
        return (Stub){0};
    int64_t pages = signed_field(code[0], 5, 19) * 4 + (code[0] >> 29 & 3);
    return (Stub){LENGTH, ((address >> PAGE_SHIFT) + pages) << PAGE_SHIFT | offset, false,
                  LENGTH * INSTRUCTION};
}

IRExpr *arch_run_stub(IRSB *block, const Stub *stub)
{
    /* The lazy resolver reads x16. */
    IRExpr *target = ir_assign(block, IR_WORD, IRExpr_Load(Iend_LE, IR_WORD, ir_word(stub->slot)));
    addStmtToIRSB(block, IRStmt_Put(offsetof(VexGuestArchState, guest_X16), ir_word(stub->slot)));
    addStmtToIRSB(block, IRStmt_Put(offsetof(VexGuestArchState, guest_X17), target));
    return target;
}

/* A function saves its return address anywhere in its frame, so the top of the frame is searched. */
bool arch_frame_is_intact(Address outer_sp, Address return_address)
{
    enum { SEARCHED = 1024 };
    for (Address slot = outer_sp - sizeof slot; outer_sp - slot <= SEARCHED; slot -= sizeof slot) {
        if (!core_is_readable(slot, sizeof slot))
            return false;
        if (*(const Address *)slot == return_address)
            return true;
    }
    return false;
}
