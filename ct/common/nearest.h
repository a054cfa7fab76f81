/* The names that a glob came nearest to matching.
 *
 * The distance is the number of typing mistakes between the glob and the best stretch of the name, so `rank`
 * is near `ns::rank(int)`. Among equals, a stretch of whole words wins, and then the shorter name. */
#ifndef COMMON_NEAREST_H
#define COMMON_NEAREST_H

#include <stddef.h>
#include <stdint.h>

enum { NEAREST_SHOWN = 3 };

typedef struct {
    const char *name;
    uint32_t distance;
    size_t length;
} NearName;

/* Set `glob`, and leave the rest zero. */
typedef struct {
    const char *glob;
    NearName best[NEAREST_SHOWN]; /* nearest first */
    size_t count;
} Nearest;

/* Keeps the name, not a copy, if it is among the nearest so far. Only the first 255 bytes of the glob and
 * 1,024 of the name are compared. */
void nearest_consider(Nearest *nearest, const char *name);

#endif
