/* Adds to a superblock the code that fills the tape (model/simulate/tape.h). The instrumenter calls these as
 * it goes, and none adds anything unless some option needs the tape. */
#ifndef TOOL_PROBES_H
#define TOOL_PROBES_H

#include "tool/code/code_map.h"
#include "tool/run/state.h"
#include "tool/simulate/simulation.h"
#include "tool/valgrind/arch.h"
#include "tool/valgrind/ir.h"

#include "model/simulate/tape.h"

typedef struct {
    const IRSB *in;
    IRSB *out;
    const Extent *extent; /* these two follow the instrumenter */
    const Address *counted_at;

    Address instruction, next_instruction;
    bool has_exit;   /* the instruction so far */
    Address fetched; /* the line that the last fetch ended in; 0 before the first */
    bool begun;
    uint32_t entries;
    IRExpr *start;    /* locates the first entry since the last helper; NULL before there is one */
    uint32_t written; /* bytes of entries from there on */
    uint32_t committed;
} Probes;

/* With caches, the column that the segment's counter must raise for statement `index`, or 0. */
uint32_t probes_static_event(const IRSB *in, Int index);
/* At the start of a segment, adds its reads and writes to the tally. */
void probes_count_segment(Probes *probes, const Term *terms, size_t term_count);

/* Call after adding an instruction's IMark, and before adding any later statement. `in_segment` is false
 * between an exit and the next instruction. */
void probes_add(Probes *probes, Int index, bool in_segment);
/* Call after arch_run_stub, for the stub at `start`. The last segment counts its one read. */
void probes_add_stub(Probes *probes, Address start, const Stub *stub);
/* Call once the block's target is final. */
void probes_end(Probes *probes);
/* Call before anything that may change the context. If it returns true, the stretch must be closed first. */
bool probes_before_transfer(Probes *probes);
/* Adds a call that does so. `guard` is NULL if it always runs. */
void probes_add_close_stretch(Probes *probes, IRExpr *guard);

void probes_restart_tape(Guest *guest);

/* What that call does, for a helper that wants to save it. */
static inline void probes_close_stretch(Guest *guest)
{
    tape_close_stretch(simulation_tape, recorder.top, guest->position, guest->live.base);
    if (LIKELY_FALSE(guest->position.bytes >= TAPE_DRAIN_AT * sizeof(Entry)))
        probes_restart_tape(guest);
}

#endif
