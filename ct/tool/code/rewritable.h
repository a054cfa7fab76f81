/* Tells which code the program may change without a word to Valgrind. Such code is compared with what it was
 * each time that it runs.
 *
 * The core's default, --smc-check=all-non-file, trusts every mapping of a file. ctrace trusts only an
 * object's code that the program cannot write. So it also follows a library that patches a function, and a
 * JIT compiler that maps a memfd twice, once to write and once to run. */
#ifndef TOOL_REWRITABLE_H
#define TOOL_REWRITABLE_H

#include "model/code.h"

void rewritable_init(void);

/* `end` is the address after the code's last byte, and `sp` the running thread's stack pointer. */
bool rewritable_needs_check(Address start, Address end, Address sp);

/* Has the core apply the same rule to the block that VEX is about to translate. */
void rewritable_prepare_translation(Address address);

#endif
