/* The contexts are put in lists of children; frames for
 * inlined calls and folded cost are spliced in; and one walk writes them all out in preorder.
 *
 * A context's own sets say exactly what its inlined frames and lines cost. So does a function's shared set if
 * only one context has a part in it. Any other shared set stays in the self cost of its sharers. */
#include "profile/analysis/expand.h"

#include "profile/costs.h"

/* A frame's place in the lists of children. The frames are numbered from 1: first the contexts, then the
 * `folded` records, and then the inlined frames. */
struct family {
    uint32_t first_child, next_sibling;
};

struct inlined_frame {
    uint32_t scope;
    uint64_t self[];
};

/* For a context that has sets, the self cost that they leave unexplained. */
struct rest {
    uint32_t context, first_entry, entry_end;
    uint64_t costs[]; /* two lists: what is in no set of its own, and what is in no inlined frame */
};

struct scope_frame {
    uint32_t context, frame;
};

struct expansion {
    struct profile *profile;
    struct analysis_state *state;
    uint32_t events, first_inlined;
    bool inlines;
    struct rows families, inlined_frames, rests;
    struct rows entries;  /* of struct set_entry: those that matter, by context */
    uint32_t *rest_ids;   /* by context */
    uint32_t *edge_owner; /* by edge */
    struct scope_frame *scope_frames;
    uint32_t *chain;
};

static struct family *family_of(const struct expansion *expansion, uint32_t frame)
{
    return rows_at(&expansion->families, frame);
}

static struct inlined_frame *inlined_at(const struct expansion *expansion, uint32_t frame)
{
    return rows_at(&expansion->inlined_frames, frame - expansion->first_inlined + 1);
}

static void adopt(struct expansion *expansion, uint32_t parent, uint32_t child)
{
    family_of(expansion, child)->next_sibling = family_of(expansion, parent)->first_child;
    family_of(expansion, parent)->first_child = child;
}

static uint32_t add_inlined(struct expansion *expansion, uint32_t parent, uint32_t scope)
{
    uint32_t frame = expansion->families.end;
    rows_add(&expansion->families);
    ((struct inlined_frame *)rows_add(&expansion->inlined_frames))->scope = scope;
    adopt(expansion, parent, frame);
    return frame;
}

/* The frame of a scope under a context. All the requests for one context must come together. */
static uint32_t scope_frame(struct expansion *expansion, uint32_t context, uint32_t scope)
{
    if (!expansion->inlines)
        return context;
    uint32_t missing = 0;
    for (; scope && expansion->scope_frames[scope].context != context;
         scope = profile_scope(expansion->profile, scope)->parent)
        expansion->chain[missing++] = scope;
    uint32_t frame = scope ? expansion->scope_frames[scope].frame : context;
    while (missing > 0) {
        scope = expansion->chain[--missing];
        frame = add_inlined(expansion, frame, scope);
        expansion->scope_frames[scope] = (struct scope_frame){context, frame};
    }
    return frame;
}

static const uint64_t *shared_part(const struct expansion *expansion, uint32_t context)
{
    uint32_t rest = expansion->rest_ids[context];
    return rest ? ((struct rest *)rows_at(&expansion->rests, rest))->costs
                : profile_context(expansion->profile, context)->self;
}

static struct rest *rest_of(struct expansion *expansion, uint32_t context)
{
    if (!expansion->rest_ids[context]) {
        expansion->rest_ids[context] = expansion->rests.end;
        struct rest *rest = rows_add(&expansion->rests);
        const uint64_t *self = profile_context(expansion->profile, context)->self;
        rest->context = context;
        costs_add(rest->costs, self, expansion->events);
        costs_add(rest->costs + expansion->events, self, expansion->events);
    }
    return rows_at(&expansion->rests, expansion->rest_ids[context]);
}

/* Finds the functions that have lines or inlined code. The sets of the others say nothing that a tree shows.
 */
static void find_detail(struct expansion *expansion)
{
    const struct profile *profile = expansion->profile;
    for (uint32_t id = 1; id < profile->counters.end; id++) {
        const struct counter *counter = profile_counter(profile, id);
        struct function_state *function = &expansion->state->functions[counter->function];
        const struct counter_item *items = profile_item(profile, counter->first_item);
        for (uint32_t index = 0; index < counter->item_count && !function->has_detail; index++)
            function->has_detail = items[index].position || items[index].scope;
    }
}

static void subtract_own_sets(struct expansion *expansion)
{
    const struct profile *profile = expansion->profile;
    for (uint32_t id = 1; id < profile->sets.end; id++) {
        const struct set_entry *entry = rows_at(&profile->sets, id);
        const struct counter *counter = profile_counter(profile, entry->counter);
        if (!entry->context || !expansion->state->functions[counter->function].has_detail)
            continue;
        struct rest *rest = rest_of(expansion, entry->context);
        for (uint32_t index = 0; index < counter->item_count; index++)
            costs_subtract(&rest->costs[profile_item(profile, counter->first_item + index)->event],
                           &entry->count, 1);
    }
}

static void find_sole_contexts(struct expansion *expansion)
{
    const struct profile *profile = expansion->profile;
    struct function_state *functions = expansion->state->functions;
    g_autofree uint32_t *sharer_counts = rows_allocate(profile->functions.end, sizeof *sharer_counts);
    for (uint32_t id = 1; id < profile->folded_edges.end; id++) {
        const struct folded_edge *folded = rows_at(&profile->folded_edges, id);
        if (costs_are_zero(folded->costs, expansion->events))
            continue;
        uint32_t owner = expansion->edge_owner[folded->edge];
        functions[owner].has_folded_self = true;
        functions[owner].has_label_sharer |= owner != profile_edge(profile, folded->edge)->callee;
    }
    for (uint32_t id = 1; id < profile->contexts.end; id++) {
        uint32_t edge = profile_context(profile, id)->edge, owner = expansion->edge_owner[edge];
        if (!functions[owner].has_detail || costs_are_zero(shared_part(expansion, id), expansion->events))
            continue;
        functions[owner].sole_context = sharer_counts[owner]++ || functions[owner].has_folded_self ? 0 : id;
        functions[owner].has_label_sharer |= owner != profile_edge(profile, edge)->callee;
    }
}

static void add_shared_costs(struct expansion *expansion, const struct counter *counter, uint64_t count)
{
    struct shared_cost *shared = NULL;
    for (uint32_t index = 0; index < counter->item_count; index++) {
        const struct counter_item *item = profile_item(expansion->profile, counter->first_item + index);
        struct shared_cost key = {counter->function, expansion->inlines ? item->scope : 0, item->position};
        if (!shared || shared->scope != key.scope || shared->position != key.position)
            shared = rows_get(&expansion->state->shared_costs, &key);
        shared->costs[item->event] += count;
    }
}

static void sort_out_sets(struct expansion *expansion)
{
    const struct profile *profile = expansion->profile;
    for (uint32_t id = 1; id < profile->sets.end; id++) {
        struct set_entry entry = *(struct set_entry *)rows_at(&profile->sets, id);
        const struct counter *counter = profile_counter(profile, entry.counter);
        const struct function_state *function = &expansion->state->functions[counter->function];
        if (!function->has_detail)
            continue;
        if (!entry.context && !function->sole_context) {
            add_shared_costs(expansion, counter, entry.count);
            continue;
        }
        uint32_t context = entry.context ? entry.context : function->sole_context;
        rest_of(expansion, context);
        entry.context = expansion->rest_ids[context];
        *(struct set_entry *)rows_add(&expansion->entries) = entry;
    }
    g_autofree uint32_t *starts = rows_group(&expansion->entries, 0, expansion->rests.end);
    for (uint32_t id = 1; id < expansion->rests.end; id++) {
        struct rest *rest = rows_at(&expansion->rests, id);
        rest->first_entry = starts[id];
        rest->entry_end = starts[id + 1];
    }
}

/* Gives the counts of a context's sets to its inlined frames and lines. The tree has no nodes yet, so each
 * new spot holds a frame's number until attach_to_nodes replaces it. */
static void place_sets(struct expansion *expansion, struct rest *rest)
{
    const struct profile *profile = expansion->profile;
    struct rows *spots = &expansion->state->spots;
    uint64_t unplaced[PROFILE_MAX_EVENTS];
    memcpy(unplaced, profile_context(profile, rest->context)->self, expansion->events * sizeof *unplaced);
    for (uint32_t id = rest->first_entry; id < rest->entry_end; id++) {
        const struct set_entry *entry = rows_at(&expansion->entries, id);
        const struct counter *counter = profile_counter(profile, entry->counter);
        for (uint32_t index = 0; index < counter->item_count; index++) {
            const struct counter_item *item = profile_item(profile, counter->first_item + index);
            uint64_t cost = MIN(entry->count, unplaced[item->event]);
            if (!cost)
                continue;
            unplaced[item->event] -= cost;
            uint32_t frame = scope_frame(expansion, rest->context, item->scope);
            if (frame != rest->context) {
                inlined_at(expansion, frame)->self[item->event] += cost;
                rest->costs[expansion->events + item->event] -= cost;
            }
            struct spot *last = rows_at(spots, spots->end - 1);
            if (last->node == frame && last->position == item->position && last->event == item->event)
                last->cost += cost;
            else if (item->position)
                *(struct spot *)rows_add(spots) = (struct spot){frame, item->position, item->event, cost};
        }
    }
}

/* Moves each child that was called from inlined code under the frame of that code. */
static void place_children(struct expansion *expansion, uint32_t context)
{
    const struct profile *profile = expansion->profile;
    uint32_t child = family_of(expansion, context)->first_child;
    family_of(expansion, context)->first_child = 0;
    while (child) {
        uint32_t next = family_of(expansion, child)->next_sibling;
        uint32_t scope = profile_edge(profile, profile_context(profile, child)->edge)->scope;
        adopt(expansion, scope_frame(expansion, context, scope), child);
        child = next;
    }
}

static void arrange_frames(struct expansion *expansion)
{
    const struct profile *profile = expansion->profile;
    g_autofree bool *calls_from_scope = rows_allocate(profile->contexts.end, sizeof(bool));
    rows_reserve(&expansion->families, (size_t)expansion->first_inlined + 1);
    expansion->families.end = expansion->first_inlined;
    memset(expansion->families.data, 0, expansion->first_inlined * sizeof(struct family));
    for (uint32_t id = profile->contexts.end - 1; id > 0; id--) {
        const struct context *context = profile_context(profile, id);
        adopt(expansion, context->parent, id);
        if (expansion->inlines && profile_edge(profile, context->edge)->scope)
            calls_from_scope[context->parent] = true;
    }
    for (uint32_t id = 1; id < profile->contexts.end; id++) {
        if (calls_from_scope[id])
            place_children(expansion, id);
        if (expansion->rest_ids[id])
            place_sets(expansion, rest_of(expansion, id));
    }
    for (uint32_t id = 1; id < profile->folded.end; id++) {
        const struct context_folded *folded = rows_at(&profile->folded, id);
        adopt(expansion, folded->context, profile->contexts.end + id - 1);
    }
}

static void fill_from_context(struct expansion *expansion, uint32_t id, struct node *node)
{
    const struct context *context = profile_context(expansion->profile, id);
    const struct edge *edge = profile_edge(expansion->profile, context->edge);
    node->function = edge->callee;
    node->position = edge->position;
    node->flags = (edge->flags & EDGE_TAIL ? NODE_TAIL : 0) | (edge->flags & EDGE_SCANNED ? NODE_SCANNED : 0);
    node->calls = context->calls;
    const uint64_t *shared = shared_part(expansion, id);
    costs_add(node->costs, expansion->rest_ids[id] ? shared + expansion->events : shared, expansion->events);

    uint32_t owner = expansion->edge_owner[context->edge];
    const struct function_state *function = &expansion->state->functions[owner];
    if (function->has_detail && !function->sole_context && !costs_are_zero(shared, expansion->events)) {
        struct sharer *sharer = rows_add(&expansion->state->sharers);
        sharer->function = owner;
        sharer->node = expansion->state->sites.nodes.end - 1;
        costs_add(sharer->costs, shared, expansion->events);
    }
}

static void fill_from_inlined(struct expansion *expansion, const struct inlined_frame *inlined,
                              struct node *node)
{
    const struct scope *scope = profile_scope(expansion->profile, inlined->scope);
    node->function = scope->function;
    node->position = scope->position;
    node->flags = NODE_INLINED;
    costs_add(node->costs, inlined->self, expansion->events);
}

static void fill_from_folded(struct expansion *expansion, uint32_t frame, struct node *node)
{
    const struct profile *profile = expansion->profile;
    const struct context_folded *folded = rows_at(&profile->folded, frame - profile->contexts.end + 1);
    node->function = expansion->state->folded_function;
    node->flags = NODE_FOLDED;
    node->calls = folded->calls;
    costs_add(node->costs, folded->costs, expansion->events);
}

/* Returns the node of each frame. */
static uint32_t *write_preorder(struct expansion *expansion)
{
    struct tree *tree = &expansion->state->sites;
    uint32_t *nodes = rows_allocate(expansion->families.end, sizeof *nodes);
    g_autofree uint32_t *open_frames = rows_allocate(expansion->families.end, sizeof *open_frames);
    rows_reserve(&tree->nodes, (size_t)expansion->families.end + 1);
    uint32_t depth = 0, frame = family_of(expansion, 0)->first_child;
    while (frame || depth > 0) {
        if (!frame) {
            frame = family_of(expansion, open_frames[depth--])->next_sibling;
            continue;
        }
        nodes[frame] = tree->nodes.end;
        struct node *node = rows_add(&tree->nodes);
        node->parent = nodes[open_frames[depth]];
        if (frame < expansion->profile->contexts.end)
            fill_from_context(expansion, frame, node);
        else if (frame < expansion->first_inlined)
            fill_from_folded(expansion, frame, node);
        else
            fill_from_inlined(expansion, inlined_at(expansion, frame), node);
        open_frames[++depth] = frame;
        frame = family_of(expansion, frame)->first_child;
    }
    tree_finish(tree);
    return nodes;
}

static void attach_to_nodes(struct expansion *expansion, const uint32_t *nodes)
{
    const struct profile *profile = expansion->profile;
    struct analysis_state *state = expansion->state;
    for (uint32_t id = 1; id < state->spots.end; id++) {
        struct spot *spot = rows_at(&state->spots, id);
        spot->node = nodes[spot->node];
    }
    for (uint32_t id = 1; id < profile->loops.end; id++) {
        const struct context_loop *loop = rows_at(&profile->loops, id);
        tree_node(&state->sites, nodes[loop->context])->flags |= NODE_LOOP;
    }
    for (uint32_t id = 1; id < profile->roots.end; id++) {
        const struct context_root *root = rows_at(&profile->roots, id);
        *(struct root_thread *)rows_add(&state->root_threads) =
            (struct root_thread){nodes[root->context], root->thread};
    }
}

void expand_contexts(struct analysis *analysis)
{
    struct profile *profile = analysis->profile;
    struct analysis_state *state = analysis->state;
    size_t costs_size = profile->event_count * sizeof(uint64_t);
    struct expansion expansion = {
        .profile = profile,
        .state = state,
        .events = profile->event_count,
        .first_inlined = profile->contexts.end + profile->folded.end - 1,
        .inlines = !analysis->filter.real_frames && profile->scopes.end > 1,
        .rest_ids = rows_allocate(profile->contexts.end, sizeof(uint32_t)),
        .edge_owner = rows_allocate(profile->edges.end, sizeof(uint32_t)),
        .scope_frames = rows_allocate(profile->scopes.end, sizeof(struct scope_frame)),
        .chain = rows_allocate(profile->scopes.end, sizeof(uint32_t)),
    };
    rows_init(&expansion.families, sizeof(struct family), 0);
    rows_init(&expansion.inlined_frames, sizeof(struct inlined_frame) + costs_size, 0);
    rows_init(&expansion.rests, sizeof(struct rest) + 2 * costs_size, 0);
    rows_init(&expansion.entries, sizeof(struct set_entry), 0);
    for (uint32_t id = 1; id < profile->edges.end; id++)
        expansion.edge_owner[id] = profile_edge_owner(profile, id);

    find_detail(&expansion);
    subtract_own_sets(&expansion);
    find_sole_contexts(&expansion);
    sort_out_sets(&expansion);
    arrange_frames(&expansion);
    state->context_nodes = write_preorder(&expansion);
    attach_to_nodes(&expansion, state->context_nodes);

    rows_clear(&expansion.families);
    rows_clear(&expansion.inlined_frames);
    rows_clear(&expansion.rests);
    rows_clear(&expansion.entries);
    g_free(expansion.rest_ids);
    g_free(expansion.edge_owner);
    g_free(expansion.scope_frames);
    g_free(expansion.chain);
}
