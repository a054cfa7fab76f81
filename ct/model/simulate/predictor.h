/* The branch predictors that Valgrind's manual describes for Cachegrind and Callgrind.
 *
 * A conditional branch is predicted by one of 16,384 two-bit counters, chosen by the low bits of its address
 * and the directions of the last few branches. An indirect branch is predicted to go where the last one with
 * the same low nine bits went. Returns are taken to be always right. All zeros is a predictor that has seen
 * nothing. */
#ifndef MODEL_PREDICTOR_H
#define MODEL_PREDICTOR_H

#include "model/host.h"

enum { PREDICTOR_ADDRESS_BITS = 7, PREDICTOR_HISTORY_BITS = 7, PREDICTOR_TARGETS = 512 };

typedef struct {
    uint32_t history;
    uint8_t counters[1 << PREDICTOR_HISTORY_BITS][1 << PREDICTOR_ADDRESS_BITS];
    uint64_t targets[PREDICTOR_TARGETS];
} Predictor;

/* Both learn from the branch, and say whether they were wrong. A `place` is the branch's address without the
 * low bits that alignment keeps at zero. */

static inline bool predictor_misses_direction(Predictor *predictor, uint32_t place, bool taken)
{
    uint8_t *counter = &predictor->counters[predictor->history][place % (1 << PREDICTOR_ADDRESS_BITS)];
    bool predicted = *counter >= 2;
    *counter += (taken & (*counter < 3)) - (!taken & (*counter > 0));
    predictor->history = (predictor->history << 1 | taken) % (1 << PREDICTOR_HISTORY_BITS);
    return predicted != taken;
}

static inline bool predictor_misses_target(Predictor *predictor, uint32_t place, uint64_t target)
{
    uint64_t predicted = predictor->targets[place % PREDICTOR_TARGETS];
    predictor->targets[place % PREDICTOR_TARGETS] = target;
    return predicted != target;
}

#endif
