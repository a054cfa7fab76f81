/* Costs by address.
 *
 * A *counter* stands for a list of events at addresses in one function, typically the instructions of a
 * block. It has one slot in each of 64 *planes*, a page apart, and generated code increments the slot at
 * `base + constant`, where the base selects the plane. Pages cost memory only once touched.
 *
 * Each function hands out the planes by itself. Plane 0 is shared by its contexts; plane 1 takes what runs
 * while collection is off and is never read; each of the others is held by one *set*, which belongs to a
 * single context or, in a shaped profile, to a node. When planes run out, a set is spilled to the heap.
 *
 * Since a slot's address does not depend on the context's function, a wrong context can never corrupt memory
 * or the costs of lines. */
#ifndef MODEL_COUNTERS_H
#define MODEL_COUNTERS_H

#include "model/code.h"

enum { PLANE_SHARED, PLANE_SCRATCH, PLANE_FIRST_PRIVATE, PLANE_COUNT = 64, PLANE_NONE = PLANE_COUNT };
enum { PLANE_SHIFT = 12 };

/* One event at one address. */
typedef struct {
    int16_t distance; /* from the counter's start */
    uint8_t event;
    bool may_trap; /* the instruction can raise a signal by leaving its block */
    SourceLine line;
} Term;

typedef struct Counter {
    uint64_t *slot; /* in plane 0 */
    Function *function;
    Edge *stub_edge; /* set if this counts the stubs that the call at its address went through */
    ObjectOffset start;
    DumpId dump;
    uint32_t index; /* in function->counters */
    uint32_t term_count;
    Term terms[];
} Counter;

typedef struct CounterSet {
    Function *function;
    struct CounterSet *next; /* of the same node */
    uint32_t context;        /* its owner, or 0 if it is shared */
    uint32_t plane;
    uint64_t last_used; /* a clock value, which decides what is spilled */
    uint64_t *spilled;  /* by index in function->counters */
    size_t spilled_count;
} CounterSet;

typedef struct {
    char *origin; /* the base of plane 0 */
    uint64_t *next_slot, *page_end;
    Table index;
} Counters;

void counters_init(Counters *counters);

/* Finds or makes the counter, so that code that is translated again counts where it did before. */
Counter *counters_intern(Counters *counters, Function *function, ObjectOffset start, const Term *terms,
                         size_t term_count, Edge *stub_edge);

static inline uint64_t *counter_slot(const Counter *counter, uint32_t plane)
{
    return (uint64_t *)((char *)counter->slot + ((size_t)plane << PLANE_SHIFT));
}

/* The set that would lose its plane to another of this function, or NULL if a plane is free. */
CounterSet *counter_set_victim(const Function *function);
/* Gives a plane to a set that has none, spilling the victim if there is one. */
void counter_set_acquire(CounterSet *set);
/* Adds `set` to `into`, of the same function, and releases it. */
void counter_set_merge(CounterSet *set, CounterSet *into);
/* Adds to a counter of the set's function, whether or not the set holds a plane. */
void counter_set_add(CounterSet *set, const Counter *counter, uint64_t count);
void counter_set_zero(CounterSet *set);

/* The count of function->counters.items[index] in this set. */
static inline uint64_t counter_set_count(const CounterSet *set, size_t index)
{
    uint64_t count = index < set->spilled_count ? set->spilled[index] : 0;
    if (set->plane != PLANE_NONE)
        count += *counter_slot(set->function->counters.items[index], set->plane);
    return count;
}

#endif
