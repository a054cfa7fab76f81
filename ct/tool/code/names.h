/* The names of the functions that files describe.
 *
 * A new function gets its *plain* name at once, from the core's demangler. The symbolizer later makes that
 * the *readable* name (see profile/dwarf/demangle.h), for all new functions together. Where the two differ,
 * the plain name stays as an alias. The other aliases are the names of the other symbols at the function's
 * entry. */
#ifndef TOOL_NAMES_H
#define TOOL_NAMES_H

#include "tool/code/objects.h"

/* Makes the function that starts at an offset. `symbol` is raw, or NULL if no symbol with a size starts
 * there. */
Function *names_add_function(Object *object, uintptr_t offset, const char *symbol);

/* Gives every function its readable names. It costs next to nothing if none is new. */
void names_settle(void);

/* Whether a readable name of the newest function might match the glob. This spares most functions a question
 * to the symbolizer while patterns are applied. */
bool names_might_match(const Function *function, const char *glob);

/* The name that Callgrind would give the function, which may have @@VERSION, or be "(below main)" or an
 * address. It is valid until the next demangling. */
const char *names_as_in_callgrind(const Function *function);

#endif
