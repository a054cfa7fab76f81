/* Monitor commands, which come from vgdb, from a debugger, or from the program's VALGRIND_MONITOR_COMMAND.
 * A command is one row of the table in monitor.c, which also drives `help`.
 *
 * They can arrive while every thread is blocked, so they belong to no thread. A line that starts with
 * "error: ", and is no heading of `active`, tells ctrace_control that the command failed. */
#ifndef TOOL_MONITOR_H
#define TOOL_MONITOR_H

#include "tool/valgrind/core.h"

/* Says whether the command is one of the tool's. */
bool monitor_handle(const char *line);

#endif
