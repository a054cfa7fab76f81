#include "profile/read/levels.h"

/* Where one number is in a table. A pointer would not do, since the rows move when the table grows. */
struct cell {
    struct rows *table;
    uint32_t row, offset;
};

/* The state of listing the cells of `into` to which the costs of `from` in one event were added. If `maps` is
 * NULL, then `into` and `from` are the same profile. */
struct listing {
    GArray *cells;
    struct profile *into;
    const struct profile *from;
    const struct id_maps *maps;
    uint32_t event;
};

static void add_cell(const struct listing *listing, struct rows *table, uint32_t row, size_t offset)
{
    g_array_append_vals(listing->cells, &(struct cell){table, row, offset}, 1);
}

static void list_tree(const struct listing *listing)
{
    struct profile *into = listing->into;
    const struct profile *from = listing->from;
    const struct id_maps *maps = listing->maps;
    size_t column = listing->event * sizeof(uint64_t), list_size = from->event_count * sizeof(uint64_t);
    for (uint32_t id = 1; id < from->contexts.end; id++)
        if (profile_context(from, id)->self[listing->event])
            add_cell(listing, &into->contexts, maps ? maps->contexts[id] : id,
                     offsetof(struct context, self) + column);
    for (uint32_t id = 1; id < from->folded.end; id++) {
        const struct context_folded *folded = rows_at(&from->folded, id);
        add_cell(listing, &into->folded,
                 maps ? rows_find(&into->folded, &maps->contexts[folded->context]) : id,
                 offsetof(struct context_folded, costs) + column);
    }
    for (uint32_t id = 1; id < from->folded_edges.end; id++) {
        const struct folded_edge *folded = rows_at(&from->folded_edges, id);
        uint32_t row = maps ? rows_find(&into->folded_edges, &maps->edges[folded->edge]) : id;
        for (size_t list = 0; list < 3; list++)
            add_cell(listing, &into->folded_edges, row,
                     offsetof(struct folded_edge, costs) + list * list_size + column);
    }
}

/* A counter that counts a level counts no other event, so its whole count in a set belongs to the level. */
static void list_sets(const struct listing *listing)
{
    const struct profile *from = listing->from;
    const struct id_maps *maps = listing->maps;
    for (uint32_t id = 1; id < from->sets.end; id++) {
        const struct set_entry *entry = rows_at(&from->sets, id);
        const struct counter *counter = profile_counter(from, entry->counter);
        if (!counter->item_count || profile_item(from, counter->first_item)->event != listing->event)
            continue;
        uint32_t row = !maps ? id
                             : rows_find(&listing->into->sets,
                                         &(struct set_entry){.context = maps->contexts[entry->context],
                                                             .counter = maps->counters[entry->counter]});
        add_cell(listing, &listing->into->sets, row, offsetof(struct set_entry, count));
    }
}

static void list_cells(const struct listing *listing)
{
    if (!listing->from->totals[listing->event])
        return;
    list_tree(listing);
    list_sets(listing);
}

static GArray *own_cells(struct profile *profile, uint32_t event)
{
    GArray *cells = g_array_new(false, false, sizeof(struct cell));
    list_cells(&(struct listing){cells, profile, profile, NULL, event});
    return cells;
}

static void drop(struct profile *profile, enum level level, GArray *cells, bool from_input)
{
    for (guint index = 0; index < cells->len; index++) {
        const struct cell *cell = &g_array_index(cells, struct cell, index);
        memset((char *)rows_at(cell->table, cell->row) + cell->offset, 0, sizeof(uint64_t));
    }
    g_array_set_size(cells, 0);
    int event = heap_level_event(profile, level);
    profile->totals[event] = 0;
    if (from_input)
        profile_input(profile, 1)->totals[event] = 0;
    heap_dump(profile, heap_level_dump(profile, level))->flags &= ~heap_level_flag(level);
}

static bool has_thread_of_dump(const struct profile *profile, const struct heap_dump *dump, uint32_t thread)
{
    for (uint32_t id = 1; thread && id < profile->parts.end; id++) {
        const struct part *part = profile_part(profile, id);
        if (part->thread == thread && part->number == dump->part &&
            profile_input(profile, part->input)->pid == dump->pid)
            return true;
    }
    return false;
}

/* Two runs of one program can write the very same dump, so it is not enough that the records agree. */
static bool are_threads_of_one_dump(const struct profile *sum, const struct profile *more, enum level level)
{
    const struct heap_dump *held = heap_dump(sum, heap_level_dump(sum, level));
    int event = heap_level_event(sum, level);
    return memcmp(held, heap_dump(more, heap_level_dump(more, level)), sum->heap_dumps.key_size) == 0 &&
           sum->totals[event] + more->totals[event] <= (level == LEVEL_PEAK ? held->peak : held->live) &&
           !has_thread_of_dump(sum, held, profile_part(more, 1)->thread);
}

/* The dumps are in one order, whichever processes they are of. Otherwise the winner of three would depend on
 * which two met first, because a dump that has lost cannot come back. */
static bool wins(const struct heap_dump *dump, const struct heap_dump *other, enum level level)
{
    if (level == LEVEL_PEAK)
        return dump->peak > other->peak;
    if ((dump->flags ^ other->flags) & HEAP_FINAL)
        return dump->flags & HEAP_FINAL;
    if (!(dump->flags & HEAP_FINAL) && dump->part != other->part)
        return dump->part > other->part;
    return dump->live != other->live ? dump->live > other->live : dump->pid < other->pid;
}

void levels_choose(struct levels *levels, struct profile *sum, struct profile *more, bool same_input)
{
    for (enum level level = 0; level < LEVELS && sum->heap_dumps.end > 1; level++) {
        int event = heap_level_event(sum, level);
        if (event < 0)
            continue;
        if (!levels->cells[level])
            levels->cells[level] = own_cells(sum, event);
        if (are_threads_of_one_dump(sum, more, level))
            continue;
        sum->has_dropped_levels = true;
        if (wins(heap_dump(more, heap_level_dump(more, level)), heap_dump(sum, heap_level_dump(sum, level)),
                 level)) {
            drop(sum, level, levels->cells[level], same_input);
        } else {
            g_autoptr(GArray) cells = own_cells(more, event);
            drop(more, level, cells, false);
        }
    }
}

void levels_merge(struct levels *levels, struct profile *sum, const struct profile *more,
                  const struct id_maps *maps)
{
    for (enum level level = 0; level < LEVELS; level++)
        if (levels->cells[level])
            list_cells(
                &(struct listing){levels->cells[level], sum, more, maps, heap_level_event(sum, level)});

    /* Only one part of a dump has its sizes, but that part may be given twice. */
    g_autofree uint32_t *takers = rows_allocate(more->heap_dumps.end, sizeof *takers);
    for (uint32_t id = 1; id < more->heap_dumps.end; id++) {
        const struct heap_dump *dump = heap_dump(more, id);
        uint32_t known = rows_intern(&sum->heap_dumps, dump);
        takers[id] = heap_dump(sum, known)->has_sizes ? 0 : known;
        heap_dump(sum, known)->flags |= dump->flags;
        heap_dump(sum, known)->has_sizes |= dump->has_sizes;
    }
    for (uint32_t id = 1; id < more->heap_sizes.end; id++) {
        struct heap_size size = *(struct heap_size *)rows_at(&more->heap_sizes, id);
        size.dump = takers[size.dump];
        if (size.dump)
            *(struct heap_size *)rows_add(&sum->heap_sizes) = size;
    }
}

void levels_clear(struct levels *levels)
{
    for (enum level level = 0; level < LEVELS; level++)
        g_clear_pointer(&levels->cells[level], g_array_unref);
}
