#include "tool/direct/ending.h"

#include "tool/follow/reconcile.h"

/* Whether the recorder follows this block's calls and returns. In a PLT stub they only serve as jumps. */
static bool keeps_frames(const Body *body)
{
    return body->block.extent.function && !block_is_in_stub(&body->block);
}

static Site *site_of(const Body *body, Address return_address)
{
    const Block *block = &body->block;
    return sites_site(&block->extent, block->end - block_last(block)->length, return_address);
}

static void take_exit(Exit exit)
{
    emit_jump(ALWAYS, copies_add_exit(exit));
}

/* `pending` is what the transfer at the end will add to the stack pointer. The exit keeps r11. */
static void report_move(const Body *body, bool in_place, int pending)
{
    if (body->block.first_move < 0)
        return;
    uint32_t how = (body->block.move_is_loaded ? MOVE_LOADED : 0) | (in_place ? MOVE_IN_PLACE : 0);
    take_exit((Exit){EXIT_MOVE, how, .address = pending});
    copies_last_exit()->code = (uintptr_t)emit_here();
}

/* A tail call may not write under the program's stack pointer, so its routine is called on the tool's stack.
 */
static void call_on_tool_stack(const void *routine)
{
    emit_variable(STORE, RSP, &machine.sp);
    emit_variable(LOAD, RSP, &machine.tool_sp);
    emit_call(routine);
    emit_variable(LOAD, RSP, &machine.sp);
}

static bool stays_in_function(const Body *body, Address target)
{
    return !body->block.extent.function || code_map_continues_at(&body->block.extent, target);
}

/* Goes on at a known address, with r10 and r11 as they are between blocks. */
static void go_to(const Body *body, Address target, bool is_backwards)
{
    if (stays_in_function(body, target)) {
        copies_emit_jump(ALWAYS, target, is_backwards ? WAY_LOOPED : WAY_PLAIN);
    } else if (block_is_in_stub(&body->block)) {
        emit_constant(R11, target);
        take_exit((Exit){.kind = EXIT_LEAVE_STUB});
    } else {
        emit_constant(R11, (uintptr_t)sites_link(site_of(body, 0), target));
        call_on_tool_stack(direct_tail_call);
        copies_emit_jump(ALWAYS, target, WAY_PLAIN);
    }
}

/* Goes on at the address in r11. */
static void go_to_r11(const Body *body)
{
    const Block *block = &body->block;
    if (block_is_in_stub(block)) {
        take_exit((Exit){.kind = EXIT_LEAVE_STUB});
        return;
    }
    bool through_stub = block->stub.instructions;
    uint32_t jump = copies_add_indirect_jump(keeps_frames(body) ? site_of(body, 0) : NULL, through_stub,
                                             block_last(block)->kind == KIND_RETURN);
    emit_variable(STORE, R11, &machine.target);
    emit_store_32(&machine.jump, jump);
    if (block->first_move >= 0) {
        take_exit((Exit){.kind = EXIT_MOVED_JUMP});
    } else if (through_stub) {
        call_on_tool_stack(direct_tail_call_indirect);
        emit_jump_through(&machine.next);
    } else {
        emit_based(LOAD_ADDRESS, R11, R11, ((const IndirectJump *)copies_code(jump))->salt);
        EMIT("\x45\x0f\xb7\xdb\x4e\x63\x1c\x9d"); /* movzwl %r11w, %r11d; movslq targets(,%r11,4), %r11 */
        emit_32((uintptr_t)machine_jump_targets);
        emit_based(LOAD_ADDRESS, R11, R11, (uintptr_t)direct_jump_unknown);
        EMIT("\x41\xff\xe3"); /* jmp *%r11 */
    }
}

static Address direct_target(const Body *body)
{
    return body->block.end + block_last(&body->block)->displacement;
}

/* Loads r11 with the target, if that is known only at run time. */
static bool load_target(Body *body)
{
    Kind kind = block_last(&body->block)->kind;
    if (body->block.stub.instructions)
        body_load_word(body, body->block.stub.slot);
    else if (kind == KIND_CALL_INDIRECT || kind == KIND_JUMP_INDIRECT)
        body_load_operand(body, LOAD);
    else
        return false;
    return true;
}

static void close_tight_loop(const Body *body, unsigned condition)
{
    uint8_t *has_ended = emit_jump(condition ^ 1, emit_here());
    emit_variable(COMPARE, R10, &machine.left);
    emit_jump(IF_LESS, body->round);
    body_end_tight_loop(body);
    take_exit((Exit){EXIT_TIME, .address = body->block.start});
    emit_aim(has_ended, emit_here());
    body_end_tight_loop(body);
}

static void copy_branch(Body *body)
{
    const Instruction *branch = block_last(&body->block);
    Address target = direct_target(body);
    unsigned condition = branch->opcode & 0xf;
    bool is_backwards = target <= body->address;
    body_take_registers(body, true);
    report_move(body, true, 0);
    if (body->round) {
        close_tight_loop(body, condition);
    } else if (branch->kind == KIND_BRANCH && stays_in_function(body, target)) {
        copies_emit_jump(condition, target, is_backwards ? WAY_LOOPED : WAY_PLAIN);
    } else {
        if (branch->kind == KIND_LOOP) { /* it has no opposite, so it jumps over the jump that skips */
            if (branch->short_address)
                emit_byte(0x67);
            emit_byte(branch->opcode);
            emit_byte(JUMP_SIZE);
        }
        uint8_t *not_taken = emit_jump(branch->kind == KIND_LOOP ? ALWAYS : condition ^ 1, emit_here());
        go_to(body, target, is_backwards);
        emit_aim(not_taken, emit_here());
    }
    go_to(body, body->block.end, false);
}

static void copy_jump(Body *body)
{
    if (load_target(body)) {
        report_move(body, false, 0);
        go_to_r11(body);
    } else {
        body_take_registers(body, true);
        report_move(body, true, 0);
        go_to(body, direct_target(body), direct_target(body) <= body->address);
    }
}

static void push_return_address(const Body *body)
{
    emit_constant(R11, body->block.end);
    EMIT("\x41\x53"); /* push %r11 */
    body_may_fault(body);
}

/* A call that the recorder does not follow is a push and a jump. */
static void copy_plain_call(Body *body)
{
    bool is_indirect = load_target(body);
    body_take_registers(body, false);
    if (is_indirect)
        emit_variable(STORE, R11, &machine.target);
    push_return_address(body);
    emit_variable(LOAD, R11, is_indirect ? (const void *)&machine.target : &machine.base);
    if (is_indirect)
        go_to_r11(body);
    else
        go_to(body, direct_target(body), true);
}

static void copy_call(Body *body)
{
    bool is_indirect = load_target(body);
    body_take_registers(body, false);
    if (is_indirect)
        emit_variable(STORE, R11, &machine.target);
    if (body->block.first_move >= 0) { /* if the call is to fault, the move must not have been reported */
        push_return_address(body);
        emit_based(LOAD_ADDRESS, RSP, RSP, ARCH_RETURN_SLOT);
        report_move(body, true, -ARCH_RETURN_SLOT);
    }
    Site *site = site_of(body, body->block.end);
    emit_constant(R11, is_indirect ? (uintptr_t)site : (uintptr_t)sites_link(site, direct_target(body)));
    const uint8_t *second_call = emit_call(is_indirect ? direct_call_indirect : direct_call);
    body_may_fault(body);
    if (is_indirect) {
        emit_call_through(&machine.next);
    } else {
        emit_byte(0x40); /* a prefix with no effect, which makes both kinds of call the same size */
        copies_emit_call(direct_target(body));
    }
    emit_based(STORE, R10, RSP, -ARCH_RETURN_SLOT);
    REQUIRE(emit_here() == second_call + CALL_SIZE + RESUME_STORE_SIZE);
}

static void copy_return(Body *body)
{
    int dropped = block_last(&body->block)->displacement;
    body_take_registers(body, false);
    emit_based(LOAD, R11, RSP, 0);
    body_may_fault(body);
    report_move(body, false, ARCH_RETURN_SLOT + dropped);
    if (keeps_frames(body) && !dropped) {
        emit_jump(ALWAYS, direct_return);
        return;
    }
    emit_based(LOAD_ADDRESS, RSP, RSP, ARCH_RETURN_SLOT + dropped);
    if (keeps_frames(body))
        take_exit((Exit){.kind = EXIT_RETURN_DROPPING});
    else
        go_to_r11(body);
}

bool ending_copy(Body *body)
{
    switch (block_last(&body->block)->kind) {
    case KIND_BRANCH:
    case KIND_LOOP:
        copy_branch(body);
        return false;
    case KIND_JUMP:
    case KIND_JUMP_INDIRECT:
        copy_jump(body);
        return false;
    case KIND_CALL:
    case KIND_CALL_INDIRECT:
        (keeps_frames(body) ? copy_call : copy_plain_call)(body);
        return keeps_frames(body);
    case KIND_RETURN:
        copy_return(body);
        return false;
    default:
        body_take_registers(body, true);
        report_move(body, true, 0);
        go_to(body, body->block.end, false);
        return false;
    }
}
