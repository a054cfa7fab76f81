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
