/* Who allocated: the heap's events by call path and instruction.
 *
 * An *owner* is one allocating instruction in one context, as run by one thread. It keeps its own counts,
 * because its live bytes keep changing long after the allocation. They are put into the tree only while a
 * part is written, as self cost of the context at that instruction.
 *
 * A block can outlive its context. When an owner with blocks is folded, its *path* keeps the arc of each
 * folded context between it and the nearest survivor. Its costs then go where folding would have put them, so
 * those of every function and every caller-callee pair stay exact. */
#ifndef MODEL_OWNERS_H
#define MODEL_OWNERS_H

#include "model/events.h"
#include "model/recorder.h"

/* In the order of the events from EVENT_ALLOCS on. */
typedef enum { HEAP_ALLOCS, HEAP_BYTES, HEAP_TEMPORARY, HEAP_PEAK, HEAP_LIVE, HEAP_EVENTS } HeapEvent;

typedef struct {
    uint64_t counts[HEAP_EVENTS];
    uint64_t peak_number; /* the peak that counts[HEAP_PEAK] belongs to */
    uint64_t blocks;      /* that are live */
    uint32_t thread;      /* the host's id, which is small and may be reused */
    struct Path *path;    /* NULL if the owner is not in use */
    ObjectOffset site;
} Owner;

typedef struct {
    Recorder *recorder;
    uint32_t first_column; /* of the heap's events, which follow each other */
    uint64_t peak_number;  /* goes up at each new peak */
    ARRAY(Owner) all;      /* by id, from 1 */
    ARRAY(uint32_t) unused;
    Table index;         /* (context and thread, site) -> id, for those that are not folded */
    struct Path **paths; /* by context */
    size_t folded_since_sweep;
} Owners;

void owners_init(Owners *owners, Recorder *recorder, uint32_t first_column);
/* Forgets them all. */
void owners_clear(Owners *owners);

/* Finds or makes an owner, and gives its id. `site` is in the function that runs in the context. */
uint32_t owners_find(Owners *owners, const Context *context, ObjectOffset site, uint32_t thread);

/* The owner with this id, until the next owners_find. Its live bytes have not changed since it was last asked
 * for, so if there has been a peak meanwhile, they are its share of it. A peak thus costs no work itself. */
static inline Owner *owners_get(const Owners *owners, uint32_t id)
{
    Owner *owner = &owners->all.items[id];
    if (owner->peak_number != owners->peak_number) {
        owner->peak_number = owners->peak_number;
        owner->counts[HEAP_PEAK] = owner->counts[HEAP_LIVE];
    }
    return owner;
}

/* Puts all counts into the tree, and takes them out again. Nothing else may happen in between. */
void owners_charge(Owners *owners);
void owners_take_back(Owners *owners);

/* For Observer.pin: holding a share of `bytes` weighs as much as running that share of the instructions. */
void owners_weigh(const Owners *owners, uint64_t bytes);
/* For Observer.folding. */
void owners_fold(Owners *owners, const uint32_t *new_ids);

#endif
