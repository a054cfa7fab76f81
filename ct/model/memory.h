/* Growable arrays, and an arena for the many small records that live as long as the run. */
#ifndef MODEL_MEMORY_H
#define MODEL_MEMORY_H

#include "model/host.h"

/* All zeros is an empty array. Pushing may move the items. */
#define ARRAY(Item)                                                                                          \
    struct {                                                                                                 \
        Item *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

#define array_push(array, ...)                                                                               \
    do {                                                                                                     \
        if ((array)->count == (array)->capacity)                                                             \
            (array)->items = memory_grow((array)->items, &(array)->capacity, sizeof *(array)->items);        \
        (array)->items[(array)->count] = (__VA_ARGS__);                                                      \
        (array)->count++;                                                                                    \
    } while (0)

#define array_release(array)                                                                                 \
    (host_release((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

void *memory_grow(void *items, size_t *capacity, size_t item_size);

/* Zeroed memory that is never released. */
void *memory_keep(size_t size);
char *memory_keep_text(const char *text, size_t length);

#endif
