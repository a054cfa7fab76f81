/* The arguments and the result of a watched call, for the members of an Observer.
 *
 * They are read from the running thread's registers, which hold what the program has just after the transfer.
 * VEX needs no telling: it has written every register back by a block's end or exit, which is where the
 * helpers are called. The exception is code that runs on into the next function with no jump, as only
 * hand-written assembly does. Its arguments may be stale. */
#ifndef TOOL_ARGUMENTS_H
#define TOOL_ARGUMENTS_H

#include "tool/valgrind/core.h"

#include "model/stack.h"

/* In Observer.enter, for a call: the argument with this index, from 0, of a function that takes only integers
 * and pointers of at most a word. One that should be on the stack and cannot be read is 0. */
UWord arguments_integer(const Frame *frame, unsigned index);

/* In Observer.leave: whether the frame ends by a return to its caller, its own or that of a function that it
 * tail-called. An exception, a longjmp and the end of its stack do not count. */
bool arguments_returned(const Stack *stack, const Frame *frame);

/* The integer or pointer that such a frame returns. */
UWord arguments_result(void);

/* Where the guest state holds the register with this number of DWARF's, or -1 if it is none that is read. */
int arguments_register_offset(uint64_t number);

/* The value of such a register; of a vector register, the low 64 bits. On x86, eax comes with edx above it,
 * as a 64-bit result has it. */
uint64_t arguments_register(uint64_t number);

#endif
