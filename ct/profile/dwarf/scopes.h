/* Finds the chain of inlined calls that leads to each of a list of object offsets. */
#ifndef PROFILE_SCOPES_H
#define PROFILE_SCOPES_H

#include "profile/dwarf/debug_file.h"
#include "profile/dwarf/die_names.h"

/* An offset, and what scopes_find learns about it. */
struct place {
    uint64_t offset;
    bool wants_name;   /* ask for `name` */
    const char *name;  /* of the real function around it, or NULL */
    uint32_t call;     /* the innermost inlined call around it, or 0 */
    uint32_t claimant; /* private: the serial number of the innermost DIE so far, or 0 */
};

struct inlined_function {
    struct die_name name;
    struct source_line definition;
    uint64_t key; /* it has no entry, so this tells it from others of the same name */
};

struct inlined_call {
    uint32_t parent; /* an earlier call, or 0 for the real function */
    uint32_t function;
    struct source_line site;
};

/* Functions and calls are numbered from 1, so the first item of each array is unused. */
struct scopes {
    GArray *functions, *calls;
    GStringChunk *texts;
};

/* `places` are sorted by offset, and all zeros but for `offset` and `wants_name`. The file has DWARF. */
struct scopes scopes_find(struct debug_file *file, struct place *places, uint32_t count);
void scopes_clear(struct scopes *scopes);

static inline const struct inlined_function *scopes_function(const struct scopes *scopes, uint32_t number)
{
    return &g_array_index(scopes->functions, struct inlined_function, number);
}

static inline const struct inlined_call *scopes_call(const struct scopes *scopes, uint32_t number)
{
    return &g_array_index(scopes->calls, struct inlined_call, number);
}

#endif
