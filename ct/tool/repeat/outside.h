/* Notes of where something outside the process may have changed what it did. They are kept for the rest of
 * the run and go into every later part, since whatever follows may differ too. */
#ifndef REPEAT_OUTSIDE_H
#define REPEAT_OUTSIDE_H

#include "tool/dump/write_records.h"

/* Notes the cause, such as the name of a system call, with the thread's call path. */
void outside_note(ThreadId tid, const char *cause);
void outside_write(Records *records);

#endif
