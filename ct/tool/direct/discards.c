#include "tool/direct/discards.h"

#include "tool/valgrind/core.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_tooliface.h"

/* With a smaller granule, fewer unchanged copies die when a program patches its code, but it needs more of
 * the core's translations. */
enum { GRANULE = 1024 };

/* With this bit, a granule's start is an address that no code can have. */
#define NOWHERE ((Address)1 << 63)

typedef ARRAY(uint32_t) Dependents;

static struct {
    void (*kill)(uint32_t copy);
    Table granules; /* start -> Dependents */
    ARRAY(Address) new_granules;
} discards;

static void note_discard(Addr address, VexGuestExtents extents)
{
    (void)extents;
    Dependents *dependents = table_get(&discards.granules, address ^ NOWHERE, 0);
    if (!dependents)
        return;
    table_remove(&discards.granules, address ^ NOWHERE, 0);
    for (size_t i = 0; i < dependents->count; i++)
        discards.kill(dependents->items[i]);
    array_release(dependents);
    host_release(dependents);
}

void discards_init(void (*kill)(uint32_t copy))
{
    discards.kill = kill;
    VG_(needs_superblock_discards)(note_discard);
}

void discards_watch(Address start, Address end, uint32_t copy)
{
    for (Address granule = VG_ROUNDDN(start, GRANULE); granule < end; granule += GRANULE) {
        Dependents *dependents = table_get(&discards.granules, granule, 0);
        if (!dependents) {
            dependents = host_allocate(sizeof *dependents);
            table_put(&discards.granules, granule, 0, dependents);
            array_push(&discards.new_granules, granule);
        }
        array_push(dependents, copy);
    }
}

void discards_tell_core(void)
{
    static const uint8_t trap[] = {0x0f, 0x0b}; /* ud2 */
    while (discards.new_granules.count) {
        Address granule = discards.new_granules.items[--discards.new_granules.count];
        VexGuestExtents extents = {.base = {granule}, .len = {GRANULE}, .n_used = 1};
        VG_(am_set_segment_hasT)(granule);
        VG_(add_to_transtab)(&extents, granule ^ NOWHERE, (Addr)trap, sizeof trap, False, -1, 0);
    }
}

void discards_forget_copies(void)
{
    for (size_t i = 0; i < discards.granules.capacity; i++) {
        Dependents *dependents = discards.granules.entries[i].value;
        if (dependents)
            dependents->count = 0;
    }
}
