/* The calls that the compiler has inlined, which the symbolizer finds for object offsets. Reports look them
 * up by themselves, so the tool needs them only to describe a frame to the program, and for an object whose
 * file no report will find. */
#ifndef TOOL_INLINED_H
#define TOOL_INLINED_H

#include "tool/code/objects.h"

typedef struct {
    const char *name;
    uint64_t key; /* tells it from others of the same name */
    SourceLine definition;
} InlinedFunction;

typedef struct InlinedCall {
    const struct InlinedCall *parent; /* NULL if the real function makes it */
    const InlinedFunction *function;
    SourceLine site;
} InlinedCall;

/* Sets the innermost call, or NULL, for each of an object's offsets, which are in increasing order. The calls
 * last as long as the run. False if the object has no DWARF. */
bool inlined_find(const Object *object, const uintptr_t *offsets, size_t count,
                  const InlinedCall **innermost);

/* The same for one run-time address. Unless it was asked for before, this waits for the symbolizer. */
const InlinedCall *inlined_at(Address address);

#endif
