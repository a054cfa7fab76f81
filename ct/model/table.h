/* A hash table from a pair of numbers to a pointer. All zeros is an empty table. */
#ifndef MODEL_TABLE_H
#define MODEL_TABLE_H

#include "model/host.h"

typedef struct {
    uint64_t first, second;
    void *value; /* NULL in a free entry */
} TableEntry;

typedef struct {
    TableEntry *entries;
    size_t count, capacity;
} Table;

void *table_get(const Table *table, uint64_t first, uint64_t second);
/* Adds or replaces. The value is not NULL. */
void table_put(Table *table, uint64_t first, uint64_t second, void *value);
void table_remove(Table *table, uint64_t first, uint64_t second);
void table_clear(Table *table);

/* A key for a table of texts. Texts that collide are told apart by counting up the second number. */
uint64_t table_hash_text(const char *text);

#endif
