/* Names for code that no file describes, from the program's requests or its perf map.
 *
 * As a rule a name is only stored (named_ranges.h). If something has already run in its range, the code map,
 * the links and the translations must also forget that code. Translations can be discarded only in requests
 * and around system calls, so names may change only then. */
#ifndef TOOL_NAMED_CODE_H
#define TOOL_NAMED_CODE_H

#include "model/code.h"

/* Returns false, and does nothing, if a file describes the code at `start`. With `may_be_late`, functions
 * that have already run there without a name take this one, unless their code has been overwritten. */
bool named_code_add(Address start, Address end, const char *name, bool may_be_late);
/* Forgets, whole, each named range that overlaps this one. */
void named_code_remove(Address start, Address end);

#endif
