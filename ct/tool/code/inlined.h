/* The calls that the compiler has inlined, which the symbolizer finds for object offsets. Reports look them
 * up by themselves, so the tool needs them only to describe a frame to the program, and for an object whose
 * file no report will find. */
#ifndef TOOL_INLINED_H
#define TOOL_INLINED_H

#include "tool/code/objects.h"

typedef struct {
    char *name;
    uint64_t key; /* tells it from others of the same name */
    SourceLine definition;
} InlinedFunction;

typedef struct InlinedCall {
    const struct InlinedCall *parent; /* NULL if the real function makes it */
    const InlinedFunction *function;
    SourceLine site;
} InlinedCall;

typedef struct {
    bool has_dwarf;
    InlinedFunction *functions;
    InlinedCall *calls; /* each after its parent */
    size_t function_count, call_count;
    const InlinedCall **innermost; /* for each offset that was asked about; NULL in the real function */
} Inlined;

/* The offsets are in increasing order. */
Inlined inlined_find(const Object *object, const uintptr_t *offsets, size_t count);
void inlined_release(Inlined *inlined);

/* The innermost call at a run-time address, or NULL. Unless it was asked for before, this waits for the
 * symbolizer. */
const InlinedCall *inlined_at(Address address);

#endif
