/* The static side of a profile: functions, and the edges between them.
 *
 * Nothing here holds a run-time address. A function is its object and its offset there, so a library that
 * is loaded again, or elsewhere, finds its functions and edges as it left them. Both live for the whole run.
 */
#ifndef MODEL_CODE_H
#define MODEL_CODE_H

#include "common/format.h"
#include "model/memory.h"
#include "model/table.h"

/* An address in the running program. */
typedef uintptr_t Address;

/* An address as the object's file gives it. In code that has no file it equals the run-time address. */
typedef struct {
    uintptr_t value;
} ObjectOffset;

/* File 0 means unknown. The tool numbers the files, and fills in the lines of code before a dump. */
typedef struct {
    uint32_t file, line;
} SourceLine;

/* The number that a record has in the part being written; it has none unless `part` is that part. */
typedef struct {
    uint32_t part, id;
} DumpId;

enum { MAX_EVENTS = 32, MAX_EDGES = 1 << 24 };

typedef enum {
    FUNCTION_CODE,
    FUNCTION_GENERATED,
    FUNCTION_STUB, /* the PLT of an object: a context only if no call site is there to take its cost */
    FUNCTION_ROOT, /* <coroutine> or <signal ...> */
    FUNCTION_LABEL,
} FunctionKind;

typedef struct Function {
    uint32_t id;
    FunctionKind kind;
    const char *name;
    ARRAY(const char *) aliases; /* its other names */
    struct Object *object;       /* the tool's; NULL for roots and labels */
    ObjectOffset offset;
    SourceLine line;
    uint32_t on_path;            /* occurrences on the tree's cursor */
    uint32_t watched;            /* the tool's bits; if any is set, observers hear of each entry and exit */
    uint32_t journaling;         /* the tool's: which of those it may note, and tell of later */
    struct Allocator *allocator; /* the host's record of how it allocates or frees, if it does */

    /* How the standard part of the file shows it: see shape.h. */
    uint32_t callers, recursions;
    bool skipped;
    struct Node *node; /* its first */

    /* See counters.h. */
    ARRAY(struct Counter *) counters;
    ARRAY(struct CounterSet *) planes; /* the set that holds each plane, from the first private one on */
    uint32_t sets_granted;

    DumpId dump;
} Function;

/* A call site and its callee. */
typedef struct Edge {
    uint32_t id;
    uint32_t on_path;       /* occurrences on the tree's cursor */
    uint32_t *pair_on_path; /* the same, shared by all edges between these two functions */
    Function *caller;       /* NULL at a root; never a label */
    Function *callee;
    struct Arc *arc; /* unless the profile is shaped */
    ObjectOffset site;
    SourceLine line;
    uint32_t flags;
    bool through_stub;
    bool is_unwatched;              /* observers need not hear of its calls, although its callee is watched */
    struct Counter **stub_counters; /* per event: what the stubs cost on the way to the callee */
    DumpId dump;
} Edge;

typedef struct {
    ARRAY(Function *) functions; /* by id */
    ARRAY(Edge *) edges;         /* by id; id 0 is no edge */
    Table edge_index, pairs;
} Code;

/* The name is kept, not copied. */
Function *code_add_function(Code *code, FunctionKind kind, const char *name);

/* Finds or makes the edge. A site of 0 is unknown. */
Edge *code_edge(Code *code, Function *caller, ObjectOffset site, Function *callee, uint32_t flags);

/* The function whose instructions run in a context of this edge. */
static inline Function *edge_running_function(const Edge *edge)
{
    return edge->callee->kind == FUNCTION_LABEL ? edge->caller : edge->callee;
}

#endif
