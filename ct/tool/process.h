/* What the program does to its own process: fork, exec, and mapping and unmapping code. */
#ifndef TOOL_PROCESS_H
#define TOOL_PROCESS_H

#include "tool/core.h"

void process_init(void);

/* Around each system call. The thread is the recorder's. */
void process_before_syscall(ThreadId tid, UInt number, const UWord *arguments);
void process_after_syscall(ThreadId tid, UInt number, const UWord *arguments, SysRes result);

#endif
