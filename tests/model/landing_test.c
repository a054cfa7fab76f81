/* Where control lands, both where a call pushes its return address and where it does not. */
#include "machine.h"

#include <assert.h>
#include <string.h>

enum { MIDDLE = 0x999, OTHER_STACK = 0x10000000 };

#define ASSERT_PATH(machine, path) assert(strcmp(machine_path(machine), path) == 0)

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

int main(void)
{
    for (Address slot = 0; slot <= 8; slot += 8) {
        test_longjmp_picks_the_level_of_recursion(slot);
        test_parked_stack_keeps_its_frames(slot);
        test_leaving_handlers_ends_them(slot);
        test_alloca_is_no_switch(slot);
    }
    return 0;
}
