#include "model/splice.h"

/* On the timeline a call lies wholly inside a label or outside it, so those above `frame` end and begin
 * again. Observers of watched functions hear nothing of that. */
static void cut_spans_above(Recorder *recorder, const Frame *frame)
{
    Frame *top = recorder->top;
    while (recorder->top > frame) {
        Frame *open = recorder->top;
        uint32_t flags = open->flags;
        open->flags &= ~(uintptr_t)FRAME_WATCHED;
        recorder_leave_to(recorder, open - 1);
        open->flags = flags;
        open->entered = recorder->clock;
    }
    recorder->top = top;
}

void splice_insert_label(Recorder *recorder, const Frame *below, Edge *edge, bool is_call)
{
    REQUIRE(recorder_is_charged(recorder) && edge->callee->kind == FUNCTION_LABEL);
    recorder_make_room(recorder);
    cut_spans_above(recorder, below);
    Context *entered = tree_child(&recorder->tree, below->context, edge);
    entered->calls += is_call && recorder->thread->collecting;
    Frame label = {.outer_sp = below->outer_sp,
                   .return_address = below->return_address,
                   .context = tree_follow(&recorder->tree, entered),
                   .flags = FRAME_CHAINED | FRAME_LABEL | (below->flags & FRAME_RETURN_FLAGS),
                   .entered = recorder->clock};

    size_t above = recorder->top - below;
    Frame *place = recorder_push(recorder, &label) - above;
    for (Frame *frame = recorder->top; frame > place; frame--)
        *frame = frame[-1];
    *place = label;
    recorder_regraft(recorder, place, place[-1].context, place->context);
}

void splice_remove_label(Recorder *recorder, Frame *label)
{
    REQUIRE(recorder_is_charged(recorder) && label->flags & FRAME_LABEL);
    recorder_make_room(recorder);
    cut_spans_above(recorder, label - 1);
    Context *context = label->context;
    for (Frame *frame = label; frame < recorder->top; frame++)
        *frame = frame[1];
    recorder->top--;
    recorder_regraft(recorder, label - 1, context, label[-1].context);
}

/* The frame in which the function runs that made the call `callee`. */
static Frame *caller_of(Frame *callee)
{
    do
        callee--;
    while (callee->flags & (FRAME_LABEL | FRAME_INTERNAL));
    return callee;
}

void splice_substitute(Recorder *recorder, Stack *stack, const Substitution *change, const size_t *callees,
                       size_t count)
{
    REQUIRE(recorder_is_charged(recorder) && count);
    recorder_make_room(recorder);
    Tree *tree = &recorder->tree;
    const size_t *end = callees + count;
    Frame *top = recorder_top(recorder, stack), *next_changed = caller_of(&stack->frames[*callees]);
    for (Frame *frame = next_changed; frame <= top; frame++) {
        bool returns_anew = callees < end && frame == &stack->frames[*callees];
        if (returns_anew) {
            frame->return_address = change->return_address;
            frame->resume = 0;
            next_changed = ++callees < end ? caller_of(&stack->frames[*callees]) : NULL;
        } else if (frame->flags & FRAME_CHAINED) {
            frame->return_address = frame[-1].return_address;
        }
        if (frame->flags & (FRAME_STUB | FRAME_INTERNAL)) {
            frame->context = frame[-1].context;
            continue;
        }

        const Edge *old = tree_edge(tree, frame->context);
        Function *caller = recorder_function(recorder, frame - 1);
        ObjectOffset site = returns_anew            ? change->site
                            : old->caller == caller ? old->site
                                                    : (ObjectOffset){0};
        Edge *edge = code_edge(&recorder->code, caller, site,
                               frame == next_changed ? change->to : old->callee, old->flags);
        frame->context = tree_follow(tree, tree_child(tree, frame[-1].context, edge));
    }
}
