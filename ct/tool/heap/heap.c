#include "tool/heap/heap.h"

#include "tool/code/code_map.h"
#include "tool/code/objects.h"
#include "tool/code/patterns.h"
#include "tool/dump/write_records.h"
#include "tool/follow/arguments.h"
#include "tool/heap/allocators.h"
#include "tool/run/events.h"
#include "tool/run/features.h"
#include "tool/run/instrumentation.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_threadstate.h"

#include "model/heap/heap.h"

/* The most that a program's own `operator new` is taken to put before a block. */
enum { LONGEST_HEADER = 256 };

/* The outermost allocating call on a stack. */
typedef struct Allocation {
    const Function *function; /* NULL if none is open */
    Address outer_sp;
    uint64_t size;
    Address given; /* the block to resize, or for ALLOCATOR_STORES where the result goes */
    Block old;     /* the block to resize. It is out of the table meanwhile, but still live */
    Address inner; /* what it got from malloc, having asked for `header` bytes more than `size` */
    uint32_t header;
    bool awaits_inner;
    bool is_counted;
} Allocation;

/* A program's own `operator new` may put a header before its block. Such a block is best known by malloc's
 * address for it, which reaches free even where the compiler has inlined `operator delete`. That needs every
 * free to be watched, so whichever of the two is seen first rules out the other. */
typedef enum { HEADERS_UNDECIDED, HEADERS_FOLLOWED, HEADERS_IGNORED } Headers;

static Heap heap;
static Headers headers;
static Address last_freed;
static bool has_allocator;  /* an allocating function has been called, or a pool has reported */
static bool may_miss_frees; /* instrumentation went off while blocks were live */

static bool is_wanted(void)
{
    return options.collect_heap;
}

/* glibc's dynamic linker starts with a private malloc, which older versions call by that name. */
static bool is_in_dynamic_linker(const Function *function)
{
    const char *name = VG_(basename)(function->object->path);
    return VG_STREQN(8, name, "ld-linux") || VG_STREQN(5, name, "ld-2.");
}

static void symbol_found(Function *function, const char *symbol)
{
    Allocator allocator;
    if (function->allocator || !allocators_find(symbol, &allocator) || is_in_dynamic_linker(function))
        return;
    function->allocator = memory_keep(sizeof allocator);
    *function->allocator = allocator;
    function->watched |= WATCH_HEAP;
}

/* A product that overflows is more than can be had. */
static uint64_t size_asked_for(const Allocator *allocator, const Frame *frame)
{
    UWord size = allocator->size ? arguments_integer(frame, allocator->size - 1) : 0;
    if (allocator->count &&
        __builtin_mul_overflow(size, arguments_integer(frame, allocator->count - 1), &size))
        return UINTPTR_MAX;
    return size;
}

/* The call in `frame` only passed on what its caller was asked for. If that caller is an allocator of the
 * same sort, later calls from there tell nothing new, and may take the fast path. Says whether they will. */
static bool unwatch(const Function *function, const Frame *frame)
{
    Edge *edge = tree_edge(&recorder.tree, frame->context);
    const Allocator *outer = edge->caller ? edge->caller->allocator : NULL;
    edge->is_unwatched = outer && function->watched == WATCH_HEAP &&
                         (outer->kind == ALLOCATOR_FREES) == (function->allocator->kind == ALLOCATOR_FREES);
    return edge->is_unwatched;
}

static void begin_free(const Function *function, const Frame *frame)
{
    Address block = arguments_integer(frame, function->allocator->block - 1);
    if (!block)
        return;
    if (block == last_freed && headers != HEADERS_FOLLOWED && unwatch(function, frame))
        headers = HEADERS_IGNORED;
    last_freed = block;
    heap_free(&heap, &heap.blocks, block);
}

static void begin_outer(Allocation *call, const Function *function, const Frame *frame)
{
    const Allocator *allocator = function->allocator;
    call->function = function;
    call->outer_sp = frame->outer_sp;
    call->size = size_asked_for(allocator, frame);
    call->given = call->inner = call->old.owner = 0;
    call->awaits_inner = false;
    call->is_counted = recorder.thread->collecting;
    if (allocator->block && (call->given = arguments_integer(frame, allocator->block - 1)))
        call->old = heap_take(&heap, call->given);
    else if (allocator->kind == ALLOCATOR_STORES)
        call->given = arguments_integer(frame, 0);
    has_allocator = true;
}

/* Says whether the result of this inner call is needed. */
static bool begin_inner(Allocation *call, const Function *function, const Frame *frame)
{
    const Allocator *inner = function->allocator;
    uint64_t size = size_asked_for(inner, frame);
    if (inner->block) {
        Address block = arguments_integer(frame, inner->block - 1);
        /* Link-time optimisation can drop the arguments that come before the size of Rust's realloc. */
        if (block && block == call->given)
            call->size = size;
        heap_free(&heap, &heap.blocks, block);
    } else if (size == call->size) {
        unwatch(function, frame);
    } else if (inner->is_malloc && call->function->allocator->is_replaceable && headers != HEADERS_IGNORED &&
               size - call->size <= LONGEST_HEADER) {
        call->header = size - call->size;
        return call->awaits_inner = true;
    }
    return false;
}

/* Says whether the call's return matters. */
static bool begin_call(const Function *function, const Frame *frame)
{
    if (function->allocator->kind == ALLOCATOR_FREES) {
        begin_free(function, frame);
        return false;
    }
    Stack *stack = recorder.stack;
    if (LIKELY_FALSE(!stack->allocation))
        stack->allocation = host_allocate(sizeof *stack->allocation);
    if (stack->allocation->function)
        return begin_inner(stack->allocation, function, frame);
    begin_outer(stack->allocation, function, frame);
    return true;
}

static void enter(Frame *frame, Function *function, bool is_call)
{
    /* A frame that nobody watches any more returns on the fast path. */
    if (function->allocator && !(is_call && begin_call(function, frame)) && function->watched == WATCH_HEAP)
        frame->flags &= ~(uintptr_t)FRAME_WATCHED;
}

/* The instruction that called the allocator in `frame`. With no caller to ask, it is the allocator itself. */
static uint32_t find_owner(const Frame *frame, ThreadId tid)
{
    const Edge *edge = tree_edge(&recorder.tree, frame->context);
    const Function *caller = recorder_function(&recorder, frame - 1);
    if (LIKELY_FALSE(!caller || caller->kind == FUNCTION_ROOT || caller->kind == FUNCTION_STUB))
        return owners_find(&heap.owners, frame->context, edge->callee->offset, tid);
    bool has_site = edge->caller == caller && edge->site.value;
    return owners_find(&heap.owners, frame[-1].context, has_site ? edge->site : caller->offset, tid);
}

/* The block that a call which is returning has given. Its address is 0 if there is none. */
static Block read_result(const Allocation *call)
{
    UWord result = arguments_result();
    switch (call->function->allocator->kind) {
    case ALLOCATOR_STORES: {
        bool stored = (int)result == 0 && core_is_readable(call->given, sizeof(Address));
        return (Block){stored ? *(const Address *)call->given : 0, .size = call->size};
    }
    case ALLOCATOR_COPIES_TEXT:
        return core_is_text(result, INTPTR_MAX)
                   ? (Block){result, .size = VG_(strlen)((const char *)result) + 1}
                   : (Block){0};
    case ALLOCATOR_IN_PLACE:
        return (Block){result >= call->size ? call->given : 0, .size = call->size};
    default:
        if (LIKELY_FALSE(call->inner) && result > call->inner && result - call->inner <= call->header &&
            headers != HEADERS_IGNORED) {
            headers = HEADERS_FOLLOWED;
            result = call->inner;
        }
        return (Block){result, .size = call->size};
    }
}

static void end_outer(Allocation *call, const Stack *stack, const Frame *frame)
{
    bool returned = arguments_returned(stack, frame);
    Block block = returned ? read_result(call) : (Block){0};
    call->function = NULL;
    /* realloc gives NULL when it fails, but also when it frees a block that is resized to nothing. */
    if (block.address || (returned && !call->size))
        heap_release(&heap, &call->old);
    else
        heap_restore(&heap, &call->old);
    if (!block.address || block.size >= BLOCK_SIZE_LIMIT)
        return;
    ThreadId tid = VG_(get_running_tid)();
    if (call->is_counted) {
        block.owner = find_owner(frame, tid);
        heap_allocate(&heap, &heap.blocks, &block);
    } else {
        heap_move_on(&heap, tid);
    }
}

static void leave(Stack *stack, Frame *frame)
{
    Allocation *call = stack->allocation;
    if (!call || !call->function || !frame_watched_function(frame))
        return;
    if (frame->watched == call->function && frame->outer_sp == call->outer_sp) {
        end_outer(call, stack, frame);
    } else if (call->awaits_inner && frame->watched->allocator) {
        call->awaits_inner = false;
        call->inner = arguments_returned(stack, frame) ? arguments_result() : 0;
    }
}

static void end_stack(Stack *stack)
{
    host_release(stack->allocation);
    stack->allocation = NULL;
}

void heap_pool_allocated(UWord pool, Address block, uint64_t size, Address request)
{
    /* A pool behind `operator new` has its block counted there. */
    if (!is_wanted() || (recorder.stack->allocation && recorder.stack->allocation->function))
        return;
    has_allocator = true;
    ThreadId tid = VG_(get_running_tid)();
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
    heap_catch_up(&heap);
    owners_weigh(&heap.owners, heap.live > heap.peak ? heap.live : heap.peak);
}

static void fold(const uint32_t *new_ids)
{
    owners_fold(&heap.owners, new_ids);
}

static void start(void)
{
    static const Observer observer = {
        .enter = enter, .leave = leave, .end_stack = end_stack, .pin = weigh, .folding = fold};
    heap_init(&heap, &recorder, events_columns()->of[EVENT_ALLOCS], VG_N_THREADS);
    recorder_observe(&recorder, &observer);
}

static void finish(void)
{
    if (!has_allocator)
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
    records_note(records, NOTE_NO_ALLOCATOR, part->is_final && !has_allocator);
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
    for (Stack *stack = recorder.all_stacks; stack; stack = stack->next)
        if (stack->allocation)
            stack->allocation->old.owner = 0;
    heap_forget(&heap);
    may_miss_frees = false;
}

static void thread_ended(ThreadId tid)
{
    heap_move_on(&heap, tid);
}

static void instrumentation_switched(void)
{
    heap_catch_up(&heap);
    may_miss_frees |= !instrumentation_is_on() && heap.live;
}

const Feature heap_feature = {.is_wanted = is_wanted,
                              .start = start,
                              .finish = finish,
                              .symbol_found = symbol_found,
                              .before_reading = before_reading,
                              .after_reading = after_reading,
                              .write = write,
                              .zero = zero,
                              .discard = discard,
                              .thread_ended = thread_ended,
                              .instrumentation_switched = instrumentation_switched};
