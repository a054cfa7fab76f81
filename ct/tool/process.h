/* What the program does to its own process: system calls, fork, exec, and mapping and unmapping code. */
#ifndef TOOL_PROCESS_H
#define TOOL_PROCESS_H

#include "tool/valgrind/core.h"

void process_init(void);

/* The core calls these around each system call. */
void process_before_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count);
void process_after_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count, SysRes result);

/* Whether the system call with this number is one of the forms of exec. */
bool process_is_exec(UInt number);
/* From the before_exec hooks on: whether the next program will run under the tool too. */
bool process_exec_is_traced(void);

#endif
