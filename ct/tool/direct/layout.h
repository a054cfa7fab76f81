/* The numbers that the assembly shares with C. machine.c checks each against the structure that it describes.
 */
#ifndef TOOL_LAYOUT_H
#define TOOL_LAYOUT_H

#define MACHINE_RAX 0
#define MACHINE_RCX 8
#define MACHINE_RDX 16
#define MACHINE_RSI 24
#define MACHINE_BASE 32
#define MACHINE_LEFT 40
#define MACHINE_LAST 48
#define MACHINE_ORIGIN 56
#define MACHINE_TARGET 64
#define MACHINE_NEXT 72
#define MACHINE_SP 80
#define MACHINE_TOOL_SP 88
#define MACHINE_LIMIT 96
#define MACHINE_LONG_CALL 104
#define MACHINE_CONTEXTS 112
#define MACHINE_MODE 120
#define MACHINE_VECTORS 121
#define MACHINE_JUMP 124
#define MACHINE_EXIT 128
#define MACHINE_GUEST 136
#define MACHINE_EXTENDED 144
#define MACHINE_FLAGS 152
#define MACHINE_OWN_R10 160
#define MACHINE_OWN_R11 168

/* Machine.mode is 0 when the common routines may do a transfer, and otherwise says why not. */
#define MODE_GENERAL 1     /* every transfer takes the general path */
#define MODE_FRAMES_ONLY 2 /* collection is off */
#define MODE_TIMED 4       /* a frame needs the clock of its entry */
#define MODE_MOVED 8       /* Stack.moved is set */

/* Machine.vectors: the vector registers that the program can be using. */
#define VECTORS_SSE 0
#define VECTORS_AVX 1
#define VECTORS_WIDE 2

/* The exits that routines take. They need no record, so their number stands in Machine.exit. */
#define EXIT_CALL 1
#define EXIT_CALL_UNKNOWN 2
#define EXIT_RETURN 3
#define EXIT_JUMP 4
#define EXIT_JUMP_UNKNOWN 5
#define EXIT_FAULT 6

#define DIRECTION_FLAG 0x400
#define OVERFLOW_FLAG 0x800

#define GUEST_INTEGERS 16
#define GUEST_VECTORS 224
#define EXTENDED_UPPER 160
#define EXTENDED_HIGH 672
#define EXTENDED_MASKS 1696

#define RECORDER_TOP 0
#define RECORDER_LAST 8

#define FRAME_SIZE 56
#define FRAME_OUTER_SP 0
#define FRAME_RETURN_ADDRESS 8
#define FRAME_CONTEXT 16
#define FRAME_RESUME 24 /* 32 bits, under the 32 of the flags */
#define FRAME_FLAGS 28
#define FRAME_ENTERED 32
#define FRAME_FUNCTION 40 /* Frame.watched */
#define FRAME_IS_CHAINED 1
#define FRAME_IS_WATCHED 2

#define CONTEXT_SHIFT 5
#define CONTEXT_SELF 0
#define CONTEXT_CALLS 8
#define CONTEXT_PLANE 16 /* a byte, under the 24 bits of the edge */
#define CONTEXT_CHILD 20
#define CONTEXT_SIBLING 24
#define CONTEXT_IS_LOOP 0xff
#define CONTEXT_WARM_SHIFT 14
#define CONTEXT_PLANE_SHIFT 12

#define LINK_PARENT 0
#define LINK_CHILD 8
#define LINK_RETURN_ADDRESS 16
#define LINK_FAST_EDGE 32
#define LINK_JOURNAL_EDGE 36
#define LINK_EDGE 48

#define EDGE_CALLEE 24
#define FUNCTION_JOURNALING 72
#define FUNCTION_JOURNALS_RETURNS 2

#define JOURNAL_NEXT 0
#define JOURNAL_END (8 + 128 * ENTRY_SIZE)
#define ENTRY_SIZE 72
#define ENTRY_FUNCTION 0
#define ENTRY_OUTER_SP 8
#define ENTRY_CLOCK 16
#define ENTRY_CONTEXT 24
#define ENTRY_CALLER 32
#define ENTRY_VALUES 40

#define ROUTE_COUNT 16384
#define ROUTE_SHIFT 5
#define ROUTE_SITE 0
#define ROUTE_TARGET 8
#define ROUTE_LINK 16
#define ROUTE_CODE 24

/* The bytes of the `call` that follows a call of a routine, and of the first instruction at a resume point.
 */
#define CALL_SIZE 6
#define RESUME_STORE_SIZE 5

#endif
