/* Each table is translated in turn: the ids in a row are replaced by those of the target, and the row is
 * looked up there by its key. */
#include "profile/read/merge.h"

#include "profile/analysis/analysis.h"
#include "profile/costs.h"
#include "profile/read/levels.h"
#include "profile/read/merge_lists.h"

/* A row of an index, which finds a row of the sum by something other than that row's own key. */
struct indexed {
    uint64_t value;
    uint32_t owner; /* the end of the key */
    uint32_t id;
};

struct merger {
    struct profile *sum;
    struct levels levels;
    bool has_indexes;
    struct rows build_ids; /* objects, by the address of the build-id's text */
    struct rows entries;   /* functions, by offset and object */
    struct rows roots;     /* contexts, by edge and thread */
    struct rows counters;  /* by a hash of their items, and function */
};

/* For each id of `from`, the id in `into`. */
struct merge {
    struct merger *merger;
    struct profile *into;
    const struct profile *from;
    uint32_t *objects, *files, *functions, *positions, *scopes, *edges, *contexts, *counters;
};

/* Each index_ function returns the id known for its key. If there is none, that becomes `id`. */
static uint32_t index_intern(struct rows *index, uint64_t value, uint32_t owner, uint32_t id)
{
    struct indexed *row = rows_get(index, &(struct indexed){.value = value, .owner = owner});
    if (!row->id)
        row->id = id;
    return row->id;
}

static uint32_t index_build_id(struct merger *merger, const char *build_id, uint32_t id)
{
    return *build_id ? index_intern(&merger->build_ids, (uintptr_t)build_id, 0, id) : id;
}

static bool is_known_by_offset(const struct profile *profile, const struct function *function)
{
    return profile->has_paths && function->kind == FUNCTION_CODE && function->object;
}

/* Counters add up, so one whose hash is taken by another can do without the index. */
static uint32_t index_counter(struct merger *merger, const struct counter *counter, uint32_t id)
{
    const struct counter_item *items = profile_item(merger->sum, counter->first_item);
    size_t size = counter->item_count * sizeof *items;
    uint32_t known = index_intern(&merger->counters, rows_hash(items, size), counter->function, id);
    if (known == id)
        return id;
    const struct counter *other = profile_counter(merger->sum, known);
    bool is_same = other->item_count == counter->item_count &&
                   memcmp(items, profile_item(merger->sum, other->first_item), size) == 0;
    return is_same ? known : id;
}

static void make_indexes(struct merger *merger)
{
    const struct profile *profile = merger->sum;
    for (uint32_t id = 1; id < profile->objects.end; id++)
        index_build_id(merger, profile_object(profile, id)->build_id, id);
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        const struct function *function = profile_function(profile, id);
        if (is_known_by_offset(profile, function))
            index_intern(&merger->entries, function->offset, function->object, id);
    }
    for (uint32_t id = 1; id < profile->roots.end; id++) {
        const struct context_root *root = rows_at(&profile->roots, id);
        index_intern(&merger->roots, profile_context(profile, root->context)->edge, root->thread,
                     root->context);
    }
    for (uint32_t id = 1; id < profile->counters.end; id++)
        index_counter(merger, profile_counter(profile, id), id);
    merger->has_indexes = true;
}

static uint32_t *new_map(const struct rows *rows)
{
    return rows_allocate(rows->end, sizeof(uint32_t));
}

/* The same build in another folder, as on another machine, is the same object. */
static uint32_t merge_object(struct merger *merger, struct object object)
{
    struct profile *into = merger->sum;
    object.path = profile_text(into, object.path);
    object.build_id = profile_text(into, object.build_id);
    uint32_t id = rows_find(&into->objects, &object);
    if (!id)
        id = index_build_id(merger, object.build_id, into->objects.end);
    if (id == into->objects.end)
        *(struct object *)rows_add(&into->objects) = object;
    profile_object(into, id)->resolved &= object.resolved;
    return id;
}

/* One input may know a function's name, and another only its offset. */
static uint32_t merge_function(struct merger *merger, const struct function *function)
{
    struct profile *into = merger->sum;
    if (!is_known_by_offset(into, function) || rows_find(&into->functions, function))
        return profile_intern_function(into, function);
    uint32_t id = index_intern(&merger->entries, function->offset, function->object, into->functions.end);
    if (id == into->functions.end)
        *(struct function *)rows_add(&into->functions) = *function;
    else if (profile_is_nameless(into, id))
        *profile_function(into, id) = *function;
    return id;
}

static void merge_code(struct merge *merge)
{
    struct profile *into = merge->into;
    const struct profile *from = merge->from;
    for (uint32_t id = 1; id < from->objects.end; id++)
        merge->objects[id] = merge_object(merge->merger, *profile_object(from, id));
    for (uint32_t id = 1; id < from->files.end; id++)
        merge->files[id] = profile_intern_file(into, profile_file(from, id));
    for (uint32_t id = 1; id < from->functions.end; id++) {
        struct function function = *profile_function(from, id);
        function.name = profile_text(into, function.name);
        function.aliases = function.aliases ? profile_text(into, function.aliases) : NULL;
        function.object = merge->objects[function.object];
        function.file = merge->files[function.file];
        if (!from->has_paths)
            function.offset = function.file;
        merge->functions[id] = merge_function(merge->merger, &function);
    }
    for (uint32_t id = 1; id < from->positions.end; id++) {
        const struct position *position = profile_position(from, id);
        merge->positions[id] = profile_intern_position(into, merge->files[position->file], position->line);
    }
    for (uint32_t id = 1; id < from->scopes.end; id++) {
        const struct scope *scope = profile_scope(from, id);
        struct scope key = {merge->scopes[scope->parent], merge->functions[scope->function],
                            merge->positions[scope->position]};
        merge->scopes[id] = rows_intern(&into->scopes, &key);
    }
    for (uint32_t id = 1; id < from->edges.end; id++) {
        struct edge edge = *profile_edge(from, id);
        edge.caller = merge->functions[edge.caller];
        edge.callee = merge->functions[edge.callee];
        edge.position = merge->positions[edge.position];
        edge.scope = merge->scopes[edge.scope];
        merge->edges[id] = rows_intern(&into->edges, &edge);
    }
}

static uint32_t merge_root(struct merger *merger, uint32_t thread, uint32_t edge)
{
    struct profile *into = merger->sum;
    uint32_t id = index_intern(&merger->roots, edge, thread, into->contexts.end);
    if (id == into->contexts.end) {
        ((struct context *)rows_add(&into->contexts))->edge = edge;
        *(struct context_root *)rows_add(&into->roots) = (struct context_root){id, thread};
    }
    return id;
}

static void merge_tree(struct merge *merge)
{
    struct profile *into = merge->into;
    const struct profile *from = merge->from;
    const struct context_root *root = rows_at(&from->roots, 0);
    for (uint32_t id = 1; id < from->contexts.end; id++) {
        const struct context *context = profile_context(from, id);
        struct context key = {.parent = merge->contexts[context->parent],
                              .edge = merge->edges[context->edge]};
        merge->contexts[id] = key.parent ? rows_intern(&into->contexts, &key)
                                         : merge_root(merge->merger, (++root)->thread, key.edge);
        struct context *sum = profile_context(into, merge->contexts[id]);
        sum->calls += context->calls;
        costs_add(sum->self, context->self, into->event_count);
    }
    for (uint32_t id = 1; id < from->loops.end; id++) {
        const struct context_loop *loop = rows_at(&from->loops, id);
        rows_intern(&into->loops,
                    &(struct context_loop){merge->contexts[loop->context], merge->contexts[loop->target]});
    }
    for (uint32_t id = 1; id < from->folded.end; id++) {
        const struct context_folded *folded = rows_at(&from->folded, id);
        struct context_folded *sum = rows_get(&into->folded, &merge->contexts[folded->context]);
        sum->calls += folded->calls;
        costs_add(sum->costs, folded->costs, into->event_count);
    }
    for (uint32_t id = 1; id < from->folded_edges.end; id++) {
        const struct folded_edge *folded = rows_at(&from->folded_edges, id);
        struct folded_edge *sum = rows_get(&into->folded_edges, &merge->edges[folded->edge]);
        sum->calls += folded->calls;
        costs_add(sum->costs, folded->costs, 3 * into->event_count);
    }
}

static void merge_counters(struct merge *merge)
{
    struct profile *into = merge->into;
    const struct profile *from = merge->from;
    for (uint32_t id = 1; id < from->counters.end; id++) {
        const struct counter *old = profile_counter(from, id);
        struct counter counter = {merge->functions[old->function], into->items.end, old->item_count};
        for (uint32_t index = 0; index < old->item_count; index++) {
            const struct counter_item *old_item = profile_item(from, old->first_item + index);
            struct counter_item *item = rows_add(&into->items);
            item->offset = old_item->offset;
            item->event = old_item->event;
            item->position = merge->positions[old_item->position];
            item->scope = merge->scopes[old_item->scope];
        }
        merge->counters[id] = index_counter(merge->merger, &counter, into->counters.end);
        if (merge->counters[id] == into->counters.end)
            *(struct counter *)rows_add(&into->counters) = counter;
        else
            into->items.end = counter.first_item;
    }
    for (uint32_t id = 1; id < from->sets.end; id++) {
        const struct set_entry *entry = rows_at(&from->sets, id);
        struct set_entry key = {.context = merge->contexts[entry->context],
                                .counter = merge->counters[entry->counter]};
        ((struct set_entry *)rows_get(&into->sets, &key))->count += entry->count;
    }
}

static void merge_flat(struct merge *merge)
{
    struct profile *into = merge->into;
    const struct profile *from = merge->from;
    for (uint32_t id = 1; id < from->flat_costs.end; id++) {
        const struct flat_cost *cost = rows_at(&from->flat_costs, id);
        struct flat_cost key = {cost->offset, merge->functions[cost->function],
                                merge->positions[cost->position], cost->nested};
        costs_add(((struct flat_cost *)rows_get(&into->flat_costs, &key))->costs, cost->costs,
                  into->event_count);
    }
    for (uint32_t id = 1; id < from->flat_calls.end; id++) {
        const struct flat_call *call = rows_at(&from->flat_calls, id);
        struct flat_call key = {.edge = merge->edges[call->edge], .nested = call->nested};
        struct flat_call *sum = rows_get(&into->flat_calls, &key);
        sum->calls += call->calls;
        costs_add(sum->costs, call->costs, into->event_count);
    }
}

static void merge_spreads(struct merge *merge)
{
    uint32_t count = merge->into->event_count;
    for (uint32_t id = 1; id < merge->from->spreads.end; id++) {
        const struct spread *spread = rows_at(&merge->from->spreads, id);
        struct spread *sum = rows_get(&merge->into->spreads, &merge->functions[spread->function]);
        for (uint32_t list = 0; list < SPREAD_LISTS; list++) {
            uint64_t *costs = sum->costs + list * count;
            const uint64_t *more = spread->costs + list * count;
            if (!sum->inputs || list == SPREAD_SELF_SUM || list == SPREAD_INCLUSIVE_SUM)
                costs_add(costs, more, count);
            else if (list == SPREAD_SELF_MINIMUM || list == SPREAD_INCLUSIVE_MINIMUM)
                costs_lower_to(costs, more, count);
            else
                costs_raise_to(costs, more, count);
        }
        sum->inputs += spread->inputs;
    }
}

static bool can_merge(const struct profile *into, const struct profile *from, GError **error)
{
    const char *first = profile_input(into, 1)->path;
    g_autofree char *old_events = profile_join_events(into), *new_events = profile_join_events(from);
    if (strcmp(old_events, new_events) != 0) {
        g_set_error(error, PROFILE_ERROR, 0, "its events (%s) cannot be added to those of %s (%s)",
                    new_events, first, old_events);
        return false;
    }
    if (into->has_paths != from->has_paths) {
        g_set_error(error, PROFILE_ERROR, 0, "it has %s call tree, so it cannot be added to %s, which has %s",
                    from->has_paths ? "a" : "no", first, into->has_paths ? "one" : "none");
        return false;
    }
    for (uint32_t event = 0; event < into->event_count; event++)
        if (into->totals[event] > UINT64_MAX - from->totals[event]) {
            g_set_error(error, PROFILE_ERROR, 0, "the total of %s does not fit 64 bits", into->events[event]);
            return false;
        }
    return true;
}

/* Gives a profile of one input the spread of that input, which merging then combines with the others. */
static void measure_spread(struct profile *profile)
{
    if (profile->inputs.end > 2 || profile->spreads.end > 1)
        return;
    struct analysis *analysis = analysis_new(profile, &(struct filter){.real_frames = true}, NULL);
    const struct cost_table *functions = analysis_functions(analysis);
    uint32_t count = profile->event_count;
    for (uint32_t index = 0; index < functions->count; index++) {
        const struct cost_row *row = &functions->rows[index];
        struct spread *spread = rows_get(&profile->spreads, &row->id);
        spread->inputs = 1;
        for (uint32_t list = 0; list < SPREAD_LISTS; list++)
            memcpy(spread->costs + list * count, list < SPREAD_INCLUSIVE_MINIMUM ? row->self : row->inclusive,
                   count * sizeof(uint64_t));
    }
    analysis_free(analysis);
}

static void merge_profile(struct merger *merger, const struct profile *from, bool same_input)
{
    struct profile *into = merger->sum;
    if (!merger->has_indexes)
        make_indexes(merger);
    g_autofree uint32_t *objects = new_map(&from->objects), *files = new_map(&from->files);
    g_autofree uint32_t *functions = new_map(&from->functions), *positions = new_map(&from->positions);
    g_autofree uint32_t *scopes = new_map(&from->scopes), *edges = new_map(&from->edges);
    g_autofree uint32_t *contexts = new_map(&from->contexts), *counters = new_map(&from->counters);
    struct merge merge = {merger,    into,   from,  objects,  files,   functions,
                          positions, scopes, edges, contexts, counters};
    merge_code(&merge);
    merge_tree(&merge);
    merge_counters(&merge);
    struct id_maps maps = {functions, contexts, edges, counters};
    levels_merge(&merger->levels, into, from, &maps);
    merge_flat(&merge);
    merge_spreads(&merge);
    merge_lists(into, from, &maps, same_input);
    costs_add(into->totals, from->totals, into->event_count);
    into->has_addresses &= from->has_addresses;
    into->body_extras |= from->body_extras;
    into->separates_recursion |= from->separates_recursion;
}

struct merger *merger_new(void)
{
    struct merger *merger = g_new0(struct merger, 1);
    struct rows *indexes[] = {&merger->build_ids, &merger->entries, &merger->roots, &merger->counters};
    for (size_t index = 0; index < G_N_ELEMENTS(indexes); index++)
        rows_init(indexes[index], sizeof(struct indexed), offsetof(struct indexed, id));
    return merger;
}

bool merger_add(struct merger *merger, struct profile *more, bool same_file, GError **error)
{
    if (!merger->sum) {
        merger->sum = more;
        return true;
    }
    bool fits = can_merge(merger->sum, more, error);
    bool same_input = same_file && merger->sum->inputs.end == 2 && more->inputs.end == 2;
    if (fits && !same_input) {
        measure_spread(merger->sum);
        measure_spread(more);
    }
    if (fits) {
        levels_choose(&merger->levels, merger->sum, more, same_input);
        merge_profile(merger, more, same_input);
    }
    profile_free(more);
    return fits;
}

struct profile *merger_finish(struct merger *merger)
{
    struct profile *sum = merger->sum;
    rows_clear(&merger->build_ids);
    rows_clear(&merger->entries);
    rows_clear(&merger->roots);
    rows_clear(&merger->counters);
    levels_clear(&merger->levels);
    g_free(merger);
    return sum;
}
