#include "tool/calls/tally.h"

#include "tool/run/options.h"
#include "tool/run/state.h"

/* The slowest calls may hold only a share of the tree, or it could not fold. The rest may lose their paths.
 */
enum { PINNED_SHARE = 8 };

typedef struct Tally {
    Traced *traced;
    const Trunk *trunk;
    Table bins; /* index -> struct cost_bin */
    size_t slowest_count;
    Call slowest[SLOWEST_CALLS]; /* costliest first, and of equals the one that ended first */
} Tally;

typedef struct {
    Call call;
    uint64_t stack, begin, end;
} Span;

static struct {
    Table index; /* (function, trunk) -> Tally */
    ARRAY(Tally *) all;
    ARRAY(Span) spans;
    size_t spans_after_sweep;
} tallies;

static Tally *tally_of(Traced *traced, const Trunk *trunk)
{
    if (LIKELY_TRUE(traced->last && traced->last->trunk == trunk))
        return traced->last;
    Tally *tally = table_get(&tallies.index, traced->function->id, (uintptr_t)trunk);
    if (!tally) {
        tally = memory_keep(sizeof *tally);
        *tally = (Tally){.traced = traced, .trunk = trunk};
        table_put(&tallies.index, traced->function->id, (uintptr_t)trunk, tally);
        array_push(&tallies.all, tally);
    }
    return traced->last = tally;
}

/* `room` is where the values go, or NULL for new memory. */
static Call copy_of(const Call *call, uint64_t *room)
{
    size_t size = call->traced->value_words * sizeof *room;
    Call copy = *call;
    copy.values = VG_(memcpy)(room ? room : host_allocate(size), call->values, size);
    return copy;
}

void tally_add(const Call *call, const Trunk *trunk)
{
    Tally *tally = tally_of(call->traced, trunk);
    uint64_t cost = call->cost;
    struct cost_bin *bin = table_get(&tally->bins, cost_bin_index(cost), 0);
    if (!bin) {
        bin = memory_keep(sizeof *bin);
        table_put(&tally->bins, cost_bin_index(cost), 0, bin);
    }
    cost_bin_add(bin, &(struct cost_bin){1, cost, cost, cost});

    if (tally->slowest_count < SLOWEST_CALLS)
        tally->slowest_count++;
    else if (cost <= tally->slowest[SLOWEST_CALLS - 1].cost)
        return;
    Call *place = &tally->slowest[tally->slowest_count - 1];
    uint64_t *room = place->values;
    for (; place > tally->slowest && place[-1].cost < cost; place--)
        *place = place[-1];
    *place = copy_of(call, room);
}

static void drop_spans_shorter_than(uint64_t length)
{
    size_t kept = 0;
    for (size_t i = 0; i < tallies.spans.count; i++) {
        const Span *span = &tallies.spans.items[i];
        if (span->end - span->begin >= length)
            tallies.spans.items[kept++] = *span;
        else
            host_release(span->call.values);
    }
    tallies.spans.count = tallies.spans_after_sweep = kept;
}

/* The timeline's threshold is Recorder.long_call. It rises as the timeline fills. */
void tally_add_span(const Call *call, const Stack *stack, const Frame *frame)
{
    if (LIKELY_TRUE(recorder.clock - frame->entered < recorder.long_call))
        return;
    array_push(&tallies.spans, (Span){copy_of(call, NULL), stack->serial, frame->entered,
                                      recorder_stack_clock(&recorder, stack)});
    if (tallies.spans.count > tallies.spans_after_sweep + options.timeline_limit / 2)
        drop_spans_shorter_than(recorder.long_call);
}

static void write_span(Records *records, const Span *span)
{
    const Part *part = records->part;
    const Call *call = &span->call;
    uint64_t begin = span->begin > part->clock_begin ? span->begin : part->clock_begin;
    if (span->end <= begin || span->end - begin < recorder.long_call ||
        (part->thread && part->thread->number != call->thread))
        return;
    uint32_t function = records_function(records, call->traced->function);
    records_begin(records, "span-values");
    output_number(records->out, ' ', span->stack);
    output_number(records->out, ' ', begin);
    output_number(records->out, ' ', span->end - begin);
    output_number(records->out, ' ', function);
    values_write(records->out, call->traced->signature, call->values, call->ending);
}

void tally_write_open_span(Records *records, const Call *call, const Stack *stack, const Frame *frame)
{
    write_span(records,
               &(Span){*call, stack->serial, frame->entered, recorder_stack_clock(&recorder, stack)});
}

static void write_tally(Records *records, const Tally *tally)
{
    Output *out = records->out;
    uint32_t function = records_function(records, tally->traced->function);
    for (size_t i = 0; i < tally->bins.capacity; i++) {
        const struct cost_bin *bin = tally->bins.entries[i].value;
        if (!bin || !bin->count)
            continue;
        records_pack(records, "call-costs", function);
        output_number(out, ' ', tally->trunk->thread);
        output_number(out, ' ', bin->count);
        output_number(out, ' ', bin->sum);
        output_number(out, ' ', bin->lowest);
        output_number(out, ' ', bin->highest);
    }
    for (const Call *call = tally->slowest; call < tally->slowest + tally->slowest_count; call++) {
        records_begin(records, "slow-call");
        output_number(out, ' ', function);
        output_number(out, ' ', 0); /* the input, which only a merged file has */
        output_number(out, ' ', call->thread);
        output_number(out, ' ', records->part->context_ids[call->context]);
        output_number(out, ' ', call->clock);
        output_number(out, ' ', call->cost);
        values_write(out, tally->traced->signature, call->values, call->ending);
    }
}

static bool belongs_to(const Tally *tally, const Thread *only)
{
    return tally->slowest_count && (!only || only->trunk == tally->trunk);
}

void tally_write(Records *records)
{
    for (size_t i = 0; i < tallies.all.count; i++)
        if (belongs_to(tallies.all.items[i], records->part->thread))
            write_tally(records, tallies.all.items[i]);
    for (size_t i = 0; i < tallies.spans.count; i++)
        write_span(records, &tallies.spans.items[i]);
}

void tally_zero(const Thread *only)
{
    for (size_t i = 0; i < tallies.all.count; i++) {
        Tally *tally = tallies.all.items[i];
        if (!belongs_to(tally, only))
            continue;
        tally->slowest_count = 0;
        for (size_t entry = 0; entry < tally->bins.capacity; entry++)
            if (tally->bins.entries[entry].value)
                *(struct cost_bin *)tally->bins.entries[entry].value = (struct cost_bin){0};
    }
    if (!only)
        drop_spans_shorter_than(UINT64_MAX);
}

/* The slowest call of every function comes before the second slowest of any. */
void tally_pin(void)
{
    size_t pinned = 0;
    for (size_t rank = 0; rank < SLOWEST_CALLS; rank++)
        for (size_t i = 0; i < tallies.all.count && pinned < recorder.tree.limit / PINNED_SHARE; i++)
            if (rank < tallies.all.items[i]->slowest_count)
                pinned += tree_pin(&recorder.tree, tallies.all.items[i]->slowest[rank].context);
}

void tally_moved(const uint32_t *new_ids)
{
    for (size_t i = 0; i < tallies.all.count; i++) {
        Tally *tally = tallies.all.items[i];
        for (Call *call = tally->slowest; call < tally->slowest + tally->slowest_count; call++)
            call->context = new_ids[call->context];
    }
}
