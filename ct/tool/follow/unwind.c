/* The core's unwinder guesses where it has no unwind information, and runs on into garbage past the first
 * frame. So each step is taken only if it had that information and led to just after a call. Where it had
 * none, the stack is scanned for the return address, and the core's unwinder takes over again from there. */
#include "tool/follow/unwind.h"

#include "tool/code/code_map.h"
#include "tool/code/objects.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_machine.h"
#include "pub_tool_stacktrace.h"

#include "model/landing.h"

enum { FIRST_DEPTH = 256, SCAN_BYTES = 64 * 1024, MISMATCHES_SHOWN = 10 };

/* One call on the real stack. */
typedef struct {
    Address site, return_address, outer_sp;
    bool scanned;
} Step;

typedef ARRAY(Step) Steps; /* innermost first */

typedef struct {
    Addr *addresses, *sps;
    size_t count;
} Trace;

static Trace trace_known_stack(ThreadId tid, Address address, Address sp)
{
    static Trace buffer;
    for (size_t wanted = FIRST_DEPTH;; wanted = 4 * buffer.count) {
        if (wanted > buffer.count) {
            buffer.count = wanted;
            buffer.addresses = host_resize(buffer.addresses, wanted * sizeof(Addr));
            buffer.sps = host_resize(buffer.sps, wanted * sizeof(Addr));
        }
        size_t count = VG_(get_StackTrace_with_deltas)(tid, buffer.addresses, buffer.count, buffer.sps, NULL,
                                                       address - VG_(get_IP)(tid), sp - VG_(get_SP)(tid));
        if (count < buffer.count)
            return (Trace){buffer.addresses, buffer.sps, count};
    }
}

static bool on_own_stack(ThreadId tid, Address sp)
{
    Address top = VG_(thread_get_stack_max)(tid);
    return sp <= top && top - sp <= VG_(thread_get_stack_size)(tid);
}

/* The core unwinds nothing above the thread's own stack, unless it is told of another. */
static Trace trace_from(ThreadId tid, Address address, Address sp)
{
    const NSegment *segment = on_own_stack(tid, sp) ? NULL : VG_(am_find_nsegment)(sp);
    UWord id = segment ? VG_(register_stack)(segment->start, segment->end) : 0;
    Trace trace = trace_known_stack(tid, address, sp);
    if (segment)
        VG_(deregister_stack)(id);
    return trace;
}

static CallKind call_before(Address address, Address *site, Address *target)
{
    return VG_(am_is_valid_for_client)(address, 1, VKI_PROT_EXEC) ? arch_call_before(address, site, target)
                                                                  : NO_CALL;
}

/* Dead return addresses lie about in any frame. A direct call to the very function that is running is taken
 * as the real one; one to another function is passed over, unless nothing better turns up. */
static bool scan(Address address, Address sp, Step *step)
{
    Extent running = code_map_find(address, NULL);
    const NSegment *segment = VG_(am_find_nsegment)(sp);
    if (!segment || !segment->hasR)
        return false;
    Address end = segment->end - sp < SCAN_BYTES ? segment->end : sp + SCAN_BYTES;
    bool found = false, likely = false;
    for (Address slot = sp; slot + sizeof slot - 1 <= end; slot += sizeof slot) {
        Address candidate = *(const Address *)slot, site, target;
        CallKind kind = call_before(candidate, &site, &target);
        if (kind == NO_CALL)
            continue;
        Function *callee = kind == DIRECT_CALL ? code_map_find(target, NULL).function : NULL;
        bool certain = callee == running.function;
        bool possible = !callee || callee->kind == FUNCTION_STUB;
        if (certain || !found || (possible && !likely))
            *step = (Step){site, candidate, slot + sizeof slot, true};
        if (certain)
            return true;
        /* Without an extent the function is unknown, and the first candidate is as good as any. */
        if (extent_is_discovered(&running))
            return true;
        likely = likely || possible;
        found = true;
    }
    return found;
}

/* The core does not even start to unwind there. */
static bool near_end_of_mapping(Address sp)
{
    enum { MARGIN = 512 };
    const NSegment *segment = VG_(am_find_nsegment)(sp);
    return segment && segment->end - sp <= MARGIN;
}

/* Returns the stack pointer before the outermost function was entered, or 0 if that is unknown. */
static Address walk(ThreadId tid, Address address, Address sp, bool may_scan, Steps *steps)
{
    Trace trace = trace_from(tid, address, sp);
    for (size_t next = 1;; next++) {
        Step step = {0};
        Address target;
        bool agrees = next < trace.count;
        if (VG_(has_CF_info)(address) && (trace.count > 1 || !near_end_of_mapping(sp))) {
            step.return_address = agrees ? trace.addresses[next] + 1 : 0;
            if (!agrees || trace.sps[next] < sp)
                return 0;
            if (call_before(step.return_address, &step.site, &target) == NO_CALL)
                return trace.sps[next];
            step.outer_sp = trace.sps[next];
        } else {
            if (!may_scan || !scan(address, sp, &step))
                return 0;
            agrees = agrees && trace.addresses[next] + 1 == step.return_address &&
                     trace.sps[next] == step.outer_sp;
        }
        array_push(steps, step);
        address = step.return_address - 1;
        sp = step.outer_sp;
        if (!agrees) {
            trace = trace_from(tid, address, sp);
            next = 0;
        }
    }
}

static Table handler_roots; /* by the outer_sp of the handler's frame */

void unwind_note_handler(Address sp, Function *root)
{
    table_put(&handler_roots, sp + ARCH_RETURN_SLOT, 0, root);
}

/* What the handler interrupted is found by unwinding again, once it has returned. */
static void start_handler(Function *root, Function *handler, Address base)
{
    Stack *stack = recorder_start_stack(&recorder, STACK_HANDLER, root, base);
    if (stack->interrupted)
        stack->interrupted->handler = NULL;
    stack->interrupted = NULL;
    recorder_enter(&recorder, code_edge(&recorder.code, root, (ObjectOffset){0}, handler, 0),
                   &(Frame){.outer_sp = base}, false);
}

static void start_stack(ThreadId tid, Address sp, Address outermost_sp)
{
    Address top = VG_(thread_get_stack_max)(tid);
    bool own = on_own_stack(tid, sp);
    if (own && recorder.thread->own &&
        (recorder.thread->own->parked || recorder.thread->own == recorder.stack))
        recorder_end_stack(&recorder, recorder.thread->own);
    if (own)
        recorder_start_stack(&recorder, STACK_THREAD, NULL, top);
    else
        landing_start_coroutine(&recorder, outermost_sp);
    recorder.stack->partial = true;
}

void unwind_rebuild(ThreadId tid, Address address, Address sp)
{
    Steps steps = {0};
    Address base = walk(tid, address, sp, true, &steps);
    Extent caller = code_map_find(steps.count ? steps.items[steps.count - 1].site : address, NULL);
    Function *root = table_get(&handler_roots, base, 0);
    if (root) {
        start_handler(root, caller.function, base);
    } else {
        start_stack(tid, sp, steps.count ? steps.items[steps.count - 1].outer_sp : sp);
        landing_adopt(&recorder, caller.function);
    }
    for (size_t i = steps.count; i-- > 0;) {
        const Step *step = &steps.items[i];
        Extent callee = code_map_find(i ? step[-1].site : address, NULL);
        Edge *edge = code_edge(&recorder.code, caller.function, extent_offset(&caller, step->site),
                               callee.function, step->scanned ? EDGE_SCANNED : 0);
        Frame frame = {step->outer_sp, step->return_address, .flags = step->scanned ? FRAME_SCANNED : 0};
        if (!code_map_returns_within(&caller, step->return_address))
            frame.flags |= FRAME_CAREFUL;
        recorder_enter(&recorder, edge, &frame, false);
        caller = callee;
    }
    array_release(&steps);
}

static VerifyCounts verified;

VerifyCounts unwind_verify_counts(void)
{
    return verified;
}

static void report_mismatch(const Frame *frame, const Step *step)
{
    if (++verified.mismatches > MISMATCHES_SHOWN)
        return;
    const char *callee = recorder_function(&recorder, frame)->name;
    const char *shadow = code_map_find(frame->return_address - 1, NULL).function->name;
    core_warn("--verify-stack: the shadow stack has %s called by %s (returning to %#lx, stack pointer %#lx), "
              "but the "
              "unwinder finds %s (%#lx, %#lx)",
              callee, shadow, (UWord)frame->return_address, (UWord)frame->outer_sp,
              code_map_find(step->site, NULL).function->name, (UWord)step->return_address,
              (UWord)step->outer_sp);
}

void unwind_verify(ThreadId tid)
{
    static uint64_t calls;
    const Frame *frame = recorder.top;
    if (++calls % options.verify_stack || !frame->return_address)
        return;
    verified.checks++;

    /* The callee has not run yet, so the registers are still the caller's. */
    Steps steps = {0};
    walk(tid, frame->return_address - 1, frame->outer_sp, false, &steps);
    for (size_t i = 0; i < steps.count; i++) {
        do
            frame--;
        while (frame->flags & FRAME_CHAINED);
        if (!frame->return_address) /* the first frame of its stack, whose caller is no concern of the tree */
            break;
        if (frame->return_address != steps.items[i].return_address ||
            frame->outer_sp != steps.items[i].outer_sp) {
            report_mismatch(frame, &steps.items[i]);
            break;
        }
    }
    array_release(&steps);
}
