/* The answers to monitor commands. */
#ifndef TOOL_REPLY_H
#define TOOL_REPLY_H

#include "tool/valgrind/core.h"

/* Sends a line of reply. Control characters, which users' text may hold, are escaped. */
void monitor_reply(const char *format, ...) PRINTF_CHECK(1, 2);

#endif
