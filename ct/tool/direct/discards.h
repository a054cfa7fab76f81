/* Tells which copies must go when the core discards translations.
 *
 * The core discards them for many reasons: unmapping, a new protection, a redirection, a request from the
 * program, a breakpoint. It tells a tool only of the translations that it had. So for each *granule* of
 * memory that a copy was made from, the core is given a translation that never runs and claims to cover that
 * granule. Whatever would have discarded VEX's translation of those bytes then discards that one, and no list
 * of reasons is needed. */
#ifndef TOOL_DISCARDS_H
#define TOOL_DISCARDS_H

#include "model/code.h"

/* `kill` gets the number of each copy that must go, perhaps more than once. */
void discards_init(void (*kill)(uint32_t copy));

/* The copy depends on these bytes, which are the program's. */
void discards_watch(Address start, Address end, uint32_t copy);

/* Gives the core the translations for new granules. That can make it reuse the memory of old translations, so
 * it must wait until none is running. */
void discards_tell_core(void);

void discards_forget_copies(void);

#endif
