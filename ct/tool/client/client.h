/* A request from ctrace.h, and the checked ways to reach the memory that it points to. */
#ifndef TOOL_CLIENT_H
#define TOOL_CLIENT_H

#include "tool/valgrind/core.h"

#include "include/ctrace.h"

typedef struct {
    ThreadId tid; /* the recorder's thread */
    const char *name;
    const UWord *arguments;
} Request;

typedef struct {
    char bytes[CTRACE_MAX_TEXT + 1];
} ClientText;

/* Warns, with the request's name and place, and gives `error` back. Only a request's first few are shown. */
Word client_refuse(const Request *request, Word error, const char *format, ...) PRINTF_CHECK(3, 4);

/* These warn if they return false. `what` names the argument. */
bool client_read_text(const Request *request, const char *what, Addr address, ClientText *text);
bool client_can_write(const Request *request, const char *what, Addr start, UWord count, SizeT item_size);

/* Whether --private keeps the text at this address out of the profile: all but a program's constants. */
bool client_is_private(Addr address);

#endif
