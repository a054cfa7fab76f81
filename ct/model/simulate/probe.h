/* A *probe* is one thing that one instruction does and that has to be simulated: a fetch, a load, a branch.
 * Translations point at probes, so they are never released, and code that is translated again finds the same
 * ones. */
#ifndef MODEL_PROBE_H
#define MODEL_PROBE_H

#include "model/code.h"

/* With each kind, the value that generated code reports. */
typedef enum {
    PROBE_FETCH,       /* the key of the first byte that the previous instruction's line does not hold */
    PROBE_READ,        /* the address; the segment's counter counts the access itself */
    PROBE_WRITE,       /* the same */
    PROBE_LOOSE_READ,  /* the address, or 0 if it did not happen; no segment counts it */
    PROBE_LOOSE_WRITE, /* the same */
    PROBE_CONDITIONAL, /* whether it was taken */
    PROBE_INDIRECT,    /* the target */
    PROBE_ATOMIC,      /* nothing */
    PROBE_SYSTEM_CALL, /* nothing */
    PROBE_JUMP,        /* twice the target, plus one */
    PROBE_JUMP_IF,     /* twice the target, plus one if it was taken */
} ProbeKind;

/* A probe raises at most one event from each of these groups. It keeps the slots of all but the rare ones. */
typedef enum { SLOT_COUNT, SLOT_MISS, SLOT_LAST_MISS, SLOT_RARE } ProbeSlot;

typedef struct Probe {
    uint8_t kind;
    bool has_returned : 1; /* from a system call */
    uint16_t size;
    uint32_t id;
    Address address;            /* of the instruction */
    uint64_t *slots[SLOT_RARE]; /* of its counters, in plane 0; NULL until first used */

    /* Where it counts: for a PLT stub that is part of its caller's block, at the call site. */
    Function *function;
    ObjectOffset offset;
} Probe;

#endif
