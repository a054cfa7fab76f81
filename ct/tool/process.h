/* What the program does to its own process: fork, exec, and mapping and unmapping code. */
#ifndef TOOL_PROCESS_H
#define TOOL_PROCESS_H

#include "tool/valgrind/core.h"

void process_init(void);

/* Around each system call. For the first, the calling thread is the recorder's. */
void process_before_syscall(UInt number, const UWord *arguments);
void process_after_syscall(UInt number);

#endif
