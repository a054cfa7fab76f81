#include "model/heap/owners.h"

#include "model/fold.h"

/* A context that has owners at or below it. */
typedef struct Path {
    uint32_t context; /* 0 once it is folded */
    uint32_t flags;   /* of its ContextDetail */
    Arc *arc;
    struct Path *parent; /* once it is folded */
    size_t users;        /* the owners and paths that point here */
} Path;

void owners_init(Owners *owners, Recorder *recorder, uint32_t first_column)
{
    *owners = (Owners){.recorder = recorder, .first_column = first_column};
    owners->paths = host_reserve(recorder->tree.capacity * sizeof(Path *), PAGES_SPARSE);
    array_push(&owners->all, (Owner){0});
}

static Path *use_path(Owners *owners, uint32_t context)
{
    const Tree *tree = &owners->recorder->tree;
    Path **path = &owners->paths[context];
    if (!*path) {
        *path = host_allocate(sizeof **path);
        **path = (Path){context, tree->details[context].flags, .arc = tree_arc(tree, context)};
    }
    (*path)->users++;
    return *path;
}

static void release_path(Owners *owners, Path *path)
{
    while (path && --path->users == 0) {
        Path *parent = path->parent;
        owners->paths[path->context] = NULL;
        host_release(path);
        path = parent;
    }
}

void owners_clear(Owners *owners)
{
    while (owners->all.count > 1)
        release_path(owners, owners->all.items[--owners->all.count].path);
    owners->unused.count = owners->folded_since_sweep = 0;
    table_clear(&owners->index);
}

static uint64_t key_of(uint32_t context, uint32_t thread)
{
    return (uint64_t)thread << 32 | context;
}

static void add_to_index(Owners *owners, uint32_t context, uint32_t id)
{
    const Owner *owner = &owners->all.items[id];
    table_put(&owners->index, key_of(context, owner->thread), owner->site.value, (void *)(uintptr_t)id);
}

uint32_t owners_find(Owners *owners, const Context *context, ObjectOffset site, uint32_t thread)
{
    uint32_t context_id = tree_id(&owners->recorder->tree, context);
    uint32_t id = (uintptr_t)table_get(&owners->index, key_of(context_id, thread), site.value);
    if (LIKELY_TRUE(id))
        return id;
    if (!owners->unused.count) {
        array_push(&owners->unused, owners->all.count);
        array_push(&owners->all, (Owner){0});
    }
    id = owners->unused.items[--owners->unused.count];
    owners->all.items[id] = (Owner){.thread = thread, .path = use_path(owners, context_id), .site = site};
    add_to_index(owners, context_id, id);
    return id;
}

/* Adds to the self cost of the path's context, whether or not that has been folded. */
static void charge_path(Tree *tree, const Path *path, uint32_t column, uint64_t cost)
{
    if (path->context) {
        *tree_self(tree, path->context, column) += cost;
        return;
    }
    for (uint64_t self = cost; !path->context; path = path->parent, self = 0)
        fold_add_cost(tree, &path->arc->folded, path->flags, column, self, cost);
    tree_folded(tree, path->context)[1 + column] += cost;
}

/* `sign` is 1 or -1. With `is_shared`, the cost by address goes to the function rather than the context. */
static void charge(Owners *owners, const Owner *owner, int sign, bool is_shared)
{
    Node *node = owner->path->arc->callee;
    for (HeapEvent event = 0; event < HEAP_EVENTS; event++) {
        uint64_t cost = (uint64_t)sign * owner->counts[event];
        if (!cost)
            continue;
        Term term = {.event = owners->first_column + event};
        Counter *counter =
            counters_intern(&owners->recorder->counters, node->function, owner->site, &term, 1, NULL);
        charge_path(&owners->recorder->tree, owner->path, term.event, cost);
        if (is_shared)
            counter_set_add(&node->shared, counter, cost);
        else if (sign > 0)
            array_push(&node->single_counts, (SingleCount){counter, owner->path->context, cost});
        else
            array_release(&node->single_counts);
    }
}

static void charge_all(Owners *owners, int sign)
{
    Tree *tree = &owners->recorder->tree;
    for (uint32_t id = 1; id < owners->all.count; id++) {
        const Owner *owner = owners_get(owners, id);
        if (!owner->path)
            continue;
        charge(owners, owner, sign, !owner->path->context);
        /* The fold may have been in an earlier part, but this one has folded cost too. */
        if (!owner->path->context && !tree->folds)
            tree->folds = 1;
    }
}

void owners_charge(Owners *owners)
{
    charge_all(owners, 1);
}

void owners_take_back(Owners *owners)
{
    charge_all(owners, -1);
}

void owners_weigh(const Owners *owners, uint64_t bytes)
{
    Recorder *recorder = owners->recorder;
    int scale = __builtin_clzll(bytes | 1) - __builtin_clzll((recorder->clock - recorder->uncollected) | 1);
    for (size_t i = 0; i < owners->index.capacity; i++) {
        uint32_t id = (uintptr_t)owners->index.entries[i].value;
        if (!id)
            continue;
        const Owner *owner = owners_get(owners, id);
        uint64_t live = owner->counts[HEAP_LIVE], peak = owner->counts[HEAP_PEAK];
        uint64_t held = live > peak ? live : peak;
        fold_add_weight(&recorder->tree, owner->path->context, scale > 0 ? held << scale : held >> -scale);
    }
}

/* The counts of an owner that is folded, or about to be, are final once it has no block and no part in the
 * peak. They then go into the tree for good. Says whether they did. */
static bool retire(Owners *owners, uint32_t id)
{
    Owner *owner = owners_get(owners, id);
    if (owner->blocks || owner->counts[HEAP_PEAK])
        return false;
    charge(owners, owner, 1, true);
    release_path(owners, owner->path);
    *owner = (Owner){0};
    array_push(&owners->unused, id);
    return true;
}

/* Looks again at the owners that were folded earlier, seldom enough for a constant cost each. */
static void sweep(Owners *owners)
{
    if (owners->folded_since_sweep < owners->all.count / 2)
        return;
    owners->folded_since_sweep = 0;
    for (uint32_t id = 1; id < owners->all.count; id++)
        if (owners->all.items[id].path && !owners->all.items[id].path->context)
            retire(owners, id);
}

static void renumber_index(Owners *owners, const uint32_t *new_ids)
{
    Table old = owners->index;
    owners->index = (Table){0};
    for (size_t i = 0; i < old.capacity; i++) {
        uint32_t id = (uintptr_t)old.entries[i].value;
        uint32_t context = id ? new_ids[owners->all.items[id].path->context] : 0;
        if (context)
            add_to_index(owners, context, id);
        else if (id && !retire(owners, id))
            owners->folded_since_sweep++;
    }
    table_clear(&old);
}

void owners_fold(Owners *owners, const uint32_t *new_ids)
{
    const Tree *tree = &owners->recorder->tree;
    sweep(owners);
    renumber_index(owners, new_ids);
    /* Children come first, since a folded one gives its parent a path. */
    for (uint32_t id = tree->count - 1; id > 0; id--)
        if (owners->paths[id] && !new_ids[id])
            owners->paths[id]->parent = use_path(owners, tree->details[id].parent);
    for (uint32_t id = 1; id < tree->count; id++) {
        Path *path = owners->paths[id];
        if (!path)
            continue;
        owners->paths[id] = NULL;
        path->context = new_ids[id];
        if (path->context)
            owners->paths[path->context] = path;
    }
}
