/* Open addressing with linear probing, at most two thirds full. */
#include "model/table.h"

static size_t home(const Table *table, uint64_t first, uint64_t second)
{
    uint64_t hash = (first * 0x9e3779b97f4a7c15U + second) * 0xd6e8feb86659fd93U;
    return (size_t)(hash >> 32) & (table->capacity - 1);
}

/* The entry with this key, or the free one where it would go. */
static TableEntry *probe(const Table *table, uint64_t first, uint64_t second)
{
    for (size_t at = home(table, first, second);; at = (at + 1) & (table->capacity - 1)) {
        TableEntry *entry = &table->entries[at];
        if (!entry->value || (entry->first == first && entry->second == second))
            return entry;
    }
}

/* A large table is kept in huge pages, or nearly every lookup would miss the CPU's cache of page addresses.
 * This gives the size of those pages, or 0 for a small table. */
static size_t huge_size(const Table *table)
{
    size_t size = table->capacity * sizeof(TableEntry);
    return size > HOST_HUGE_PAGE / 2 ? (size + HOST_HUGE_PAGE - 1) / HOST_HUGE_PAGE * HOST_HUGE_PAGE : 0;
}

static void grow(Table *table)
{
    Table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : 16;
    table->entries = huge_size(table) ? host_reserve(huge_size(table), PAGES_HOT)
                                      : host_allocate(table->capacity * sizeof(TableEntry));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *probe(table, old.entries[i].first, old.entries[i].second) = old.entries[i];
    table_clear(&old);
}

void *table_get(const Table *table, uint64_t first, uint64_t second)
{
    return table->count ? probe(table, first, second)->value : NULL;
}

void table_put(Table *table, uint64_t first, uint64_t second, void *value)
{
    if (3 * (table->count + 1) > 2 * table->capacity)
        grow(table);
    TableEntry *entry = probe(table, first, second);
    table->count += !entry->value;
    *entry = (TableEntry){first, second, value};
}

void table_remove(Table *table, uint64_t first, uint64_t second)
{
    if (!table_get(table, first, second))
        return;
    size_t mask = table->capacity - 1;
    size_t hole = probe(table, first, second) - table->entries;
    /* Later entries of the run move up, unless that would put them before their home. */
    for (size_t at = (hole + 1) & mask; table->entries[at].value; at = (at + 1) & mask) {
        TableEntry *entry = &table->entries[at];
        if (((at - home(table, entry->first, entry->second)) & mask) >= ((at - hole) & mask)) {
            table->entries[hole] = *entry;
            hole = at;
        }
    }
    table->entries[hole].value = NULL;
    table->count--;
}

void table_clear(Table *table)
{
    if (huge_size(table))
        host_unreserve(table->entries, huge_size(table));
    else
        host_release(table->entries);
    *table = (Table){0};
}

uint64_t table_hash_text(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325U;
    while (*text)
        hash = (hash ^ (unsigned char)*text++) * 0x100000001b3U;
    return hash;
}
