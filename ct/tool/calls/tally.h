/* What is kept of the calls that have ended: for each traced function and trunk, the number of calls in each
 * bin of cost, and the slowest few. Its size depends on how much the costs vary, not on the number of calls.
 * With a timeline, it also has the values of the calls that are long enough to be on that. */
#ifndef TOOL_CALLS_TALLY_H
#define TOOL_CALLS_TALLY_H

#include "tool/calls/values.h"
#include "tool/dump/write_records.h"

/* A function that is traced. */
typedef struct {
    Function *function;
    struct signature *signature;
    size_t value_words; /* as values_size gives it */
    struct Tally *last; /* the one that its last call went into */
} Traced;

typedef struct {
    Traced *traced;
    uint64_t *values;
    uint64_t clock, cost;
    uint32_t thread, context;
    enum call_ending ending;
} Call;

/* The call's values are copied if it is kept. */
void tally_add(const Call *call, const Trunk *trunk);
/* The same for its span on the timeline, which is that of `frame` and ends now. */
void tally_add_span(const Call *call, const Stack *stack, const Frame *frame);

/* Writes the values for the span of a call that is still open. */
void tally_write_open_span(Records *records, const Call *call, const Stack *stack, const Frame *frame);

/* For the hooks and the members of an Observer that have the same names. */
void tally_write(Records *records);
void tally_zero(const Thread *only);
void tally_pin(void);
void tally_moved(const uint32_t *new_ids);

#endif
