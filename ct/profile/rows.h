/* A growing array of fixed-size rows that can be searched by key. A row's key is its first bytes, padding
 * included. Ids start at 1; row 0 exists, is zero, and stands for "none". */
#ifndef PROFILE_ROWS_H
#define PROFILE_ROWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct rows {
    char *data;
    size_t row_size, key_size;
    uint32_t end; /* one past the last id */
    uint32_t capacity;
    struct rows_slot *slots; /* a hash index of the rows below `indexed`, made by the first search */
    size_t slot_count;
    uint32_t indexed;
};

/* Both sizes are multiples of 4. */
void rows_init(struct rows *rows, size_t row_size, size_t key_size);
void rows_clear(struct rows *rows);
void rows_reserve(struct rows *rows, size_t capacity);

/* Adding a row may move all of them. */
static inline void *rows_at(const struct rows *rows, uint32_t id)
{
    return rows->data + id * rows->row_size;
}

/* Adds a row of zeros, whose id is `end - 1`. */
static inline void *rows_add(struct rows *rows)
{
    if (rows->end == rows->capacity)
        rows_reserve(rows, 2 * (size_t)rows->capacity);
    return memset(rows_at(rows, rows->end++), 0, rows->row_size);
}

/* The row with this id, after adding as many rows as that takes. */
static inline void *rows_extend_to(struct rows *rows, uint32_t id)
{
    while (id >= rows->end)
        rows_add(rows);
    return rows_at(rows, id);
}

/* The id of a row with this key, or 0. */
uint32_t rows_find(struct rows *rows, const void *key);

/* Like rows_find, but adds the row, zero past its key, if there is none. */
uint32_t rows_intern(struct rows *rows, const void *key);

/* Like rows_intern, but returns the row. */
static inline void *rows_get(struct rows *rows, const void *key)
{
    return rows_at(rows, rows_intern(rows, key));
}

/* The size is a multiple of 4. */
uint64_t rows_hash(const void *key, size_t size);

/* Forgets the index, after keys were changed. */
void rows_rekey(struct rows *rows);

/* Sorts the rows, stably and in linear time, by the uint32_t at offset `field`, which is below `group_end`.
 * Group G is then the ids from result[G] up to result[G + 1]. The result is freed with g_free. */
uint32_t *rows_group(struct rows *rows, size_t field, uint32_t group_end);

/* A plain array of zeros that may be large. Never NULL; freed with g_free. */
void *rows_allocate(size_t count, size_t size);

#endif
