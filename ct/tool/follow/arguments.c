#include "tool/follow/arguments.h"

#include "tool/follow/reconcile.h"
#include "tool/follow/transfer.h"
#include "pub_tool_machine.h"
#include "pub_tool_threadstate.h"

#define AT(name) offsetof(VexGuestArchState, guest_##name)

/* Where the calling convention puts integers: the result first, then the arguments that are not on the stack.
 */
#if defined(VGA_amd64)
static const uint16_t registers[] = {AT(RAX), AT(RDI), AT(RSI), AT(RDX), AT(RCX), AT(R8), AT(R9)};
#elif defined(VGA_x86)
static const uint16_t registers[] = {AT(EAX)};
#elif defined(VGA_arm64)
static const uint16_t registers[] = {AT(X0), AT(X0), AT(X1), AT(X2), AT(X3), AT(X4), AT(X5), AT(X6), AT(X7)};
#endif

static UWord read_register(size_t offset)
{
    if (LIKELY_TRUE(transfer_guest))
        return *(const UWord *)((const char *)&transfer_guest->registers + offset);
    UWord value;
    VG_(get_shadow_regs_area)(VG_(get_running_tid)(), (UChar *)&value, 0, offset, sizeof value);
    return value;
}

UWord arguments_integer(const Frame *frame, unsigned index)
{
    size_t count = sizeof registers / sizeof *registers;
    if (index + 1 < count)
        return read_register(registers[index + 1]);
    const UWord *slot = (const UWord *)frame->outer_sp + (index + 1 - count);
    return core_is_readable((Addr)slot, sizeof *slot) ? *slot : 0;
}

bool arguments_returned(const Stack *stack, const Frame *frame)
{
    return stack == recorder.stack && frame->return_address &&
           frame->return_address == reconcile_return_target();
}

UWord arguments_result(void)
{
    return read_register(registers[0]);
}

int arguments_register_offset(uint64_t number)
{
    enum { VECTORS = 8 };
#if defined(VGA_amd64)
    enum { FIRST_VECTOR = 17, VECTOR_AT = AT(YMM0), VECTOR_SIZE = sizeof(U256) };
    static const uint16_t integers[] = {AT(RAX), AT(RDX), AT(RCX), AT(RBX), AT(RSI),
                                        AT(RDI), AT(RBP), AT(RSP), AT(R8),  AT(R9)};
    if (number < sizeof integers / sizeof *integers)
        return integers[number];
#elif defined(VGA_x86)
    enum { INTEGERS = 8, FIRST_VECTOR = 21, VECTOR_AT = AT(XMM0), VECTOR_SIZE = sizeof(U128) };
    if (number < INTEGERS)
        return (int)(AT(EAX) + number * sizeof(UWord));
#elif defined(VGA_arm64)
    enum { INTEGERS = 32, FIRST_VECTOR = 64, VECTOR_AT = AT(Q0), VECTOR_SIZE = sizeof(U128) };
    if (number < INTEGERS)
        return (int)(AT(X0) + number * sizeof(UWord));
#endif
    return number - FIRST_VECTOR < VECTORS ? (int)(VECTOR_AT + (number - FIRST_VECTOR) * VECTOR_SIZE) : -1;
}

uint64_t arguments_register(uint64_t number)
{
    int offset = arguments_register_offset(number);
    REQUIRE(offset >= 0);
#if defined(VGA_x86)
    uint64_t high = number == 0               ? read_register(AT(EDX))
                    : offset >= (int)AT(XMM0) ? read_register(offset + 4)
                                              : 0;
    return high << 32 | read_register(offset);
#else
    return read_register(offset);
#endif
}
