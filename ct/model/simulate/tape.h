/* The tape: what generated code reports for simulation, and the loop that replays it.
 *
 * Generated code calls nothing to simulate. For each probe it appends an *entry* to a buffer, and for each
 * segment it adds the number of reads and writes to a *tally*. Before each transfer it closes a *stretch*:
 * the entries since the last one, which all ran in one context. So transfers keep their fast paths.
 *
 * Draining makes two passes. The first runs the entries through the first-level caches, in one flat loop
 * where a hit takes no branch, and sets the rest aside while the real CPU fetches what they will need. The
 * second finds the stretch of each of those, and charges its context and the instruction's counter. Stretches
 * point at contexts and planes, which only the general path moves, and that path drains first. */
#ifndef MODEL_TAPE_H
#define MODEL_TAPE_H

#include "model/events.h"
#include "model/recorder.h"
#include "model/simulate/jumps.h"
#include "model/simulate/line_use.h"
#include "model/simulate/predictor.h"

typedef struct {
    uint64_t value;
    uint64_t word; /* see tape_entry_word */
} Entry;

/* The tape starts again when a stretch closes past TAPE_DRAIN_AT entries. Generated code closes one at least
 * every TAPE_MOST_UNCHECKED entries. */
enum {
    TAPE_DRAIN_AT = 2048,
    TAPE_MOST_UNCHECKED = 32768,
    TAPE_CAPACITY = TAPE_DRAIN_AT + TAPE_MOST_UNCHECKED
};

/* The tally starts again with the buffer, so neither half overflows. */
enum { TALLY_READ = 1, TALLY_WRITE = 1 << 16 };

/* What generated code updates. All zeros is the start of the buffer. */
typedef struct {
    uintptr_t tally;
    uintptr_t bytes; /* of entries */
} TapePosition;

typedef struct {
    TapePosition end;
    char *base; /* of the plane that counted */
    Context *context;
    Edge *stub_edge; /* if it ran in a stub */
} Stretch;

/* An entry that the first pass has left to the second. */
typedef struct {
    uint16_t index;
    bool missed; /* the first level */
} Pending;

typedef struct {
    /* Set before tape_init. */
    Recorder *recorder;
    Columns columns;
    uint32_t instruction_shift; /* the low bits that are zero in the address of every instruction */
    /* The function that has the address, and its offset there; NULL if that is not known yet. */
    Function *(*locate)(Address address, ObjectOffset *offset);

    Stretch *open;      /* the next to be closed; the one before it always exists */
    Probe *system_call; /* the last that was drained */
    Table probes;
    ARRAY(Probe *) chunks; /* of probes, by id */
    uint32_t probe_count;
    Jumps jumps;
    LineUse use; /* its hierarchy is NULL unless use is tracked */
    Predictor predictor;
    Hierarchy hierarchy;
    Entry entries[TAPE_CAPACITY];
    Pending pending[TAPE_CAPACITY];
    Stretch stretches[TAPE_DRAIN_AT + 3]; /* the first tells how far the buffer has been drained */
} Tape;

/* The tape starts as all zeros. `caches` is NULL if they are not simulated. */
void tape_init(Tape *tape, const HierarchyOptions *caches);

/* Finds or makes the probe like `wanted`, of which only what identifies it is set. */
Probe *tape_probe(Tape *tape, const Probe *wanted);
/* The second word of the probe's entries. `size` is that of the access, as far as the entry's value covers
 * it. */
uint64_t tape_entry_word(const Tape *tape, const Probe *probe, uint32_t size);

/* Closes the open stretch, which ran in `top`, the recorder's top frame. An empty one is dropped. */
static inline void tape_close_stretch(Tape *tape, const Frame *top, TapePosition position, char *base)
{
    Stretch *stretch = tape->open;
    *stretch = (Stretch){position, base, top->context, top->flags & FRAME_STUB ? top->stub_edge : NULL};
    tape->open =
        stretch + ((position.bytes != stretch[-1].end.bytes) | (position.tally != stretch[-1].end.tally));
}

/* Replays and charges the closed stretches. */
void tape_drain(Tape *tape);
/* Drains, when no stretch is open, and goes back to the start of the buffer. */
void tape_restart(Tape *tape);

/* Empties the caches. The tape must be drained. */
void tape_flush_caches(Tape *tape);

/* Charges a cost to the probe's instruction and the top context of a thread, which must have a stack. */
void tape_charge_now(Tape *tape, const Thread *thread, Probe *probe, Event event, uint64_t cost);

#endif
