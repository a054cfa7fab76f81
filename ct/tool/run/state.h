/* The state that generated code shares with the rest of the tool. It is global, so that helpers need no
 * pointer to it.
 *
 * Any module may read the recorder. Only follow/ and the engines' fast paths assign to its fields. The others
 * change it through the model's functions, inside a change (see follow/threads.h). */
#ifndef TOOL_STATE_H
#define TOOL_STATE_H

#include "tool/valgrind/arch.h"

#include "model/recorder.h"
#include "model/simulate/tape.h"

extern Recorder recorder;

/* Sets the recorder up, once the options and the events are chosen. */
void state_init(void);

/* What every block touches lives in the running thread's shadow registers, where generated code reaches it
 * without loading an address. Signal frames save and restore those, so the recorder holds the true values
 * whenever generated code is not running. */
typedef struct {
    uint64_t clock;
    char *base; /* of the plane that counts */
} Live;

/* A thread's registers, as the core lays them out. */
typedef struct {
    VexGuestArchState registers;
    Live live;
    TapePosition position; /* zero whenever generated code is not running */
    uint64_t unread;       /* a write here makes VEX compute a value on the spot */
} Guest;

/* In a repeatable run, generated code goes back to the core at the first call, indirect jump or backward jump
 * after which the clock has reached `end`. While instrumentation is off, `unrecorded` counts and is tested in
 * place of the clock. */
typedef struct {
    uint64_t end, unrecorded;
    uint64_t overdue; /* a much later end, at which VEX also stops after a return: see repeat/stops.h */
    bool ended;       /* generated code sets it when it stops for this reason */
} Slice;

extern Slice slice;

static inline char *state_base(uint32_t plane)
{
    return recorder.counters.origin + ((size_t)plane << PLANE_SHIFT);
}

#endif
