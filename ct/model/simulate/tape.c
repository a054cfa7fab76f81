#include "model/simulate/tape.h"

/* An entry's word: the reach in its low byte, then whether it is a fetch, then the probe's id. So for the
 * first four million probes it is a constant that one instruction can store. */
enum { WORD_FETCH = 1 << 8, WORD_ID_SHIFT = 9 };
enum { USUAL_LINE_SHIFT = 6, CHUNK_PROBES = 32768 };

static inline Probe *probe_of(const Tape *tape, const Entry *entry)
{
    uint32_t id = entry->word >> WORD_ID_SHIFT;
    return &tape->chunks.items[id / CHUNK_PROBES][id % CHUNK_PROBES];
}

static bool has_caches(const Tape *tape)
{
    return tape->columns.of[EVENT_DR];
}

static Counter *counter_of(Tape *tape, Probe *probe, Edge *stub_edge, uint32_t column)
{
    if (stub_edge)
        return recorder_stub_counter(tape->recorder, stub_edge, column);
    Term term = {.event = column};
    return counters_intern(&tape->recorder->counters, probe->function, probe->offset, &term, 1, NULL);
}

/* How far the stretch's slots are from those of plane 0. */
static inline size_t plane_distance(const Tape *tape, const Stretch *stretch)
{
    return stretch->base - tape->recorder->counters.origin;
}

static inline bool is_collected(const Tape *tape, const Stretch *stretch)
{
    return plane_distance(tape, stretch) != (size_t)PLANE_SCRATCH << PLANE_SHIFT;
}

static inline uint32_t context_of(const Tape *tape, const Stretch *stretch)
{
    return tree_id(&tape->recorder->tree, stretch->context);
}

static inline void add_to_slot(const Tape *tape, const Stretch *stretch, uint64_t *slot, uint64_t cost)
{
    *(uint64_t *)((char *)slot + plane_distance(tape, stretch)) += cost;
}

static inline void charge(Tape *tape, const Stretch *stretch, Probe *probe, ProbeSlot which, Event event)
{
    if (!is_collected(tape, stretch))
        return;
    uint32_t column = tape->columns.of[event];
    uint64_t *slot;
    if (LIKELY_FALSE(stretch->stub_edge || which == SLOT_RARE))
        slot = counter_of(tape, probe, stretch->stub_edge, column)->slot;
    else if (LIKELY_FALSE(!(slot = probe->slots[which])))
        slot = probe->slots[which] = counter_of(tape, probe, NULL, column)->slot;
    add_to_slot(tape, stretch, slot, 1);
    ++*tree_other_cost(&tape->recorder->tree, context_of(tape, stretch), column);
}

/* The loader's plane may have changed hands since, so this goes to the set that its node shares. */
static void charge_loader(void *owner, const Loader *loader, int level, uint32_t access_cost,
                          uint32_t spatial_loss)
{
    Tape *tape = owner;
    Tree *tree = &tape->recorder->tree;
    uint32_t costs[] = {access_cost, spatial_loss};
    for (int i = 0; i < 2; i++) {
        if (!costs[i])
            continue;
        uint32_t column =
            tape->columns.of[(level == LEVEL_FIRST ? EVENT_ACCESS_COST_1 : EVENT_ACCESS_COST_2) + i];
        Counter *counter = counter_of(tape, loader->probe, loader->stub_edge, column);
        CounterSet *set = &tree_arc(tree, loader->context)->callee->shared;
        if (counter->function != set->function) /* the stack was lost when the line was loaded */
            continue;
        counter_set_add(set, counter, costs[i]);
        *tree_other_cost(tree, loader->context, column) += costs[i];
    }
}

static inline void replay_access(Tape *tape, const Stretch *stretch, Probe *probe, AccessKind kind,
                                 uint64_t address, bool missed_first)
{
    Outcome outcome;
    if (LIKELY_FALSE(tape->use.hierarchy)) {
        Loader loader = {probe, stretch->stub_edge,
                         is_collected(tape, stretch) ? context_of(tape, stretch) : 0};
        outcome = line_use_access(&tape->use, kind, address, probe->size, &loader);
    } else {
        outcome = hierarchy_finish(&tape->hierarchy, kind, address, probe->size, missed_first);
    }
    if (outcome >= OUTCOME_FIRST_MISS)
        charge(tape, stretch, probe, SLOT_MISS, EVENT_I1MR + kind);
    if (outcome >= OUTCOME_LAST_MISS)
        charge(tape, stretch, probe, SLOT_LAST_MISS, EVENT_ILMR + kind);
    if (outcome >= OUTCOME_DIRTY_MISS)
        charge(tape, stretch, probe, SLOT_RARE, EVENT_ILDMR + kind);
}

static void replay_jump(Tape *tape, const Stretch *stretch, Probe *probe, Address target, bool taken)
{
    if (!is_collected(tape, stretch) || stretch->stub_edge)
        return;
    const Node *node = tree_arc(&tape->recorder->tree, context_of(tape, stretch))->callee;
    Jump *jump = jumps_find(&tape->jumps, node, probe, target);
    if (!jump->target_function)
        jump->target_function = tape->locate(target, &jump->target);
    jump->executed++;
    jump->taken += taken;
}

static void replay_other(Tape *tape, const Stretch *stretch, Probe *probe, uint64_t value, bool missed_first)
{
    uint32_t place = probe->address >> tape->instruction_shift;
    switch (probe->kind) {
    case PROBE_LOOSE_READ:
    case PROBE_LOOSE_WRITE:
        if (value) {
            AccessKind kind = probe->kind == PROBE_LOOSE_READ ? ACCESS_READ : ACCESS_WRITE;
            charge(tape, stretch, probe, SLOT_COUNT, EVENT_IR + kind);
            replay_access(tape, stretch, probe, kind, value, missed_first);
        }
        break;
    case PROBE_CONDITIONAL:
        charge(tape, stretch, probe, SLOT_COUNT, EVENT_BC);
        if (predictor_misses_direction(&tape->predictor, place, value))
            charge(tape, stretch, probe, SLOT_MISS, EVENT_BCM);
        break;
    case PROBE_INDIRECT:
        charge(tape, stretch, probe, SLOT_COUNT, EVENT_BI);
        if (predictor_misses_target(&tape->predictor, place, value))
            charge(tape, stretch, probe, SLOT_MISS, EVENT_BIM);
        break;
    case PROBE_ATOMIC:
        charge(tape, stretch, probe, SLOT_COUNT, EVENT_GE);
        break;
    case PROBE_SYSTEM_CALL:
        tape->system_call = probe;
        break;
    default:
        replay_jump(tape, stretch, probe, value >> 1, value & 1);
    }
}

/* A fetch that straddles two lines may have an entry for each, and is still one miss. */
static inline bool repeats_fetch(const Tape *tape, const Pending *pending)
{
    const Entry *entry = &tape->entries[pending->index];
    return entry->word & WORD_FETCH && pending > tape->pending && pending[-1].index + 1 == pending->index &&
           entry[-1].word >> WORD_ID_SHIFT == entry->word >> WORD_ID_SHIFT && entry[-1].value < entry->value;
}

/* The second pass: all but the first-level caches. */
static __attribute__((noinline)) void finish_entries(Tape *tape, const Pending *pending, const Pending *end)
{
    for (const Stretch *stretch = &tape->stretches[1]; pending < end; pending++) {
        while (stretch->end.bytes <= pending->index * sizeof(Entry))
            stretch++;
        const Entry *entry = &tape->entries[pending->index];
        Probe *probe = probe_of(tape, entry);
        if (probe->kind > PROBE_WRITE)
            replay_other(tape, stretch, probe, entry->value, pending->missed);
        else if (!repeats_fetch(tape, pending))
            replay_access(tape, stretch, probe, probe->kind,
                          probe->kind == PROBE_FETCH ? probe->address : entry->value, pending->missed);
    }
}

/* For an entry whose word does not tell the size of its access, or that is none. */
static __attribute__((noinline)) bool unhinted_entry_misses(Tape *tape, const Entry *entry)
{
    const Probe *probe = probe_of(tape, entry);
    if (probe->kind == PROBE_FETCH)
        return hierarchy_misses_first(&tape->hierarchy, true, hierarchy_key(ACCESS_FETCH, probe->address),
                                      probe->size);
    return probe->kind <= PROBE_LOOSE_WRITE && entry->value &&
           hierarchy_misses_first(&tape->hierarchy, false, entry->value, probe->size);
}

/* Takes an entry for which the hint was wrong through the first level. Gives the new end of the pending ones.
 */
static __attribute__((noinline)) Pending *begin_entry(Tape *tape, const Entry *entry, Pending *pending)
{
    Hierarchy *hierarchy = &tape->hierarchy;
    uint32_t reach = (uint8_t)entry->word;
    pending->index = entry - tape->entries;
    if (reach == hierarchy_reach_never(hierarchy)) {
        pending->missed = unhinted_entry_misses(tape, entry);
        return pending + 1;
    }
    bool fetches = entry->word & WORD_FETCH;
    __builtin_prefetch(probe_of(tape, entry));
    hierarchy_prepare_last(hierarchy, hierarchy_key(fetches ? ACCESS_FETCH : ACCESS_READ, entry->value));
    pending->missed = true;
    return pending + hierarchy_misses_first(hierarchy, fetches, entry->value, reach + 1);
}

/* The first pass: the first-level caches. Gives the end of the entries that need the second. */
static inline __attribute__((always_inline)) Pending *begin_entries(Tape *tape, const Entry *entry,
                                                                    const Entry *end, uint32_t line_shift)
{
    Hierarchy *hierarchy = &tape->hierarchy;
    const uint64_t *lines = hierarchy->data.lines;
    uint64_t *stamps = hierarchy->data.stamps, clock = hierarchy->clock;
    Pending *pending = tape->pending;
#pragma GCC unroll 4
    for (; entry < end; entry++) {
        uint32_t way;
        if (LIKELY_TRUE(
                hierarchy_guess(hierarchy, lines, line_shift, entry->value, (uint8_t)entry->word, &way))) {
            stamps[way] = ++clock;
        } else {
            hierarchy->clock = clock;
            pending = begin_entry(tape, entry, pending);
            clock = hierarchy->clock;
        }
    }
    hierarchy->clock = clock;
    return pending;
}

static void replay_entries(Tape *tape, const Entry *entry, const Entry *end)
{
    Pending *pending = tape->pending;
    if (!has_caches(tape) || tape->use.hierarchy) {
        for (; entry < end; entry++)
            pending++->index = entry - tape->entries;
    } else if (tape->hierarchy.data.line_shift == USUAL_LINE_SHIFT) {
        pending = begin_entries(tape, entry, end, USUAL_LINE_SHIFT);
    } else {
        pending = begin_entries(tape, entry, end, tape->hierarchy.data.line_shift);
    }
    finish_entries(tape, tape->pending, pending);
}

static __attribute__((noinline)) void charge_stub(Tape *tape, const Stretch *stretch, Event event,
                                                  uint64_t cost)
{
    if (cost)
        add_to_slot(tape, stretch, recorder_stub_counter(tape->recorder, stretch->stub_edge, event)->slot,
                    cost);
}

static void charge_tallies(Tape *tape)
{
    /* A copy stays in registers: the compiler cannot tell that adding to a cost leaves the tree alone. */
    const Tree tree = tape->recorder->tree;
    for (const Stretch *stretch = &tape->stretches[1], *end = tape->open; stretch < end; stretch++) {
        if (!is_collected(tape, stretch))
            continue;
        uint64_t tally = stretch->end.tally - stretch[-1].end.tally;
        uint64_t reads = tally % TALLY_WRITE, writes = tally / TALLY_WRITE;
        uint64_t *costs = tree_other_cost(&tree, tree_id(&tree, stretch->context), EVENT_DR);
        costs[0] += reads;
        costs[1] += writes;
        if (LIKELY_FALSE(stretch->stub_edge)) {
            charge_stub(tape, stretch, EVENT_DR, reads);
            charge_stub(tape, stretch, EVENT_DW, writes);
        }
    }
}

void tape_drain(Tape *tape)
{
    if (tape->open == &tape->stretches[1])
        return;
    TapePosition end = tape->open[-1].end;
    if (has_caches(tape))
        charge_tallies(tape);
    replay_entries(tape, &tape->entries[tape->stretches[0].end.bytes / sizeof(Entry)],
                   &tape->entries[end.bytes / sizeof(Entry)]);
    tape->stretches[0].end = end;
    tape->open = &tape->stretches[1];
}

void tape_restart(Tape *tape)
{
    tape_drain(tape);
    tape->stretches[0].end = (TapePosition){0};
}

void tape_init(Tape *tape, const HierarchyOptions *caches)
{
    tape->open = &tape->stretches[1];
    if (!caches)
        return;
    REQUIRE(tape->columns.of[EVENT_DR] == EVENT_DR && tape->columns.of[EVENT_DW] == EVENT_DW);
    hierarchy_init(&tape->hierarchy, caches);
    if (tape->columns.of[EVENT_ACCESS_COST_1]) {
        tape->use = (LineUse){.judge = charge_loader, .owner = tape};
        line_use_init(&tape->use, &tape->hierarchy);
    }
}

void tape_flush_caches(Tape *tape)
{
    if (!has_caches(tape))
        return;
    if (tape->use.hierarchy)
        line_use_clear(&tape->use);
    hierarchy_clear(&tape->hierarchy);
}

Probe *tape_probe(Tape *tape, const Probe *wanted)
{
    uint64_t place = wanted->address ^ (uint64_t)wanted->offset.value << 32;
    uint64_t key = (uint64_t)wanted->function->id << 32 | wanted->size << 8 | wanted->kind;
    Probe *probe = table_get(&tape->probes, place, key);
    if (probe && probe->address == wanted->address && probe->offset.value == wanted->offset.value)
        return probe;
    if (tape->probe_count % CHUNK_PROBES == 0)
        array_push(&tape->chunks, host_reserve(CHUNK_PROBES * sizeof *probe, PAGES_HOT));
    probe = &tape->chunks.items[tape->chunks.count - 1][tape->probe_count % CHUNK_PROBES];
    *probe = *wanted;
    probe->id = tape->probe_count++;
    table_put(&tape->probes, place, key, probe);
    return probe;
}

uint64_t tape_entry_word(const Tape *tape, const Probe *probe, uint32_t size)
{
    uint32_t reach = probe->kind <= PROBE_WRITE ? hierarchy_reach(&tape->hierarchy, probe->kind, size)
                                                : hierarchy_reach_never(&tape->hierarchy);
    return (uint64_t)probe->id << WORD_ID_SHIFT | (probe->kind == PROBE_FETCH ? WORD_FETCH : 0) | reach;
}

void tape_charge_now(Tape *tape, const Thread *thread, Probe *probe, Event event, uint64_t cost)
{
    Recorder *recorder = tape->recorder;
    uint32_t column = tape->columns.of[event];
    if (!cost || !thread->collecting)
        return;
    const Frame *top = recorder_top(recorder, thread->stack);
    Edge *stub_edge = top->flags & FRAME_STUB ? top->stub_edge : NULL;
    *counter_slot(counter_of(tape, probe, stub_edge, column), recorder_plane(recorder, top->context)) += cost;
    *tree_other_cost(&recorder->tree, tree_id(&recorder->tree, top->context), column) += cost;
}
