/* Changes in the middle of a stack, which the program asks for. The frames above the change stay open, and go
 * on in the contexts that their new paths have. The clock must have been charged. */
#ifndef MODEL_SPLICE_H
#define MODEL_SPLICE_H

#include "model/recorder.h"

/* Puts a label on the running stack, right above `below`. Frames and contexts may move. */
void splice_insert_label(Recorder *recorder, const Frame *below, Edge *edge, bool is_call);
void splice_remove_label(Recorder *recorder, Frame *label);

/* Frames of `from` that wait at one return address become frames of `to` that wait at another. */
typedef struct {
    Function *from, *to;
    Address return_address; /* the new one */
    ObjectOffset site;      /* of the call before it, or 0 */
} Substitution;

/* `callees` are the indices, in increasing order, of the frames whose return address has been changed. No
 * call is counted. Contexts may move. */
void splice_substitute(Recorder *recorder, Stack *stack, const Substitution *change, const size_t *callees,
                       size_t count);

#endif
