/* Names for code that no file describes, from the program's requests or its perf map.
 *
 * Named ranges never overlap. A range becomes a function when it first runs, so naming code costs one node of
 * a balanced tree. Only if something has already run in the range is there more to do: then the code map, the
 * links and the translations that knew it are *retired*. That discards translations, so ranges may change
 * only in requests and around system calls. */
#ifndef TOOL_NAMED_CODE_H
#define TOOL_NAMED_CODE_H

#include "tool/code/code_map.h"

/* Returns false, and does nothing, if a file describes the code at `start`. With `may_be_late`, functions
 * that have already run there without a name take this one, unless their code has been overwritten. */
bool named_code_add(Address start, Address end, const char *name, bool may_be_late);
/* Forgets, whole, each named range that overlaps this one. */
void named_code_remove(Address start, Address end);

bool named_code_find(Address address, Extent *extent);

#endif
