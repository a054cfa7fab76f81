/* Faults in copied code.
 *
 * The core's handlers for SIGSEGV and the like expect to run on Valgrind's stack, with the program's
 * registers in the Guest. So ctrace puts a handler of its own in front of them, on a signal stack. For a
 * fault in a copy it makes that copy take an exit. Once the Guest is as the instruction found it, the core's
 * handler is called, and delivers the signal or grows the stack. Other signals are blocked while the
 * program's code runs. */
#ifndef TOOL_FAULT_HANDLER_H
#define TOOL_FAULT_HANDLER_H

#include "tool/direct/machine.h"

/* Before each run of copied code. */
void fault_handler_prepare(ThreadId tid);
/* After it. If it ended in a fault that the program gets, this does not return. */
void fault_handler_finish(void);

/* At EXIT_FAULT: puts the Machine and the counts back to before the instruction, and gives its address. */
Address fault_handler_undo(void);

/* The kernel's thread behind this id is a new one. */
void fault_handler_forget_thread(ThreadId tid);
/* The core may be about to change its handler for this signal, and insists on finding its own there. */
void fault_handler_step_aside(UWord signal);

#endif
