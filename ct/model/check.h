/* Checks the invariants that tree.h, stack.h, parked.h and recorder.h state.
 *
 * It takes time in proportion to the contexts and frames, so a normal run never calls it. The unit tests do,
 * and so does the tool under --self-check. */
#ifndef MODEL_CHECK_H
#define MODEL_CHECK_H

#include "model/recorder.h"

typedef struct {
    const char *broken; /* the first condition that does not hold, or NULL */
    size_t visited;     /* contexts and frames */
} CheckResult;

/* May be called between any two operations on the recorder, but not by an Observer. */
CheckResult check_recorder(const Recorder *recorder);

#endif
