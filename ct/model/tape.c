#include "model/tape.h"

enum { REACH_BITS = 8, USUAL_LINE_SHIFT = 6 };

static bool has_caches(const Tape *tape)
{
    return tape->columns.of[EVENT_DR];
}

static SourceLine line_of(const Tape *tape, Probe *probe)
{
    if (!probe->has_line)
        probe->line = tape->source_line(probe->address);
    probe->has_line = true;
    return probe->line;
}

static Counter *counter_of(Tape *tape, Probe *probe, Edge *stub_edge, uint32_t column)
{
    if (stub_edge)
        return recorder_stub_counter(tape->recorder, stub_edge, column);
    Term term = {.event = column, .line = line_of(tape, probe)};
    return counters_intern(&tape->recorder->counters, probe->function, probe->offset, &term, 1, NULL);
}

/* How far the span's slots are from those of plane 0. */
static inline size_t plane_distance(const Tape *tape, const Span *span)
{
    return span->base - tape->recorder->counters.origin;
}

static inline bool is_collected(const Tape *tape, const Span *span)
{
    return plane_distance(tape, span) != (size_t)PLANE_SCRATCH << PLANE_SHIFT;
}

static inline uint32_t context_of(const Tape *tape, const Span *span)
{
    return tree_id(&tape->recorder->tree, span->context);
}

static inline void add_to_slot(const Tape *tape, const Span *span, uint64_t *slot, uint64_t cost)
{
    *(uint64_t *)((char *)slot + plane_distance(tape, span)) += cost;
}

static inline void charge(Tape *tape, const Span *span, Probe *probe, ProbeSlot which, Event event)
{
    if (!is_collected(tape, span))
        return;
    uint32_t column = tape->columns.of[event];
    uint64_t *slot = probe->slots[which];
    if (LIKELY_FALSE(span->stub_edge))
        slot = recorder_stub_counter(tape->recorder, span->stub_edge, column)->slot;
    else if (LIKELY_FALSE(!slot))
        slot = probe->slots[which] = counter_of(tape, probe, NULL, column)->slot;
    add_to_slot(tape, span, slot, 1);
    ++*tree_other_cost(&tape->recorder->tree, context_of(tape, span), column);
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

static inline void replay_access(Tape *tape, const Span *span, Probe *probe, AccessKind kind,
                                 uint64_t address)
{
    Outcome outcome;
    if (LIKELY_FALSE(tape->use.hierarchy)) {
        Loader loader = {probe, span->stub_edge, is_collected(tape, span) ? context_of(tape, span) : 0};
        outcome = line_use_access(&tape->use, kind, address, probe->size, &loader);
    } else {
        outcome = hierarchy_access(&tape->hierarchy, kind, address, probe->size);
    }
    if (outcome >= OUTCOME_FIRST_MISS)
        charge(tape, span, probe, SLOT_MISS, EVENT_I1MR + kind);
    if (outcome >= OUTCOME_LAST_MISS)
        charge(tape, span, probe, SLOT_LAST_MISS, EVENT_ILMR + kind);
    if (outcome >= OUTCOME_DIRTY_MISS)
        charge(tape, span, probe, SLOT_DIRTY_MISS, EVENT_ILDMR + kind);
}

static void replay_jump(Tape *tape, const Span *span, Probe *probe, Address target, bool taken)
{
    if (!is_collected(tape, span) || span->stub_edge)
        return;
    const Node *node = tree_arc(&tape->recorder->tree, context_of(tape, span))->callee;
    bool is_new;
    Jump *jump = jumps_find(&tape->jumps, node, probe, target, &is_new);
    if (is_new && tape->locate(probe->function, target, &jump->target)) {
        jump->within = true;
        jump->target_line = tape->source_line(target);
        line_of(tape, probe);
    }
    jump->executed++;
    jump->taken += taken;
}

static void replay_other(Tape *tape, const Span *span, Probe *probe, uint64_t value)
{
    uint32_t place = probe->address >> tape->instruction_shift;
    switch (probe->kind) {
    case PROBE_LOOSE_READ:
    case PROBE_LOOSE_WRITE:
        if (value) {
            AccessKind kind = probe->kind == PROBE_LOOSE_READ ? ACCESS_READ : ACCESS_WRITE;
            charge(tape, span, probe, SLOT_COUNT, EVENT_IR + kind);
            replay_access(tape, span, probe, kind, value);
        }
        break;
    case PROBE_CONDITIONAL:
        charge(tape, span, probe, SLOT_COUNT, EVENT_BC);
        if (predictor_misses_direction(&tape->predictor, place, value))
            charge(tape, span, probe, SLOT_MISS, EVENT_BCM);
        break;
    case PROBE_INDIRECT:
        charge(tape, span, probe, SLOT_COUNT, EVENT_BI);
        if (predictor_misses_target(&tape->predictor, place, value))
            charge(tape, span, probe, SLOT_MISS, EVENT_BIM);
        break;
    case PROBE_ATOMIC:
        charge(tape, span, probe, SLOT_COUNT, EVENT_GE);
        break;
    case PROBE_SYSTEM_CALL:
        tape->system_call = probe;
        line_of(tape, probe); /* the call may unmap it */
        break;
    default:
        replay_jump(tape, span, probe, value >> 1, value & 1);
    }
}

/* Replays an entry that is no plain hit. Gives its span, which is `span` or a later one. */
static __attribute__((noinline)) const Span *replay(Tape *tape, const Span *span, const Entry *entry)
{
    uintptr_t at = (const char *)entry - (const char *)tape->entries;
    while (span->end.bytes <= at)
        span++;
    Probe *probe = (Probe *)(uintptr_t)(entry->probe_and_reach >> REACH_BITS);
    if (probe->kind <= PROBE_WRITE)
        replay_access(tape, span, probe, probe->kind,
                      probe->kind == PROBE_FETCH ? probe->address : entry->value);
    else
        replay_other(tape, span, probe, entry->value);
    return span;
}

static inline __attribute__((always_inline)) void replay_with_hints(Tape *tape, const Entry *entry,
                                                                    const Entry *end, uint32_t line_shift)
{
    Hierarchy *hierarchy = &tape->hierarchy;
    const uint64_t *lines = hierarchy->data.lines;
    uint64_t *stamps = hierarchy->data.stamps, clock = hierarchy->clock;
    const Span *span = &tape->spans[1];
    for (; entry < end; entry++) {
        uint32_t way;
        if (LIKELY_TRUE(hierarchy_guess(hierarchy, lines, line_shift, entry->value,
                                        (uint8_t)entry->probe_and_reach, &way))) {
            stamps[way] = ++clock;
        } else {
            hierarchy->clock = clock;
            span = replay(tape, span, entry);
            clock = hierarchy->clock;
        }
    }
    hierarchy->clock = clock;
}

static void replay_entries(Tape *tape, const Entry *entry, const Entry *end)
{
    if (!tape->hierarchy.hinted[0] || tape->use.hierarchy) {
        for (const Span *span = &tape->spans[1]; entry < end; entry++)
            span = replay(tape, span, entry);
    } else if (tape->hierarchy.data.line_shift == USUAL_LINE_SHIFT) {
        replay_with_hints(tape, entry, end, USUAL_LINE_SHIFT);
    } else {
        replay_with_hints(tape, entry, end, tape->hierarchy.data.line_shift);
    }
}

static void charge_tallies(Tape *tape)
{
    Recorder *recorder = tape->recorder;
    for (const Span *span = &tape->spans[1]; span < tape->open; span++) {
        if (!is_collected(tape, span))
            continue;
        uint64_t tally = span->end.tally - span[-1].end.tally;
        uint64_t reads = tally % TALLY_WRITE, writes = tally / TALLY_WRITE;
        uint64_t *costs = tree_other_cost(&recorder->tree, context_of(tape, span), EVENT_DR);
        costs[0] += reads;
        costs[1] += writes;
        if (span->stub_edge && reads)
            add_to_slot(tape, span, recorder_stub_counter(recorder, span->stub_edge, EVENT_DR)->slot, reads);
        if (span->stub_edge && writes)
            add_to_slot(tape, span, recorder_stub_counter(recorder, span->stub_edge, EVENT_DW)->slot, writes);
    }
}

void tape_drain(Tape *tape)
{
    if (tape->open == &tape->spans[1])
        return;
    TapePosition end = tape->open[-1].end;
    if (has_caches(tape))
        charge_tallies(tape);
    replay_entries(tape, &tape->entries[tape->spans[0].end.bytes / sizeof(Entry)],
                   &tape->entries[end.bytes / sizeof(Entry)]);
    tape->spans[0].end = end;
    tape->open = &tape->spans[1];
}

void tape_restart(Tape *tape)
{
    tape_drain(tape);
    tape->spans[0].end = (TapePosition){0};
}

void tape_init(Tape *tape, const HierarchyOptions *caches)
{
    tape->open = &tape->spans[1];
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
    hierarchy_release(&tape->hierarchy);
    hierarchy_init(&tape->hierarchy, &tape->hierarchy.options);
}

Probe *tape_probe(Tape *tape, const Probe *wanted)
{
    uint64_t key = (uint64_t)wanted->function->id << 32 | wanted->size << 8 | wanted->kind;
    Probe *probe = table_get(&tape->probes, wanted->address, key);
    if (!probe || probe->offset.value != wanted->offset.value) {
        probe = memory_keep(sizeof *probe);
        *probe = *wanted;
        table_put(&tape->probes, wanted->address, key, probe);
    }
    return probe;
}

uint64_t tape_entry_word(const Tape *tape, const Probe *probe, uint32_t size)
{
    uint32_t reach = probe->kind <= PROBE_WRITE ? hierarchy_reach(&tape->hierarchy, probe->kind, size)
                                                : hierarchy_reach_never(&tape->hierarchy);
    return (uint64_t)(uintptr_t)probe << REACH_BITS | reach;
}

void tape_charge_now(Tape *tape, Probe *probe, Event event, uint64_t cost)
{
    Recorder *recorder = tape->recorder;
    uint32_t column = tape->columns.of[event];
    if (!cost || recorder->plane == PLANE_SCRATCH)
        return;
    Edge *stub_edge = recorder->top->flags & FRAME_STUB ? recorder->top->stub_edge : NULL;
    *counter_slot(counter_of(tape, probe, stub_edge, column), recorder->plane) += cost;
    *tree_other_cost(&recorder->tree, tree_id(&recorder->tree, recorder->top->context), column) += cost;
}
