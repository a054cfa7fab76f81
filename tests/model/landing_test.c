/* Where control lands, both where a call pushes its return address and where it does not. */
#include "machine.h"

#include <assert.h>
#include <string.h>

enum { MIDDLE = 0x999, OTHER_STACK = 0x10000000 };

#define ASSERT_PATH(machine, path) assert(strcmp(machine_path(machine), (path)) == 0)

/* The program assigns the stack pointer, and jumps into the middle of a function. */
static LandingResult leap(Machine *machine, int function, Address sp)
{
    Recorder *recorder = &machine->recorder;
    landing_note_move(recorder, recorder->top->outer_sp - recorder->return_slot, sp, false);
    return landing_follow(recorder,
                          &(Landing){.function = machine->functions[function], .address = MIDDLE, .sp = sp});
}

static void test_longjmp_picks_the_level_of_recursion(Address slot)
{
    Machine *machine = machine_start(1000, slot);
    machine_call(machine, 1, 1);
    machine_call(machine, 1, 1);
    Address second_level = machine_call(machine, 1, 1);
    machine_call(machine, 1, 1);
    machine_call(machine, 2, 1);
    assert(leap(machine, 1, second_level) == LANDING_RESUMED);
    ASSERT_PATH(machine, "a;b;b");
}

static void test_parked_stack_keeps_its_frames(Address slot)
{
    Machine *machine = machine_start(1000, slot);
    machine_call(machine, 1, 1);
    Address scheduler = machine_call(machine, 2, 1);
    assert(leap(machine, 3, OTHER_STACK) == LANDING_OTHER_STACK);
    landing_start_coroutine(&machine->recorder, OTHER_STACK);
    landing_adopt(&machine->recorder, machine->functions[3]);
    machine_call(machine, 4, 1);
    for (int round = 0; round < 3; round++) {
        Address task = machine_call(machine, 2, 1);
        assert(leap(machine, 1, scheduler) == LANDING_RESUMED);
        ASSERT_PATH(machine, "a;b");
        machine_call(machine, 2, 1);
        assert(leap(machine, 4, task) == LANDING_RESUMED);
        ASSERT_PATH(machine, "<coroutine>;d;e");
        assert(machine->recorder.parked.count == 1);
    }
}

static void test_leaving_handlers_ends_them(Address slot)
{
    Machine *machine = machine_start(1000, slot);
    Recorder *recorder = &machine->recorder;
    Function *root = code_add_function(&recorder->code, FUNCTION_ROOT, "<signal>");
    machine_call(machine, 1, 1);
    Address recovery = machine_call(machine, 2, 1);
    for (Address base = OTHER_STACK; base <= 3 * (Address)OTHER_STACK; base += OTHER_STACK) {
        recorder->stack->sp = recorder->top->outer_sp - slot;
        recorder_start_stack(recorder, STACK_HANDLER, root, base);
        landing_adopt(recorder, machine->functions[3]);
        machine_call(machine, 4, 1);
        ASSERT_PATH(machine, "<signal>;d;e");
    }
    assert(leap(machine, 1, recovery) == LANDING_RESUMED);
    ASSERT_PATH(machine, "a;b");
    assert(recorder->parked.count == 0 && !recorder->all_stacks->next);
}

static void test_alloca_is_no_switch(Address slot)
{
    Machine *machine = machine_start(1000, slot);
    Address sp = machine_call(machine, 1, 1) - MACHINE_FRAME;
    landing_note_move(&machine->recorder, sp, sp - (3 << 20), true);
    assert(!machine->recorder.stack->moved);
    landing_note_move(&machine->recorder, sp - (3 << 20), sp, false);
    assert(!machine->recorder.stack->moved);
    landing_note_move(&machine->recorder, sp, sp - 4096, false);
    assert(machine->recorder.stack->moved);
}

static LandingResult leap_to_entry(Machine *machine, int function, Address sp)
{
    Recorder *recorder = &machine->recorder;
    landing_note_move(recorder, recorder->top->outer_sp - recorder->return_slot, sp, false);
    return landing_follow(recorder, &(Landing){machine->functions[function], MIDDLE, sp, .at_entry = true});
}

/* Runs a > b > c > d, where b has a frame of 4 KB. Gives b's stack pointer. */
static Address call_from_large_frame(Machine *machine, FunctionKind kind_of_b)
{
    machine->functions[1]->kind = kind_of_b;
    machine_call(machine, 1, 1);
    machine_call(machine, 2, 1);
    Address sp = machine->recorder.top->outer_sp -= 4096;
    machine_call(machine, 3, 1);
    return sp;
}

static void test_catch_or_coroutine_inside_a_frame(Address slot)
{
    static const struct {
        FunctionKind kind; /* of the frame and of the landing place */
        Address above_call;
        LandingResult result;
    } rows[] = {{FUNCTION_CODE, 0, LANDING_TAIL_CALL},
                {FUNCTION_CODE, 256, LANDING_TAIL_CALL},
                {FUNCTION_CODE, 2048, LANDING_OTHER_STACK},
                {FUNCTION_GENERATED, 2048, LANDING_TAIL_CALL}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        Machine *machine = machine_start(1000, slot);
        Address sp = call_from_large_frame(machine, rows[i].kind) + rows[i].above_call;
        machine->functions[4]->kind = rows[i].kind;
        bool catches = rows[i].result == LANDING_TAIL_CALL;
        assert(landing_resumed_function(&machine->recorder, sp, rows[i].kind == FUNCTION_GENERATED) ==
               (catches ? machine->functions[1] : NULL));
        assert(leap_to_entry(machine, 4, sp) == rows[i].result);
        ASSERT_PATH(machine, catches ? "a;b" : "a;b;c;d");
    }
}

static void test_tail_call_resumes_nothing(Address slot)
{
    Machine *machine = machine_start(1000, slot);
    machine_call(machine, 1, 1);
    assert(!landing_resumed_function(&machine->recorder, machine_call(machine, 2, 1) - slot, true));
}

static void test_parked_stack_learns_of_changed_code_when_it_runs(Address slot)
{
    Machine *machine = machine_start(1000, slot);
    Recorder *recorder = &machine->recorder;
    Stack *first = recorder->stack;
    first->sp = machine_call(machine, 1, 1) - slot;
    landing_start_coroutine(recorder, OTHER_STACK)->sp = OTHER_STACK;
    landing_adopt(recorder, machine->functions[2]);
    recorder_note_code_change(recorder);
    assert(recorder->top->flags == FRAME_OUTDATED && !first->top->flags);
    machine_call(machine, 3, 1);
    assert(!recorder->top->flags);
    recorder_resume_stack(recorder, first);
    assert(recorder->top->flags == FRAME_OUTDATED && recorder->top[-1].flags == FRAME_OUTDATED);
    machine_check(machine);
}

int main(void)
{
    for (Address slot = 0; slot <= 8; slot += 8) {
        test_longjmp_picks_the_level_of_recursion(slot);
        test_parked_stack_keeps_its_frames(slot);
        test_leaving_handlers_ends_them(slot);
        test_alloca_is_no_switch(slot);
        test_catch_or_coroutine_inside_a_frame(slot);
        test_tail_call_resumes_nothing(slot);
        test_parked_stack_learns_of_changed_code_when_it_runs(slot);
    }
    return 0;
}
