#include "tool/heap/allocator_calls.h"

#include "tool/code/objects.h"
#include "tool/code/patterns.h"
#include "tool/follow/arguments.h"
#include "tool/follow/journal.h"
#include "tool/heap/allocators.h"
#include "tool/run/state.h"
#include "pub_tool_libcfile.h"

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
    const Function *awaited; /* that malloc, until it returns */
    bool is_counted;
} Allocation;

/* A program's own `operator new` may put a header before its block. Such a block is best known by malloc's
 * address for it, which reaches free even where the compiler has inlined `operator delete`. That needs every
 * call of free to be watched, also the one that `operator delete` makes. So headers are followed if one is
 * seen before any such call has been unwatched, and are otherwise ignored for the rest of the run. */
typedef enum { HEADERS_UNDECIDED, HEADERS_FOLLOWED, HEADERS_IGNORED } Headers;

static Heap *heap;
static Headers headers;
static uint32_t last_header; /* the length of the last one that was followed */
static Address last_freed;
static bool has_allocated;

/* glibc's dynamic linker starts with a private malloc, which older versions call by that name. */
static bool is_in_dynamic_linker(const Function *function)
{
    const char *name = VG_(basename)(function->object->path);
    return VG_STREQN(8, name, "ld-linux") || VG_STREQN(5, name, "ld-2.");
}

/* The journal is read too late for a result that is in the program's memory, so such a function has none. */
static Journaling journaling_of(AllocatorKind kind)
{
    if (kind == ALLOCATOR_STORES || kind == ALLOCATOR_COPIES_TEXT)
        return JOURNAL_NOTHING;
    return kind == ALLOCATOR_FREES ? JOURNAL_CALLS : JOURNAL_CALLS_AND_RETURNS;
}

void allocator_calls_consider(Function *function, const char *symbol)
{
    Allocator allocator;
    if (function->allocator || !allocators_find(symbol, &allocator) || is_in_dynamic_linker(function))
        return;
    function->allocator = memory_keep(sizeof allocator);
    *function->allocator = allocator;
    function->watched |= WATCH_HEAP;
    if (function->watched == WATCH_HEAP)
        journal_include(function, journaling_of(allocator.kind));
}

/* `position` is as in Allocator. */
static UWord argument(const JournalEntry *entry, uint8_t position)
{
    return position ? entry->values[position - 1] : 0;
}

static Address block_given(const JournalEntry *entry)
{
    return argument(entry, entry->function->allocator->block);
}

/* A product that overflows is more than can be had. */
static uint64_t size_asked_for(const JournalEntry *entry)
{
    const Allocator *allocator = entry->function->allocator;
    UWord size = argument(entry, allocator->size);
    if (allocator->count && __builtin_mul_overflow(size, argument(entry, allocator->count), &size))
        return UINTPTR_MAX;
    return size;
}

/* This call only passed on what its caller was asked for. If that caller is an allocator too, and both free
 * or both allocate, later calls from there tell nothing new, and need not be watched. Says whether that is
 * so. */
static bool unwatch(const JournalEntry *entry)
{
    Edge *edge = tree_edge(&recorder.tree, entry->context);
    const Allocator *outer = edge->caller ? edge->caller->allocator : NULL,
                    *inner = entry->function->allocator;
    edge->is_unwatched = outer && entry->function->watched == WATCH_HEAP &&
                         (outer->kind == ALLOCATOR_FREES) == (inner->kind == ALLOCATOR_FREES);
    return edge->is_unwatched;
}

static void begin_free(const JournalEntry *entry)
{
    Address block = block_given(entry);
    if (!block)
        return;
    if (block == last_freed && headers != HEADERS_FOLLOWED && unwatch(entry))
        headers = HEADERS_IGNORED;
    last_freed = block;
    /* An `operator delete` may keep a block with a header for later, and so never pass it to free. */
    if (!heap_free(heap, &heap->blocks, block) && last_header && entry->function->allocator->is_replaceable)
        heap_free(heap, &heap->blocks, block - last_header);
}

static void begin_outer(Allocation *call, const JournalEntry *entry)
{
    call->function = entry->function;
    call->outer_sp = entry->outer_sp;
    call->size = size_asked_for(entry);
    call->given = block_given(entry);
    call->inner = call->old.owner = 0;
    call->awaited = NULL;
    call->is_counted = recorder.thread->collecting;
    if (call->given)
        call->old = heap_take(heap, call->given);
    else if (entry->function->allocator->kind == ALLOCATOR_STORES)
        call->given = entry->values[0];
    has_allocated = true;
}

/* An allocator is called while `call` is open, as malloc is by `operator new`. That counts no allocation.
 * Says whether the result of this inner call is needed. */
static bool begin_inner(Allocation *call, const JournalEntry *entry)
{
    const Allocator *inner = entry->function->allocator;
    uint64_t size = size_asked_for(entry);
    if (inner->block) {
        Address block = block_given(entry);
        /* Link-time optimisation can drop the arguments that come before the size of Rust's realloc. */
        if (block && block == call->given)
            call->size = size;
        heap_free(heap, &heap->blocks, block);
    } else if (size == call->size) {
        unwatch(entry);
    } else if (inner->is_malloc && call->function->allocator->is_replaceable && headers != HEADERS_IGNORED &&
               size - call->size <= LONGEST_HEADER) {
        call->header = size - call->size;
        call->awaited = entry->function;
        return true;
    }
    return false;
}

/* Says whether the call's return matters. */
static bool begin_call(const JournalEntry *entry)
{
    if (entry->function->allocator->kind == ALLOCATOR_FREES) {
        begin_free(entry);
        return false;
    }
    Stack *stack = recorder.stack;
    if (LIKELY_FALSE(!stack->allocation))
        stack->allocation = host_allocate(sizeof *stack->allocation);
    if (stack->allocation->function)
        return begin_inner(stack->allocation, entry);
    begin_outer(stack->allocation, entry);
    return true;
}

/* The owner of a new block is the instruction that called the allocator. If the stack shows no caller, it is
 * the allocator's own entry. */
static uint32_t find_owner(const JournalEntry *entry)
{
    const Edge *edge = tree_edge(&recorder.tree, entry->context),
               *below = tree_edge(&recorder.tree, entry->caller);
    const Function *caller = below ? edge_running_function(below) : NULL;
    uint32_t thread = recorder.thread->id;
    if (LIKELY_FALSE(!caller || caller->kind == FUNCTION_ROOT || caller->kind == FUNCTION_STUB))
        return owners_find(&heap->owners, entry->context, edge->callee->offset, thread);
    bool has_site = edge->caller == caller && edge->site.value;
    return owners_find(&heap->owners, entry->caller, has_site ? edge->site : caller->offset, thread);
}

/* The block that a call has given by returning this result. Its address is 0 if there is none. */
static Block block_of_result(const Allocation *call, UWord result)
{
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
            last_header = result - call->inner;
            result = call->inner;
        }
        return (Block){result, .size = call->size};
    }
}

static void end_outer(Allocation *call, const JournalEntry *entry, bool returned)
{
    Block block = returned ? block_of_result(call, entry->values[0]) : (Block){0};
    call->function = NULL;
    /* realloc gives NULL when it fails, but also when it frees a block that is resized to nothing. */
    if (block.address || (returned && !call->size))
        heap_release(heap, &call->old);
    else
        heap_restore(heap, &call->old);
    if (!block.address || block.size >= BLOCK_SIZE_LIMIT)
        return;
    if (call->is_counted) {
        block.owner = find_owner(entry);
        heap_allocate(heap, &heap->blocks, &block);
    } else {
        heap_move_on(heap, recorder.thread->id);
    }
}

/* A frame of an allocator ends on the stack that `call` belongs to. */
static void end_call(Allocation *call, const JournalEntry *entry, bool returned)
{
    if (!call || !call->function)
        return;
    if (entry->function == call->function && entry->outer_sp == call->outer_sp) {
        end_outer(call, entry, returned);
    } else if (entry->function == call->awaited) {
        call->awaited = NULL;
        call->inner = returned ? entry->values[0] : 0;
    }
}

static void glance(const JournalEntry *entry)
{
    Address block = entry->caller ? entry->values[0] : block_given(entry);
    if (block)
        blocks_prefetch(&heap->blocks, block);
}

static void read(const JournalEntry *entry)
{
    if (entry->caller)
        end_call(recorder.stack->allocation, entry, true);
    else
        begin_call(entry);
}

/* The general path makes the entries that the journal would have had. */
static void enter(Frame *frame, Function *function, bool is_call)
{
    if (!function->allocator)
        return;
    JournalEntry entry = {function, frame->outer_sp, .context = frame->context};
    for (unsigned i = 0; is_call && i < JOURNAL_ARGUMENTS; i++)
        entry.values[i] = arguments_integer(frame, i);
    /* A frame that nobody watches any more returns on the fast path. */
    if (!(is_call && begin_call(&entry)) && function->watched == WATCH_HEAP)
        frame->flags &= ~(uintptr_t)FRAME_WATCHED;
}

static void leave(Stack *stack, Frame *frame)
{
    const Function *function = frame_watched_function(frame);
    if (!function || !function->allocator)
        return;
    bool returned = arguments_returned(stack, frame);
    JournalEntry entry = {function, frame->outer_sp, .context = frame->context, .caller = frame[-1].context,
                          .values = {returned ? arguments_result() : 0}};
    end_call(stack->allocation, &entry, returned);
}

static void end_stack(Stack *stack)
{
    host_release(stack->allocation);
    stack->allocation = NULL;
}

void allocator_calls_start(Heap *fed)
{
    static const Observer observer = {.enter = enter, .leave = leave, .end_stack = end_stack};
    static const JournalReader reader = {glance, read};
    heap = fed;
    recorder_observe(&recorder, &observer);
    journal_start(&reader);
}

bool allocator_calls_were_seen(void)
{
    return has_allocated;
}

bool allocator_calls_are_open(void)
{
    return recorder.stack->allocation && recorder.stack->allocation->function;
}

void allocator_calls_forget_blocks(void)
{
    for (Stack *stack = recorder.all_stacks; stack; stack = stack->next)
        if (stack->allocation)
            stack->allocation->old.owner = 0;
}
