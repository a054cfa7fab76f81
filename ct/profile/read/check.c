/* Each check sums the same costs by two routes and compares them. */
#include "profile/read/check.h"

#include <inttypes.h>

#include "profile/costs.h"

static const char *name_of(const struct profile *profile, uint32_t function)
{
    return profile_function(profile, function)->name;
}

static char *check_edges(const struct profile *profile)
{
    for (uint32_t id = 1; id < profile->contexts.end; id++) {
        const struct context *context = profile_context(profile, id);
        const struct edge *edge = profile_edge(profile, context->edge);
        uint32_t above = profile_edge_owner(profile, profile_context(profile, context->parent)->edge);
        if (edge->caller != above)
            return g_strdup_printf("context %u (%.200s) is under '%.200s', but its edge comes from '%.200s'",
                                   id, name_of(profile, edge->callee), name_of(profile, above),
                                   name_of(profile, edge->caller));
    }
    for (uint32_t id = 1; id < profile->loops.end; id++) {
        const struct context_loop *loop = rows_at(&profile->loops, id);
        if (profile_context_function(profile, loop->context) !=
            profile_context_function(profile, loop->target))
            return g_strdup_printf("context %u loops to context %u, of another function", loop->context,
                                   loop->target);
    }
    return NULL;
}

static char *check_folding(const struct profile *profile)
{
    uint64_t costs[PROFILE_MAX_EVENTS], edge_costs[PROFILE_MAX_EVENTS] = {0};
    uint64_t calls = profile_folded(profile, costs), edge_calls = 0;
    for (uint32_t id = 1; id < profile->folded_edges.end; id++) {
        const struct folded_edge *folded = rows_at(&profile->folded_edges, id);
        edge_calls += folded->calls;
        costs_add(edge_costs, folded->costs, profile->event_count);
    }
    if (calls != edge_calls)
        return g_strdup_printf("the folded records have %" PRIu64
                               " calls, but the folded edges have %" PRIu64,
                               calls, edge_calls);
    for (uint32_t event = 0; event < profile->event_count; event++)
        if (costs[event] != edge_costs[event])
            return g_strdup_printf("the folded records have %" PRIu64
                                   " %s, but the folded edges have %" PRIu64,
                                   costs[event], profile->events[event], edge_costs[event]);
    return NULL;
}

static char *check_counters(const struct profile *profile, uint32_t event)
{
    g_autofree uint64_t *weight = rows_allocate(profile->counters.end, sizeof *weight);
    g_autofree uint64_t *own = rows_allocate(profile->contexts.end, sizeof *own);
    g_autofree uint64_t *counted = rows_allocate(profile->functions.end, sizeof *counted);
    g_autofree uint64_t *self = rows_allocate(profile->functions.end, sizeof *self);
    for (uint32_t id = 1; id < profile->counters.end; id++) {
        const struct counter *counter = profile_counter(profile, id);
        for (uint32_t index = 0; index < counter->item_count; index++)
            weight[id] += profile_item(profile, counter->first_item + index)->event == event;
    }
    for (uint32_t id = 1; id < profile->sets.end; id++) {
        const struct set_entry *entry = rows_at(&profile->sets, id);
        uint32_t function = profile_counter(profile, entry->counter)->function;
        if (entry->context &&
            function != profile_edge_owner(profile, profile_context(profile, entry->context)->edge))
            return g_strdup_printf("a set of context %u holds counter %u, of the other function '%.200s'",
                                   entry->context, entry->counter, name_of(profile, function));
        own[entry->context] += entry->count * weight[entry->counter];
        counted[function] += entry->count * weight[entry->counter];
    }
    for (uint32_t id = 1; id < profile->contexts.end; id++) {
        const struct context *context = profile_context(profile, id);
        self[profile_edge_owner(profile, context->edge)] += context->self[event];
        if (own[id] > context->self[event])
            return g_strdup_printf("the sets of context %u (%.200s) hold %" PRIu64
                                   " %s, more than its self cost of %" PRIu64,
                                   id, name_of(profile, profile_context_function(profile, id)), own[id],
                                   profile->events[event], context->self[event]);
    }
    for (uint32_t id = 1; id < profile->folded_edges.end; id++) {
        const struct folded_edge *folded = rows_at(&profile->folded_edges, id);
        self[profile_edge_owner(profile, folded->edge)] += folded->costs[event];
    }
    for (uint32_t id = 0; id < profile->functions.end; id++)
        if (counted[id] != self[id])
            return g_strdup_printf("the counters of function %u (%.200s) sum to %" PRIu64
                                   " %s, but its self cost is %" PRIu64,
                                   id, name_of(profile, id), counted[id], profile->events[event], self[id]);
    return NULL;
}

static char *check_threads(const struct profile *profile)
{
    int event = profile_find_event(profile, "Ir");
    uint64_t sum = 0;
    for (uint32_t id = 1; id < profile->threads.end; id++)
        sum += profile_thread(profile, id)->instructions;
    if (event >= 0 && sum != profile->totals[event])
        return g_strdup_printf("the threads ran %" PRIu64 " instructions, but the total of Ir is %" PRIu64,
                               sum, profile->totals[event]);
    return NULL;
}

char *check_invariants(const struct profile *profile)
{
    char *fault = check_edges(profile);
    if (!fault)
        fault = check_folding(profile);
    for (uint32_t event = 0; event < profile->event_count && !fault; event++)
        fault = check_counters(profile, event);
    return fault ? fault : check_threads(profile);
}
