/* Looks ahead in amd64 code, to see whether it sets all the arithmetic flags before it reads any. It knows
 * only the commonest instructions, and takes any other for a reader. */
#ifndef TOOL_AMD64_FLAG_USE_H
#define TOOL_AMD64_FLAG_USE_H

#include "tool/valgrind/core.h"

/* The code that may be looked at. */
typedef struct {
    Addr start, end;
} FlagUse;

void flag_use_init(void);

/* The mapping around `address` if it is an ELF file's and read-only, since other code can change. Else
 * nothing. */
FlagUse flag_use_around(Addr address);

bool flag_use_is_none(const FlagUse *code, Addr address);

#endif
