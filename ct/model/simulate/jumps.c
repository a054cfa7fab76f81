#include "model/simulate/jumps.h"

Jump *jumps_find(Jumps *jumps, const Node *node, const Probe *probe, Address target)
{
    /* Targets that are 4 GB apart are not both in the probe's function. */
    uint64_t key = (uint64_t)node->id << 32 | (uint32_t)target;
    Jump *jump = table_get(&jumps->index, (uintptr_t)probe, key);
    if (jump)
        return jump;
    jump = memory_keep(sizeof *jump);
    jump->probe = probe;
    jump->next = table_get(&jumps->by_node, node->id, 0);
    table_put(&jumps->by_node, node->id, 0, jump);
    table_put(&jumps->index, (uintptr_t)probe, key, jump);
    array_push(&jumps->all, jump);
    return jump;
}

const Jump *jumps_of(const Jumps *jumps, const Node *node)
{
    return table_get(&jumps->by_node, node->id, 0);
}

void jumps_zero(Jumps *jumps)
{
    for (size_t i = 0; i < jumps->all.count; i++)
        jumps->all.items[i]->executed = jumps->all.items[i]->taken = 0;
}

void jumps_zero_node(Jumps *jumps, const Node *node)
{
    for (Jump *jump = (Jump *)jumps_of(jumps, node); jump; jump = jump->next)
        jump->executed = jump->taken = 0;
}
