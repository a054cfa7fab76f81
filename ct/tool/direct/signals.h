/* Faults in copied code.
 *
 * The core's handlers for SIGSEGV and the like expect to run on Valgrind's stack, with the program's
 * registers in the Guest. So ctrace puts a handler of its own in front of them, on a signal stack. For a
 * fault in a copy it makes that copy take an exit. Once the Guest is as the instruction found it, the core's
 * handler is called, and delivers the signal or grows the stack. Other signals are blocked while the
 * program's code runs. */
#ifndef TOOL_SIGNALS_H
#define TOOL_SIGNALS_H

#include "tool/direct/machine.h"

/* Before each run of copied code. */
void signals_prepare(ThreadId tid);
/* After it. If it ended in a fault that the program gets, this does not return. */
void signals_finish(void);

/* At EXIT_FAULT: puts the Machine and the counts back to before the instruction, and gives its address. */
Address signals_undo_fault(void);

/* The kernel's thread behind this id is a new one. */
void signals_forget_thread(ThreadId tid);
/* The core may be about to change its handler for this signal, and insists on finding its own there. */
void signals_step_aside(UWord signal);

#endif
