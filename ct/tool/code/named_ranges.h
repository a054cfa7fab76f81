/* The ranges of generated code that have a name. They never overlap. A range becomes a function only when it
 * is first looked up, so code that never runs costs one node of a balanced tree.
 *
 * The code map reads them. Only named_code.h changes them, since what already ran there must then be
 * forgotten. */
#ifndef TOOL_NAMED_RANGES_H
#define TOOL_NAMED_RANGES_H

#include "model/code.h"

typedef struct {
    Address start, end;
    Function *function; /* NULL until an address in it is looked up */
} NamedRange;

/* The range with this address, with its function set, or NULL. */
const NamedRange *named_ranges_find(Address address);

/* No other range may overlap it. The name is copied. */
void named_ranges_add(Address start, Address end, const char *name);
/* Removes a range that overlaps this one, and copies it to `removed`. Returns false if there is none. */
bool named_ranges_remove_one(Address start, Address end, NamedRange *removed);

/* Renames a generated function. A range that starts at its entry and has this name will be that function. */
void named_ranges_name_function(Function *function, const char *name);

#endif
