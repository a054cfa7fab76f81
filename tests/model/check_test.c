/* The checker passes a sound recorder, and notices each kind of damage. */
#include "machine.h"

#include <assert.h>
#include <string.h>

#include "model/check.h"

/* Makes the change, which must break a condition that has this text in it, and undoes it. */
#define ASSERT_NOTICED(field, value, text)                                                                   \
    do {                                                                                                     \
        uint64_t sound = (uint64_t)(field);                                                                  \
        (field) = (value);                                                                                   \
        const char *broken = check_recorder(recorder).broken;                                                \
        assert(broken &&strstr(broken, text));                                                               \
        (field) = (__typeof__((field) + 0))sound;                                                            \
        assert(!check_recorder(recorder).broken);                                                            \
    } while (0)

int main(void)
{
    Machine *machine = machine_start(1000, 8);
    Recorder *recorder = &machine->recorder;
    Stack *parked = recorder->stack;
    parked->sp = machine_call(machine, 1, 1);
    machine_run(machine, 10);
    landing_start_coroutine(recorder, MACHINE_STACK / 2);
    landing_adopt(recorder, machine->functions[2]);
    machine_call(machine, 3, 1);
    machine_tail_call(machine, 4);
    machine_run(machine, 10);
    assert(!check_recorder(recorder).broken);

    Tree *tree = &recorder->tree;
    Frame *top = recorder->top;
    uint32_t id = tree_id(tree, top->context);
    ASSERT_NOTICED(top->context->self, 11, "instructions");
    ASSERT_NOTICED(tree->details[id].parent, id, "parent < id");
    ASSERT_NOTICED(top[-1].context->child, 0, "tree_child_place");
    ASSERT_NOTICED(tree_edge(tree, top->context)->caller, machine->functions[0], "edge->caller");
    ASSERT_NOTICED(top->context->plane, PLANE_SHARED, "context->plane");
    ASSERT_NOTICED(tree->details[id].flags, tree->details[id].flags | CONTEXT_PINNED, "CONTEXT_PINNED");
    ASSERT_NOTICED(tree->cursor.count, 1, "cursor");
    ASSERT_NOTICED(top->outer_sp, top->outer_sp + 1, "outer_sp <=");
    ASSERT_NOTICED(top->return_address, 2, "return_address");
    ASSERT_NOTICED(top->context, tree->contexts + tree->count, "frame->context");
    ASSERT_NOTICED(parked->parked, false, "parked.count");
    ASSERT_NOTICED(parked->handler, recorder->stack, "handler");
    ASSERT_NOTICED(machine->thread.stack, parked, "thread->stack");
    return 0;
}
