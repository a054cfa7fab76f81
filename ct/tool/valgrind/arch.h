/* What following calls and returns needs to know about an architecture. Each has a file arch_NAME.c and a few
 * constants here; amd64 and x86 also share arch_intel.c. What differs for a single feature, such as the
 * numbers of system calls, is with that feature. */
#ifndef TOOL_ARCH_H
#define TOOL_ARCH_H

#include "tool/valgrind/core.h"
#include "libvex_ir.h"
#include "pub_tool_guest.h"

#include "model/code.h"

/* ARCH_RETURN_SLOT is how far a call moves the stack pointer. ARCH_UNWRAPPED_CALL is the length of the
 * sequence by which a wrapper calls the real function, which VEX understates on arm64. */
#if defined(VGA_amd64)
#define ARCH_SP guest_RSP
#define ARCH_FP guest_RBP
#define ARCH_RETURN_SLOT 8
#define ARCH_UNWRAPPED_CALL 19
#elif defined(VGA_x86)
#define ARCH_SP guest_ESP
#define ARCH_FP guest_EBP
#define ARCH_RETURN_SLOT 4
#define ARCH_UNWRAPPED_CALL 14
#elif defined(VGA_arm64)
#define ARCH_SP guest_XSP
#define ARCH_FP guest_X29
#define ARCH_RETURN_SLOT 0
#define ARCH_UNWRAPPED_CALL 20
#else
#error "ctrace does not support this architecture"
#endif

/* The kind of jump that ends a block, where Ijk_Call means a call that has a return address. */
IRJumpKind arch_jump_kind(IRJumpKind kind, Address last_instruction);

/* The argument by which a helper gets the running thread's registers. */
IRExpr *arch_guest_argument(IRSB *block);

typedef enum { NO_CALL, INDIRECT_CALL, DIRECT_CALL } CallKind;

/* The call instruction that ends at `address`, as far as the bytes before it tell. Sets its start and, for a
 * direct call, its target. */
CallKind arch_call_before(Address address, Address *start, Address *target);

/* A PLT stub that does nothing but jump through a slot of the global offset table. */
typedef struct {
    UInt instructions; /* 0 if the code is anything else */
    Address slot;
    bool relative; /* to the register that holds the table's address, on x86 */
    UInt size;     /* in bytes; every instruction but the last has four */
} Stub;

Stub arch_read_stub(Address address);
/* Adds what the stub does to the block, and gives where it jumps. */
IRExpr *arch_run_stub(IRSB *block, const Stub *stub);

/* Whether a frame's return address can still be on the stack: false once the memory was freed or reused. */
bool arch_frame_is_intact(Address outer_sp, Address return_address);

#endif
