/* What the steps of a merge pass on to each other. */
#ifndef PROFILE_ID_MAPS_H
#define PROFILE_ID_MAPS_H

#include <stdint.h>

/* For each id of a profile, the id in the sum that it has been added to. */
struct id_maps {
    const uint32_t *functions, *contexts, *edges, *counters;
};

#endif
