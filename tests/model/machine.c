#include "machine.h"

#include <string.h>

#include "model/check.h"

Machine *machine_start(uint32_t max_contexts, Address return_slot)
{
    Machine *machine = host_allocate(sizeof *machine);
    Recorder *recorder = &machine->recorder;
    recorder_init(recorder, max_contexts, 1, return_slot);
    for (int i = 0; i < MACHINE_FUNCTIONS; i++) {
        const char *name = memory_keep_text(&"abcdefghijkl"[i], 1);
        machine->functions[i] = code_add_function(&recorder->code, FUNCTION_CODE, name);
        machine->counters[i] = counters_intern(&recorder->counters, machine->functions[i], (ObjectOffset){0},
                                               &(Term){0}, 1, NULL);
    }
    machine->thread = (Thread){.number = 1, .collecting = true};
    machine->thread.trunk = tree_add_trunk(&recorder->tree, 1, &machine->nodes);
    recorder_switch_thread(recorder, &machine->thread);
    recorder_start_stack(recorder, STACK_THREAD, NULL, MACHINE_STACK);
    landing_adopt(recorder, machine->functions[0]);
    return machine;
}

void machine_run(Machine *machine, uint64_t instructions)
{
    Recorder *recorder = &machine->recorder;
    recorder_refresh(recorder);
    int function = recorder_function(recorder, recorder->top)->name[0] - 'a';
    *counter_slot(machine->counters[function], recorder->plane) += instructions;
    recorder->clock += instructions;
    recorder_charge(recorder);
    if (machine->runs++ >= machine->next_check)
        machine_check(machine);
}

/* A large tree is checked less often, so that checking takes a constant time for each run. */
void machine_check(Machine *machine)
{
    enum { VISITS_PER_RUN = 32 };
    CheckResult result = check_recorder(&machine->recorder);
    if (result.broken)
        host_fail(result.broken);
    machine->next_check = machine->runs + result.visited / VISITS_PER_RUN;
}

static Edge *edge_to(Machine *machine, int callee, int site, uint32_t flags)
{
    Recorder *recorder = &machine->recorder;
    return code_edge(&recorder->code, recorder_function(recorder, recorder->top), (ObjectOffset){site},
                     machine->functions[callee], flags);
}

Address machine_call(Machine *machine, int callee, int site)
{
    Recorder *recorder = &machine->recorder;
    Address above = recorder->top->outer_sp < SP_NEVER_LEFT ? recorder->top->outer_sp : recorder->stack->base;
    Frame frame = {.outer_sp = above - MACHINE_FRAME, .return_address = site};
    return recorder_enter(recorder, edge_to(machine, callee, site, 0), &frame, true)->outer_sp;
}

void machine_tail_call(Machine *machine, int callee)
{
    Recorder *recorder = &machine->recorder;
    Frame frame = landing_chained_frame(recorder);
    recorder_enter(recorder, edge_to(machine, callee, 1, EDGE_TAIL), &frame, true);
}

void machine_return(Machine *machine)
{
    const Frame *head = machine->recorder.top;
    while (head->flags & FRAME_CHAINED)
        head--;
    recorder_leave_to(&machine->recorder, head - 1);
}

const char *machine_path(const Machine *machine)
{
    static char text[8192];
    char *start = text + sizeof text - 1;
    const Tree *tree = &machine->recorder.tree;
    for (uint32_t id = tree_id(tree, machine->recorder.top->context); tree->details[id].parent;
         id = tree->details[id].parent) {
        const char *name = tree_edge(tree, &tree->contexts[id])->callee->name;
        for (size_t i = strlen(name); i-- > 0;)
            *--start = name[i];
        *--start = ';';
    }
    return start + 1;
}
