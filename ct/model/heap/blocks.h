/* The live blocks of a heap, by address.
 *
 * Addresses are grouped into *zones* of 64 KiB, and each zone has a small hash table of its own. Blocks that
 * the program uses together are therefore close in the tool's memory too, an entry needs only the low bits
 * of its address, and no growth ever copies more than one zone. An entry takes 12 bytes and a table is at
 * least 3/8 full once it has grown, so a block costs 16 to 32 bytes. */
#ifndef MODEL_BLOCKS_H
#define MODEL_BLOCKS_H

#include "model/code.h"

#define BLOCK_SIZE_LIMIT ((uint64_t)1 << 48)

typedef struct {
    Address address;
    uint64_t size;  /* below BLOCK_SIZE_LIMIT */
    uint32_t owner; /* see owners.h; 0 means that there is no such block */
} Block;

/* All zeros is an empty set. */
typedef struct {
    Table zones; /* by number */
    struct Zone *last_used;
} Blocks;

/* Adds a block. Gives the one that was at its address, if any. */
Block blocks_put(Blocks *blocks, const Block *block);
/* Removes and gives the block at this address, if any. */
Block blocks_take(Blocks *blocks, Address address);
/* Starts to fetch the memory that a put or a take at this address will need. */
void blocks_prefetch(Blocks *blocks, Address address);
/* Removes them all, and passes each to `visit` unless that is NULL. */
void blocks_clear(Blocks *blocks, void (*visit)(const Block *block, void *data), void *data);

#endif
