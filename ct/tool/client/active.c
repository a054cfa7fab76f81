#include "tool/client/active.h"

#include "tool/follow/stack_walk.h"

typedef struct {
    bool (*matches)(const Function *function, const void *key);
    const void *key;
    Table indices; /* (function, offset) -> one more than its index in `places` */
    ActivePlaces places;
} Search;

static void search_stack(const LiveStack *live, void *data)
{
    Search *search = data;
    for (StackWalk walk = stack_walk_begin(live->stack, live->address); stack_walk_next(&walk);) {
        const CtraceFrame *place = &walk.place;
        if (place->kind == CTRACE_FRAME_TAIL_CALLER || !search->matches(walk.function, search->key))
            continue;
        Address instruction = place->entry ? stack_walk_instruction(place) : 0;
        intptr_t offset = instruction ? (intptr_t)(place->address - place->entry) : CTRACE_OFFSET_UNKNOWN;
        uintptr_t index = (uintptr_t)table_get(&search->indices, place->id, offset);
        if (!index) {
            array_push(&search->places, (ActivePlace){walk.function, instruction, {.offset = offset}});
            index = search->places.count;
            table_put(&search->indices, place->id, offset, (void *)index);
        }
        CtraceActiveOffset *sum = &search->places.items[index - 1].place;
        sum->count++;
        sum->running += place->kind == CTRACE_FRAME_RUNNING;
    }
}

static Int compare_places(const void *left, const void *right)
{
    const ActivePlace *a = left, *b = right;
    if (a->function != b->function)
        return a->function->id < b->function->id ? -1 : 1;
    return a->place.offset < b->place.offset ? -1 : a->place.offset > b->place.offset;
}

ActivePlaces active_find(bool (*matches)(const Function *function, const void *key), const void *key)
{
    Search search = {.matches = matches, .key = key};
    stack_walk_all(search_stack, &search);
    table_clear(&search.indices);
    VG_(ssort)(search.places.items, search.places.count, sizeof(ActivePlace), compare_places);
    return search.places;
}
