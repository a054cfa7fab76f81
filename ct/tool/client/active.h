/* The places where functions are active, over all stacks. */
#ifndef TOOL_ACTIVE_H
#define TOOL_ACTIVE_H

#include "tool/client/client.h"

#include "model/code.h"

typedef struct {
    const Function *function;
    Address instruction; /* for its source line; 0 if the place is unknown, as where a coroutine stopped */
    CtraceActiveOffset place;
} ActivePlace;

typedef ARRAY(ActivePlace) ActivePlaces;

/* The places of the functions that `matches` picks, by function and then offset. A function that has left by
 * a tail call is not active. The caller releases the array. */
ActivePlaces active_find(bool (*matches)(const Function *function, const void *key), const void *key);

#endif
