/* Counts of the jumps within functions, for --collect-jumps, kept for each node of the call graph. */
#ifndef MODEL_JUMPS_H
#define MODEL_JUMPS_H

#include "model/shape.h"
#include "model/simulate/probe.h"

typedef struct Jump {
    const Probe *probe;
    Function
        *target_function; /* NULL until known. A jump to another function is a call, and is not written */
    ObjectOffset target;
    SourceLine line, target_line; /* the host fills these in before a dump */
    uint64_t executed, taken;
    struct Jump *next; /* of the same node */
} Jump;

/* All zeros is empty. */
typedef struct {
    Table index, by_node;
    ARRAY(Jump *) all;
} Jumps;

/* Finds the jump, or makes one that has only its probe. */
Jump *jumps_find(Jumps *jumps, const Node *node, const Probe *probe, Address target);
/* The list of the node's jumps. */
const Jump *jumps_of(const Jumps *jumps, const Node *node);
void jumps_zero(Jumps *jumps);
void jumps_zero_node(Jumps *jumps, const Node *node);

#endif
