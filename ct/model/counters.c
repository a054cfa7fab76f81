#include "model/counters.h"

enum { SLOTS_PER_PAGE = (1 << PLANE_SHIFT) / sizeof(uint64_t) };

static void add_page(Counters *counters)
{
    counters->next_slot = host_reserve((size_t)PLANE_COUNT << PLANE_SHIFT, PAGES_SPARSE);
    counters->page_end = counters->next_slot + SLOTS_PER_PAGE;
}

void counters_init(Counters *counters)
{
    add_page(counters);
    counters->origin = (char *)counters->next_slot;
}

static bool same_terms(const Counter *counter, const Term *terms, size_t term_count)
{
    if (counter->term_count != term_count)
        return false;
    for (size_t i = 0; i < term_count; i++)
        if (counter->terms[i].distance != terms[i].distance || counter->terms[i].event != terms[i].event)
            return false;
    return true;
}

Counter *counters_intern(Counters *counters, Function *function, ObjectOffset start, const Term *terms,
                         size_t term_count, Edge *stub_edge)
{
    uint32_t hash = stub_edge ? stub_edge->id : 0;
    for (size_t i = 0; i < term_count; i++)
        hash = (hash * 31 + terms[i].distance) * 31 + terms[i].event;

    Counter *counter;
    for (; (counter = table_get(&counters->index, start.value, (uint64_t)function->id << 32 | hash)); hash++)
        if (counter->stub_edge == stub_edge && same_terms(counter, terms, term_count))
            return counter;

    if (counters->next_slot == counters->page_end)
        add_page(counters);
    counter = memory_keep(sizeof *counter + term_count * sizeof *terms);
    counter->slot = counters->next_slot++;
    counter->function = function;
    counter->stub_edge = stub_edge;
    counter->start = start;
    counter->index = function->counters.count;
    counter->term_count = term_count;
    for (size_t i = 0; i < term_count; i++)
        counter->terms[i] = terms[i];
    table_put(&counters->index, start.value, (uint64_t)function->id << 32 | hash, counter);
    array_push(&function->counters, counter);
    return counter;
}

CounterSet *counter_set_victim(const Function *function)
{
    if (function->planes.count < PLANE_COUNT - PLANE_FIRST_PRIVATE)
        return NULL;
    CounterSet *victim = function->planes.items[0];
    for (size_t i = 0; victim && i < function->planes.count; i++) {
        CounterSet *holder = function->planes.items[i];
        if (!holder || holder->last_used < victim->last_used)
            victim = holder;
    }
    return victim;
}

static void add_spilled(CounterSet *set, size_t index, uint64_t count)
{
    if (index >= set->spilled_count) {
        size_t wanted = set->function->counters.count;
        set->spilled = host_resize(set->spilled, wanted * sizeof *set->spilled);
        while (set->spilled_count < wanted)
            set->spilled[set->spilled_count++] = 0;
    }
    set->spilled[index] += count;
}

/* Empties the plane of `set` into the heap counts of `into`. Slots that are zero are only read, so that
 * their pages stay untouched. */
static void drain_plane(CounterSet *set, CounterSet *into)
{
    for (size_t i = 0; set->plane != PLANE_NONE && i < set->function->counters.count; i++) {
        uint64_t *slot = counter_slot(set->function->counters.items[i], set->plane);
        if (*slot) {
            if (into)
                add_spilled(into, i, *slot);
            *slot = 0;
        }
    }
}

static void free_plane(CounterSet *set)
{
    if (set->plane != PLANE_NONE)
        set->function->planes.items[set->plane - PLANE_FIRST_PRIVATE] = NULL;
    set->plane = PLANE_NONE;
}

/* Moves the set's counts to the heap and frees its plane. */
static void spill(CounterSet *set)
{
    drain_plane(set, set);
    free_plane(set);
}

void counter_set_acquire(CounterSet *set)
{
    REQUIRE(set->plane == PLANE_NONE);
    Function *function = set->function;
    CounterSet *victim = counter_set_victim(function);
    if (victim)
        spill(victim);
    size_t index = 0;
    while (index < function->planes.count && function->planes.items[index])
        index++;
    if (index == function->planes.count)
        array_push(&function->planes, NULL);
    function->planes.items[index] = set;
    set->plane = PLANE_FIRST_PRIVATE + index;
}

void counter_set_merge(CounterSet *set, CounterSet *into)
{
    REQUIRE(set->function == into->function);
    drain_plane(set, into);
    free_plane(set);
    for (size_t i = 0; i < set->spilled_count; i++)
        add_spilled(into, i, set->spilled[i]);
    host_release(set->spilled);
    host_release(set);
}

void counter_set_add(CounterSet *set, const Counter *counter, uint64_t count)
{
    if (set->plane == PLANE_NONE)
        add_spilled(set, counter->index, count);
    else
        *counter_slot(counter, set->plane) += count;
}

void counter_set_zero(CounterSet *set)
{
    drain_plane(set, NULL);
    host_release(set->spilled);
    set->spilled = NULL;
    set->spilled_count = 0;
}
