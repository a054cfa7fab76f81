/* Every event that can be recorded, in Callgrind's order.
 *
 * A run records some of them. Costs are stored and written by *column*: the event's position among those. */
#ifndef MODEL_EVENTS_H
#define MODEL_EVENTS_H

#include "model/host.h"

/* Each group of three is in the order of AccessKind. */
typedef enum {
    EVENT_IR,
    EVENT_DR,
    EVENT_DW,
    EVENT_I1MR,
    EVENT_D1MR,
    EVENT_D1MW,
    EVENT_ILMR,
    EVENT_DLMR,
    EVENT_DLMW,
    EVENT_ILDMR,
    EVENT_DLDMR,
    EVENT_DLDMW,
    EVENT_BC,
    EVENT_BCM,
    EVENT_BI,
    EVENT_BIM,
    EVENT_ACCESS_COST_1,
    EVENT_SPATIAL_LOSS_1,
    EVENT_ACCESS_COST_2,
    EVENT_SPATIAL_LOSS_2,
    EVENT_GE,
    EVENT_SYSTEM_COUNT,
    EVENT_SYSTEM_TIME,
    EVENT_SYSTEM_CPU_TIME,
    EVENT_ALLOCS,
    EVENT_ALLOC_BYTES,
    EVENT_TEMP_ALLOCS,
    EVENT_PEAK_BYTES,
    EVENT_LEAK_BYTES,
    EVENT_KINDS,
} Event;

/* The column of each event. Ir has column 0, and so has an event that is not recorded. */
typedef struct {
    uint8_t of[EVENT_KINDS];
} Columns;

#endif
