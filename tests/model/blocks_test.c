/* The table of live blocks against a plain array, through random puts and takes. */
#include "model/heap/blocks.h"

#include <assert.h>
#include <stdlib.h>

enum { PLACES = 150000, STEPS = 1000000 };

static Block expected[PLACES];

/* Every byte of two zones, then a block in each of many zones, the highest ones included. */
static Address address_of(size_t place)
{
    return place < 2 << 16 ? place : -(Address)(place << 17) + place % 5;
}

static void assert_same(Block found, Block wanted)
{
    assert(found.owner == wanted.owner);
    assert(!found.owner || (found.address == wanted.address && found.size == wanted.size));
}

static void subtract(const Block *block, void *sum)
{
    *(uint64_t *)sum -= block->address + block->size + block->owner;
}

int main(void)
{
    Blocks blocks = {0};
    for (uint32_t step = 1; step <= STEPS; step++) {
        size_t place = (size_t)rand() % PLACES;
        Block block = {0};
        if (rand() % 4 >= (step < STEPS / 2 ? 1 : 3)) {
            block = (Block){address_of(place), step % 7 ? step : BLOCK_SIZE_LIMIT - 1, step};
            assert_same(blocks_put(&blocks, &block), expected[place]);
        } else {
            assert_same(blocks_take(&blocks, address_of(place)), expected[place]);
        }
        expected[place] = block;
    }
    uint64_t sum = 0;
    for (size_t place = 0; place < PLACES; place++)
        sum += expected[place].address + expected[place].size + expected[place].owner;
    assert(sum != 0);
    blocks_clear(&blocks, subtract, &sum);
    assert(sum == 0 && !blocks_take(&blocks, address_of(0)).owner);
    return 0;
}
