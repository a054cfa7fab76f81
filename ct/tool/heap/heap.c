#include "tool/heap/heap.h"

#include "tool/code/code_map.h"
#include "tool/dump/write_records.h"
#include "tool/follow/journal.h"
#include "tool/heap/allocator_calls.h"
#include "tool/run/events.h"
#include "tool/run/features.h"
#include "tool/run/instrumentation.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_options.h"
#include "pub_tool_threadstate.h"

static Heap heap;
static bool has_pool;       /* a pool has reported a block */
static bool may_miss_frees; /* instrumentation went off while blocks were live */

static bool is_wanted(void)
{
    return options.collect_heap;
}

static bool has_allocator(void)
{
    return has_pool || allocator_calls_were_seen();
}

void heap_pool_allocated(UWord pool, Address block, uint64_t size, Address request)
{
    /* A pool behind `operator new` has its block counted there. */
    if (!is_wanted() || allocator_calls_are_open())
        return;
    has_pool = true;
    ThreadId tid = recorder.thread->id;
    Extent extent = code_map_find(request, NULL);
    Function *function = recorder_function(&recorder, recorder.top);
    if (!recorder.thread->collecting || !function || function->kind == FUNCTION_ROOT) {
        heap_move_on(&heap, tid);
        return;
    }
    bool has_site = extent.function == function;
    uint32_t owner = owners_find(&heap.owners, recorder.top->context,
                                 has_site ? extent_offset(&extent, request - 1) : function->offset, tid);
    heap_allocate(&heap, heap_pool(&heap, pool, true), &(Block){block, size, owner});
}

void heap_pool_freed(UWord pool, Address block)
{
    Blocks *blocks = heap_pool(&heap, pool, false);
    if (blocks)
        heap_free(&heap, blocks, block);
}

void heap_pool_emptied(UWord pool)
{
    if (is_wanted())
        heap_empty_pool(&heap, pool);
}

void heap_pool_took(Address block)
{
    if (!is_wanted())
        return;
    Block taken = heap_take(&heap, block);
    heap_withdraw(&heap, &taken);
}

static void weigh(void)
{
    owners_weigh(&heap.owners, heap.live > heap.peak ? heap.live : heap.peak);
}

static void fold(const uint32_t *new_ids)
{
    owners_fold(&heap.owners, new_ids);
}

static void start(void)
{
    static const Observer observer = {.pin = weigh, .folding = fold};
    heap_init(&heap, &recorder, events_columns()->of[EVENT_ALLOCS], VG_N_THREADS);
    recorder_observe(&recorder, &observer);
    allocator_calls_start(&heap);
}

static void finish(void)
{
    if (VG_(clo_stats))
        VG_(dmsg)("journal: %llu entries\n", (ULong)journal_entries_read());
    if (!has_allocator())
        core_warn("--collect-heap found no allocator: no malloc, operator new or the like ran while "
                  "instrumentation was on. They are known by their symbols, so a static program must not be "
                  "stripped");
}

static void before_reading(void)
{
    heap_settle(&heap);
    owners_charge(&heap.owners);
}

static void after_reading(void)
{
    owners_take_back(&heap.owners);
}

static void write(Records *records)
{
    const Part *part = records->part;
    records_note(records, NOTE_NO_ALLOCATOR, part->is_final && !has_allocator());
    records_note(records, NOTE_HEAP_UNWATCHED, may_miss_frees);
    records_begin(records, "heap");
    uint64_t fields[] = {
        VG_(getpid)(),   part->number, heap.peak,
        heap.peak_clock, heap.live,    HEAP_GIVES_PEAK | HEAP_GIVES_LEAK | (part->is_final ? HEAP_FINAL : 0)};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        output_number(records->out, ' ', fields[i]);
    for (uint32_t i = 0; i <= heap.sample_count && part->is_first; i++) {
        HeapSample sample =
            i < heap.sample_count ? heap.samples[i] : (HeapSample){recorder.clock, heap.live, heap.live};
        records_pack(records, "heap-size", sample.clock);
        output_number(records->out, ' ', sample.highest);
        output_number(records->out, ' ', sample.last);
    }
}

static void zero(const Thread *only)
{
    REQUIRE(!only);
    heap_start_part(&heap);
}

static void discard(void)
{
    allocator_calls_forget_blocks();
    heap_forget(&heap);
    may_miss_frees = false;
}

static void thread_ended(ThreadId tid)
{
    heap_move_on(&heap, tid);
}

static void instrumentation_switched(void)
{
    may_miss_frees |= !instrumentation_is_on() && heap.live;
}

const Feature heap_feature = {.is_wanted = is_wanted,
                              .start = start,
                              .finish = finish,
                              .symbol_found = allocator_calls_consider,
                              .before_reading = before_reading,
                              .after_reading = after_reading,
                              .write = write,
                              .zero = zero,
                              .discard = discard,
                              .thread_ended = thread_ended,
                              .instrumentation_switched = instrumentation_switched};
