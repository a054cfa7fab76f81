/* The registers that VEX does not keep as the CPU does.
 *
 * VEX rounds the x87 registers to 64 bits, keeps only the rounding modes of the control words, and has none
 * of the registers of AVX-512. Copied code uses the real ones. While it is not running they wait in the
 * thread's shadow registers, which the core copies to a new thread, and saves and restores around a signal
 * handler. */
#ifndef TOOL_REGISTERS_H
#define TOOL_REGISTERS_H

#include "tool/direct/machine.h"

/* These go around a run of copied code, for Machine.guest. With `starts_handler`, the thread gets the clean
 * floating-point state that the kernel gives a signal handler. */
void registers_load(ThreadId tid, bool starts_handler);
void registers_store(void);

/* The kernel's thread behind this id is a new one. */
void registers_forget_thread(ThreadId tid);

/* If the block reads or writes VEX's version of those registers, makes it bring that up to date first. */
IRSB *registers_prepare_block(IRSB *block);

/* Whether the CPU has registers that the program's xsave leaves out, since CPUID did not tell of them. A call
 * through the lazy resolver would lose the upper halves of its arguments. */
bool registers_are_hidden(void);
/* Saves or restores those, after the program has done so with the others at this address. */
void registers_follow_state(Address buffer, bool saves);

/* The core leaves the floating-point part of a signal's frame unset, and ignores what a handler puts there. A
 * handler that masks a trap and returns would then get the same trap for ever. The first of these fills that
 * part before the handler's first instruction, and the others go around the call of sigreturn. */
void registers_show_to_handler(ThreadId tid);
void registers_before_return(ThreadId tid);
void registers_after_return(ThreadId tid);

#endif
