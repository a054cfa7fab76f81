#include "tool/direct/exits.h"

#include "tool/direct/block.h"
#include "tool/direct/copier.h"
#include "tool/direct/registers.h"
#include "tool/direct/fault_handler.h"
#include "tool/follow/reconcile.h"
#include "tool/follow/transfer.h"
#include "tool/run/instrumentation.h"
#include "tool/run/options.h"

enum {
    /* The core gives a time slice in blocks, and copied code takes each for this many instructions. A slice
     * then lasts about as long as under VEX, so the cost of ending one stays small. */
    INSTRUCTIONS_PER_BLOCK = 16,
    ARITHMETIC_FLAGS = 0x8d5,
};

static struct {
    bool is_recorded;  /* instrumentation is on */
    uint64_t *clock;   /* up to date during an exit */
    uint64_t deadline; /* the clock at which the time slice ends */
} run;

/* --- Keeping C and copied code in step --- */

static uint8_t choose_mode(void)
{
    if (!run.is_recorded || (recorder.general_mask && !recorder.frames_only))
        return MODE_GENERAL | (recorder.stack && recorder.stack->moved ? MODE_MOVED : 0);
    return (recorder.frames_only ? MODE_FRAMES_ONLY : 0) |
           (recorder.long_call != UINT64_MAX ? MODE_TIMED : 0);
}

/* Whether r10 counts from the last charge, and the routines therefore keep Recorder.charged. */
static bool counts_from_charge(void)
{
    return run.is_recorded && !(machine.mode & MODE_FRAMES_ONLY);
}

/* Sets what copied code needs from the recorder, and r10 and r11 as they are between blocks. */
static void write_machine(void)
{
    machine.mode = choose_mode();
    machine.last = machine.mode ? NULL : recorder.last;
    machine.long_call = recorder.long_call;
    uint64_t start = counts_from_charge() ? recorder.charged : *run.clock;
    machine.limit = run.deadline < start + TRANSFER_LONG_LOOP ? run.deadline : start + TRANSFER_LONG_LOOP;
    machine.left = machine.limit - start;
    machine.base = machine.guest->live.base;
    machine.own_r10 = *run.clock - start;
    machine.own_r11 = (uintptr_t)machine.base;
}

/* Brings the clock, the recorder and the Guest up to date with what copied code has done. */
static void read_machine(void)
{
    uint64_t start = machine.limit - machine.left;
    *run.clock = start + machine.own_r10;
    if (counts_from_charge())
        recorder.charged = start;
    machine.guest->live.base = machine.base;
    machine.guest->registers.guest_R10 = machine.r10;
    machine.guest->registers.guest_R11 = machine.r11;
    machine.guest->registers.guest_RSP = machine.sp;
}

static bool time_is_up(void)
{
    return *run.clock >= run.deadline;
}

/* The general path takes the thread's registers to be those after the transfer. */
static Guest *arrive(Address target)
{
    machine.guest->registers.guest_RIP = target;
    return machine.guest;
}

static const void *end_run(Address address)
{
    arrive(address);
    return NULL;
}

static const void *end_slice(Address address)
{
    slice.ended = options.repeatable;
    machine.guest->registers.host_EvC_COUNTER = 0;
    return end_run(address);
}

static const void *go_on_at(Address address)
{
    if (copies_are_full())
        copies_empty();
    const Copy *copy = copier_get(address, WAY_PLAIN);
    if (copy->is_declined)
        return end_run(address);
    write_machine();
    return copies_code(copy->code);
}

static const void *go_on_in_time(Address address)
{
    return time_is_up() ? end_slice(address) : go_on_at(address);
}

/* A repeatable run must end its slices where VEX does (repeat/stops.h), and not wherever an exit happens to
 * be taken. So a return ends only a slice that is overdue. */
static const void *go_on_after_return(Address address)
{
    bool ends = options.repeatable ? *run.clock >= slice.overdue : time_is_up();
    return ends ? end_slice(address) : go_on_at(address);
}

/* Likewise, a tail call ends none if it goes forwards to an address that is known in advance. */
static const void *go_on_after_tail_call(const Link *link)
{
    if (!time_is_up())
        return go_on_at(link->target);
    Address from = link->site->address;
    Instruction jump = block_decode(from);
    Address next = from + jump.length;
    bool is_known =
        jump.kind != KIND_JUMP_INDIRECT && (link->target == next || link->target == next + jump.displacement);
    return is_known && link->target > from ? go_on_at(link->target) : end_slice(link->target);
}

/* --- The exits --- */

/* A call may be under way, so r10 and r11 must stay as they are. */
static const void *make_missing(const Exit *exit)
{
    machine.guest->registers.guest_RSP = machine.sp;
    const Copy *copy = copies_find(exit->address, exit->detail);
    bool runs_on = !copy && copies_run_on(exit);
    copy = copy ? copy : copier_get(exit->address, exit->detail);
    if (!runs_on && exit->code)
        emit_aim(copies_code(exit->code), copies_code(copy->code));
    return copies_code(copy->code);
}

static void add_route(Link *link, Way way)
{
    machine.next = copies_code(copier_get(link->target, way)->code);
    *machine_route(link->site, link->target) = (Route){link->site, link->target, link, machine.next};
}

/* A call that its routine has refused. The program's slot for the return address still holds the routine's
 * own, which leads to the real call in the copy. The general path must see the program's address there, and
 * the routine's is put back afterwards. */
static const void *follow_call(Link *link, bool needs_route)
{
    Address *slot = (Address *)machine.sp, routine_return = *slot;
    *slot = link->return_address;
    transfer_call(arrive(link->target), link);
    if (recorder.top->return_address == link->return_address)
        recorder.top->resume = routine_return + CALL_SIZE;
    if (time_is_up() || copies_are_full())
        return go_on_in_time(link->target);
    if (needs_route)
        add_route(link, WAY_CALLED);
    write_machine();
    *slot = routine_return;
    machine.own_r10 = link->return_address;
    return direct_just_return;
}

static const void *follow_return(void)
{
    Address target = *(const Address *)machine.sp;
    const Frame *head = recorder.top;
    while (head->flags & FRAME_CHAINED)
        head--;
    uint32_t resume = head->return_address == target ? head->resume : 0;
    machine.guest->registers.guest_RSP += ARCH_RETURN_SLOT;
    transfer_return_timed(arrive(target), target);
    if (!resume) {
        machine.sp += ARCH_RETURN_SLOT;
        return go_on_after_return(target);
    }
    write_machine();
    machine.next = copies_code(resume);
    return direct_resume;
}

static void check_long_loop(void)
{
    if (run.is_recorded && *run.clock - recorder.charged >= TRANSFER_LONG_LOOP)
        transfer_long_loop(machine.guest);
}

static const void *go_round_loop(Address address)
{
    check_long_loop();
    return go_on_in_time(address);
}

/* An indirect jump has stayed in its function. The next one to that target will need no exit. */
static const void *jump_within(const IndirectJump *jump, Address target)
{
    check_long_loop();
    if (time_is_up() || copies_are_full() || choose_mode() & MODE_MOVED)
        return go_on_in_time(target);
    const uint8_t *code = copies_code(copier_get(target, WAY_INDIRECT + jump->salt)->code);
    machine_jump_targets[(target + jump->salt) % JUMP_TARGET_COUNT] = code - direct_jump_unknown;
    write_machine();
    return code;
}

static const void *follow_indirect_jump(bool after_move)
{
    const IndirectJump *jump = (const IndirectJump *)copies_code(machine.jump);
    const Extent *extent = &jump->site->extent;
    Address target = machine.target;
    if (jump->is_return && time_is_up())
        return go_on_after_return(target);
    bool may_stay = !after_move && !jump->through_stub;
    if (!run.is_recorded || (may_stay && extent->start < target && target < extent->end))
        return jump_within(jump, target);

    Link *link = sites_link(jump->site, target);
    transfer_jump(arrive(target), link);
    if (may_stay && link->edge && link->edge->callee == link->edge->caller && !link->at_entry)
        return jump_within(jump, target);
    if (!after_move && !copies_are_full())
        add_route(link, WAY_PLAIN);
    return go_on_in_time(target);
}

static const void *follow_move(const Exit *exit)
{
    uint64_t r11 = machine.own_r11;
    machine.guest->registers.guest_RSP += exit->address;
    transfer_move_stack(machine.guest, machine.old_sp, exit->detail);
    write_machine();
    if (!(exit->detail & MOVE_IN_PLACE)) /* it holds the target */
        machine.own_r11 = r11;
    return copies_code(exit->code);
}

const void *exits_take(void)
{
    const Exit *exit = (const Exit *)copies_code(machine.exit);
    unsigned kind = machine.exit <= EXIT_FAULT ? machine.exit : exit->kind;
    if (kind == EXIT_MISSING && (exit->detail == WAY_CALLED || !copies_are_full()))
        return make_missing(exit);
    Address faulted_at = kind == EXIT_FAULT ? fault_handler_undo() : 0;
    read_machine();
    Address r11 = machine.own_r11;
    switch (kind) {
    case EXIT_CALL:
        return follow_call((Link *)r11, false);
    case EXIT_CALL_UNKNOWN:
        return follow_call(sites_link((Site *)r11, machine.target), true);
    case EXIT_RETURN:
        return follow_return();
    case EXIT_RETURN_DROPPING:
        transfer_return_timed(arrive(r11), r11);
        return go_on_after_return(r11);
    case EXIT_JUMP:
        transfer_jump(arrive(((Link *)r11)->target), (Link *)r11);
        return go_on_after_tail_call((Link *)r11);
    case EXIT_JUMP_UNKNOWN:
    case EXIT_MOVED_JUMP:
        return follow_indirect_jump(kind == EXIT_MOVED_JUMP);
    case EXIT_LEAVE_STUB:
        transfer_leave_stub(arrive(r11), r11);
        return go_on_in_time(r11);
    case EXIT_MOVE:
        return follow_move(exit);
    case EXIT_TIME:
        return go_round_loop(exit->address);
    case EXIT_STALE:
    case EXIT_MISSING:
        if (kind == EXIT_STALE)
            copies_kill(copies_find(exit->address, exit->detail));
        return (exit->detail == WAY_LOOPED ? go_round_loop : go_on_at)(exit->address);
    case EXIT_STATE_SAVED:
    case EXIT_STATE_RESTORED:
        registers_follow_state(r11, kind == EXIT_STATE_SAVED);
        return copies_code(exit->code);
    case EXIT_FAULT:
        return end_run(faulted_at);
    default:
        REQUIRE(kind == EXIT_DECLINED);
        return end_run(exit->address);
    }
}

void exits_run(const Copy *copy)
{
    VexGuestArchState *registers = &machine.guest->registers;
    run.is_recorded = instrumentation_is_on();
    run.clock = run.is_recorded ? &machine.guest->live.clock : &slice.unrecorded;
    uint64_t start = *run.clock, blocks = registers->host_EvC_COUNTER;
    run.deadline = options.repeatable ? slice.end : start + blocks * INSTRUCTIONS_PER_BLOCK;

    machine.r10 = registers->guest_R10;
    machine.r11 = registers->guest_R11;
    machine.sp = registers->guest_RSP;
    machine.flags = LibVEX_GuestAMD64_get_rflags(registers) & (ARITHMETIC_FLAGS | DIRECTION_FLAG);
    write_machine();
    direct_enter(copies_code(copy->code));

    registers->guest_CC_OP = 0; /* VEX's way to say that the flags are given as they are */
    registers->guest_CC_DEP1 = machine.flags & ARITHMETIC_FLAGS;
    registers->guest_CC_DEP2 = registers->guest_CC_NDEP = 0;
    registers->guest_DFLAG = machine.flags & DIRECTION_FLAG ? -1 : 1;
    uint64_t used = (*run.clock - start) / INSTRUCTIONS_PER_BLOCK;
    blocks = registers->host_EvC_COUNTER;
    registers->host_EvC_COUNTER = used < blocks ? blocks - used : 0;
}
