/* The tape: what generated code reports for simulation, and the loop that replays it.
 *
 * Generated code calls nothing to simulate. For each probe it appends an *entry* to a buffer, and for each
 * segment it adds the number of reads and writes to a *tally*. Before each transfer it closes a *span*: the
 * entries since the last one, which all ran in one context. So transfers keep their fast paths.
 *
 * Draining replays the entries in one flat loop in which a cache hit takes no branch. Only for a miss does it
 * look for the span, to charge the context and the instruction's counter. Spans point at contexts and planes,
 * which only the general path moves, and that path drains first. */
#ifndef MODEL_TAPE_H
#define MODEL_TAPE_H

#include "model/events.h"
#include "model/jumps.h"
#include "model/line_use.h"
#include "model/predictor.h"
#include "model/recorder.h"

typedef struct {
    uint64_t value;
    uint64_t probe_and_reach; /* see tape_entry_word */
} Entry;

/* A block starts only if at most TAPE_DRAIN_AT entries wait. The size of a translation bounds what it adds.
 */
enum { TAPE_DRAIN_AT = 512, TAPE_BLOCK_ENTRIES = 8192, TAPE_CAPACITY = TAPE_DRAIN_AT + TAPE_BLOCK_ENTRIES };

#define TALLY_READ ((uint64_t)1)
#define TALLY_WRITE ((uint64_t)1 << 32)

/* What generated code updates. All zeros is the start of the buffer. */
typedef struct {
    uint64_t tally;
    uintptr_t bytes; /* of entries */
} TapePosition;

typedef struct {
    TapePosition end;
    char *base; /* of the plane that counted */
    Context *context;
    Edge *stub_edge; /* if it ran in a stub */
} Span;

typedef struct {
    /* Set before tape_init. */
    Recorder *recorder;
    Columns columns;
    uint32_t instruction_shift; /* the low bits that are zero in the address of every instruction */
    SourceLine (*source_line)(Address address);
    /* Whether the address is in the function, and then its offset. */
    bool (*locate)(const Function *function, Address address, ObjectOffset *offset);

    Span *open;         /* the next to be closed; the one before it always exists */
    Probe *system_call; /* the last that was drained */
    Table probes;
    Jumps jumps;
    LineUse use; /* its hierarchy is NULL unless use is tracked */
    Predictor predictor;
    Hierarchy hierarchy;
    Entry entries[TAPE_CAPACITY];
    Span spans[TAPE_CAPACITY + 2]; /* the first marks how far the buffer has been drained */
} Tape;

/* The tape starts as all zeros. `caches` is NULL if they are not simulated. */
void tape_init(Tape *tape, const HierarchyOptions *caches);

/* Finds or makes the probe like `wanted`, of which only what identifies it is set. */
Probe *tape_probe(Tape *tape, const Probe *wanted);
/* The second word of the probe's entries. `size` is that of the access, as far as the entry's value covers
 * it. */
uint64_t tape_entry_word(const Tape *tape, const Probe *probe, uint32_t size);

/* Closes the open span, which ran in the recorder's top frame. An empty one is dropped. */
static inline void tape_close_span(Tape *tape, TapePosition position, char *base)
{
    Span *span = tape->open;
    const Frame *top = tape->recorder->top;
    *span = (Span){position, base, top->context, top->flags & FRAME_STUB ? top->stub_edge : NULL};
    tape->open = span + ((position.bytes != span[-1].end.bytes) | (position.tally != span[-1].end.tally));
}

/* Replays and charges the closed spans. */
void tape_drain(Tape *tape);
/* Drains, when no span is open, and goes back to the start of the buffer. */
void tape_restart(Tape *tape);

/* Empties the caches. The tape must be drained. */
void tape_flush_caches(Tape *tape);

/* Charges a cost to the probe's instruction and the recorder's top context. */
void tape_charge_now(Tape *tape, Probe *probe, Event event, uint64_t cost);

#endif
