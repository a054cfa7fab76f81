/* A zone's table uses open addressing with linear probing, and is at most three quarters full. */
#include "model/heap/blocks.h"

enum { ZONE_BITS = 16, FIRST_SLOT_BITS = 2 };

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t offset : ZONE_BITS;
    uint64_t size : 64 - ZONE_BITS;
    uint32_t owner; /* 0 in a free slot */
} Slot;

typedef struct Zone {
    Address number;
    uint32_t count, slot_bits;
    Slot slots[];
} Zone;

static inline uint32_t slot_mask(const Zone *zone)
{
    return (1U << zone->slot_bits) - 1;
}

/* Multiplying by the golden ratio spreads out the evenly spaced addresses that allocators give. */
static inline uint32_t home(const Zone *zone, uint16_t offset)
{
    return offset * 0x9e3779b1U >> (32 - zone->slot_bits);
}

/* The slot with this offset, or the free one where it would go. */
static inline Slot *probe(Zone *zone, uint16_t offset)
{
    uint32_t at = home(zone, offset);
    while (zone->slots[at].owner && zone->slots[at].offset != offset)
        at = (at + 1) & slot_mask(zone);
    return &zone->slots[at];
}

static inline Zone *find_zone(Blocks *blocks, Address number)
{
    if (!blocks->last_used || blocks->last_used->number != number)
        blocks->last_used = table_get(&blocks->zones, number, 0);
    return blocks->last_used;
}

/* Makes a zone, or replaces `old` with one of twice its size. */
static Zone *grow_zone(Blocks *blocks, Address number, Zone *old)
{
    uint32_t slot_bits = old ? old->slot_bits + 1 : FIRST_SLOT_BITS;
    Zone *zone = host_allocate(sizeof *zone + (sizeof(Slot) << slot_bits));
    *zone = (Zone){number, old ? old->count : 0, slot_bits};
    for (uint32_t at = 0; old && at <= slot_mask(old); at++)
        if (old->slots[at].owner)
            *probe(zone, old->slots[at].offset) = old->slots[at];
    host_release(old);
    table_put(&blocks->zones, number, 0, zone);
    return blocks->last_used = zone;
}

static inline Block block_in(const Zone *zone, const Slot *slot)
{
    return (Block){zone->number << ZONE_BITS | slot->offset, slot->size, slot->owner};
}

Block blocks_put(Blocks *blocks, const Block *block)
{
    Address number = block->address >> ZONE_BITS;
    Zone *zone = find_zone(blocks, number);
    if (LIKELY_FALSE(!zone || 4 * zone->count >= 3U << zone->slot_bits))
        zone = grow_zone(blocks, number, zone);
    Slot *slot = probe(zone, block->address);
    Block old = block_in(zone, slot);
    zone->count += !old.owner;
    *slot = (Slot){(uint16_t)block->address, block->size, block->owner};
    return old;
}

Block blocks_take(Blocks *blocks, Address address)
{
    Zone *zone = find_zone(blocks, address >> ZONE_BITS);
    Slot *slot = zone ? probe(zone, address) : NULL;
    if (!slot || !slot->owner)
        return (Block){0};
    Block block = block_in(zone, slot);
    /* Later slots of the run move up, unless that would put them before their home. */
    uint32_t mask = slot_mask(zone), hole = slot - zone->slots;
    for (uint32_t at = (hole + 1) & mask; zone->slots[at].owner; at = (at + 1) & mask) {
        if (((at - home(zone, zone->slots[at].offset)) & mask) >= ((at - hole) & mask)) {
            zone->slots[hole] = zone->slots[at];
            hole = at;
        }
    }
    zone->slots[hole].owner = 0;
    zone->count--;
    return block;
}

void blocks_prefetch(Blocks *blocks, Address address)
{
    const Zone *zone = find_zone(blocks, address >> ZONE_BITS);
    if (!zone)
        return;
    const Slot *slot = &zone->slots[home(zone, address)];
    __builtin_prefetch(slot, 1);
    __builtin_prefetch(slot + 2, 1); /* a run often goes on into the next cache line */
}

void blocks_clear(Blocks *blocks, void (*visit)(const Block *block, void *data), void *data)
{
    for (size_t i = 0; i < blocks->zones.capacity; i++) {
        Zone *zone = blocks->zones.entries[i].value;
        for (uint32_t at = 0; zone && visit && at <= slot_mask(zone); at++) {
            Block block = block_in(zone, &zone->slots[at]);
            if (block.owner)
                visit(&block, data);
        }
        host_release(zone);
    }
    table_clear(&blocks->zones);
    blocks->last_used = NULL;
}
