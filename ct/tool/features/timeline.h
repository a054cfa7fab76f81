/* --timeline: feeds model/timeline.h from the recorder and from system calls, and writes its records. Nothing
 * here does anything unless the option is on. */
#ifndef TOOL_TRACING_H
#define TOOL_TRACING_H

#include "tool/dump/write_records.h"

void tracing_init(void);

void tracing_before_syscall(ThreadId tid, UInt number);
void tracing_after_syscall(ThreadId tid);

/* Writing changes nothing, since not every dump is followed by zeroing. */
void tracing_write(Records *records);
void tracing_zero(void);

#endif
