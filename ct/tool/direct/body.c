#include "tool/direct/body.h"

#include "tool/direct/cpu.h"
#include "tool/direct/registers.h"

enum { OWN_REGISTERS = 1 << R10 | 1 << R11 };

static const Instruction *at_hand(const Body *body)
{
    return &body->block.instructions[body->index];
}

static const uint8_t *bytes_at_hand(const Body *body)
{
    return (const uint8_t *)body->address;
}

static Spot spot_at_hand(const Body *body)
{
    return (Spot){.distance = body->address - body->block.start,
                  .undone = body->block.count - body->index + body->block.stub.instructions,
                  .borrowed = NO_REGISTER,
                  .r10_is_lent = body->r10_is_lent,
                  .r11_is_lent = body->r11_is_lent,
                  .is_counted = body->is_counted,
                  .counter_is_in_r11 = body->round};
}

void body_may_fault(const Body *body)
{
    copies_add_spot(spot_at_hand(body));
}

/* A register stays lent until the end of the block. */
static void lend(Body *body, unsigned named)
{
    if (named & 1 << R10 && !body->r10_is_lent) {
        emit_variable(STORE, R10, &machine.count);
        emit_variable(LOAD, R10, &machine.r10);
        body->r10_is_lent = true;
    }
    if (named & 1 << R11 && !body->r11_is_lent) {
        emit_variable(LOAD, R11, &machine.r11);
        body->r11_is_lent = true;
    }
}

void body_take_registers(Body *body, bool needs_base)
{
    unsigned written = 0;
    for (int i = 0; i < body->index; i++)
        written |= body->block.instructions[i].written;
    if (body->r10_is_lent && written & 1 << R10)
        emit_variable(STORE, R10, &machine.r10);
    if (body->r10_is_lent)
        emit_variable(LOAD, R10, &machine.count);
    if (body->r11_is_lent && written & 1 << R11)
        emit_variable(STORE, R11, &machine.r11);
    if (body->r11_is_lent && needs_base)
        emit_variable(LOAD, R11, &machine.base);
    body->r10_is_lent = body->r11_is_lent = false;
}

/* --- Counting --- */

static int64_t distance_in_plane(const Counter *counter)
{
    return (char *)counter->slot - recorder.counters.origin;
}

/* Adds a register to the counter at this distance from r11, or 1 for NO_REGISTER. It changes only `scratch`.
 */
static void add_through(unsigned scratch, int32_t distance, unsigned amount)
{
    emit_based(LOAD, scratch, R11, distance);
    if (amount == NO_REGISTER)
        emit_based(LOAD_ADDRESS, scratch, scratch, 1);
    else
        emit_indexed(LOAD_ADDRESS, scratch, scratch, amount);
    emit_based(STORE, scratch, R11, distance);
}

/* The same for any counter, with no register to spare. */
static void add_to_counter(const Counter *counter, unsigned amount)
{
    int64_t distance = distance_in_plane(counter);
    bool is_far = !emit_fits_32(distance);
    emit_variable(STORE, RAX, &machine.rax);
    if (is_far) {
        emit_constant(RAX, distance);
        emit_indexed(LOAD_ADDRESS, R11, R11, RAX);
        distance = 0;
    }
    add_through(RAX, distance, amount);
    emit_variable(LOAD, RAX, &machine.rax);
    if (is_far)
        emit_variable(LOAD, R11, &machine.base);
}

static Counter *segment_counter(const Block *block)
{
    Term terms[BLOCK_LIMIT + 2]; /* a stub has at most two instructions */
    int count = 0;
    for (unsigned distance = 0; count < block->count; distance += block->instructions[count++].length)
        terms[count] = (Term){.distance = distance};
    for (UInt extra = 0; extra < block->stub.instructions; extra++, count++)
        terms[count] = terms[block->count - 1];
    return counters_intern(&recorder.counters, block->extent.function,
                           extent_offset(&block->extent, block->start), terms, count, NULL);
}

Counter *body_step_counter(const Counter *segment, unsigned distance)
{
    return counters_intern(&recorder.counters, segment->function,
                           (ObjectOffset){segment->start.value + distance}, &(Term){0}, 1, NULL);
}

/* An increment changes either the flags or a register, so it goes just before an instruction that replaces
 * the one or the other. This gives the best such place where r11 is still ctrace's, or -1. */
static int place_for_increment(const Body *body)
{
    const Block *block = &body->block;
    int place = -1;
    for (int i = 0; i < block->count && emit_fits_32(distance_in_plane(body->copy->counter)); i++) {
        if (block_replaces_flags(&block->instructions[i]))
            return i;
        if (place < 0 && block_spare_register(&block->instructions[i]) != NO_REGISTER)
            place = i;
        if (block->instructions[i].named & 1 << R11)
            break;
    }
    return place;
}

static void increment(Body *body)
{
    int32_t distance = distance_in_plane(body->copy->counter);
    if (block_replaces_flags(at_hand(body)))
        emit_based(INCREMENT, 0, R11, distance);
    else
        add_through(block_spare_register(at_hand(body)), distance, NO_REGISTER);
    body->is_counted = true;
}

/* The time is checked in each round, with no care for the flags. */
static bool is_tight_loop(const Body *body)
{
    const Block *block = &body->block;
    if (body->copy->way != WAY_LOOPED || block_last(block)->kind != KIND_BRANCH ||
        block->end + block_last(block)->displacement != block->start || block->needs_check ||
        block->first_move >= 0 || !block_ignores_flags(block) ||
        !emit_fits_32(distance_in_plane(body->copy->counter)) ||
        !code_map_continues_at(&block->extent, block->start))
        return false;
    for (int i = 0; i < block->count - 1; i++)
        if (block->instructions[i].kind != KIND_PLAIN || block->instructions[i].named & 1 << R11)
            return false;
    return true;
}

void body_end_tight_loop(const Body *body)
{
    emit_variable(STORE, RAX, &machine.rax);
    emit_move(RAX, R11);
    emit_variable(LOAD, R11, &machine.base);
    emit_based(STORE, RAX, R11, distance_in_plane(body->copy->counter));
    emit_variable(LOAD, RAX, &machine.rax);
}

/* Gives the index of the instruction before which the counter is still to be incremented, or -1. */
static int begin_counting(Body *body)
{
    body->copy->counter = segment_counter(&body->block);
    if (is_tight_loop(body)) {
        emit_based(LOAD, R11, R11, distance_in_plane(body->copy->counter));
        body->round = emit_here();
        emit_based(LOAD_ADDRESS, R11, R11, 1);
        body->is_counted = true;
        return -1;
    }
    int place = place_for_increment(body);
    body->is_counted = place < 0;
    if (body->is_counted)
        add_to_counter(body->copy->counter, NO_REGISTER);
    return place;
}

/* --- Instructions --- */

static Address operand_address(const Body *body)
{
    return body->address + at_hand(body)->length + at_hand(body)->displacement;
}

static bool is_within_reach(Address address)
{
    int64_t distance = address - (Address)emit_here();
    return emit_fits_32(distance) && emit_fits_32(distance - 2 * LONGEST_INSTRUCTION);
}

/* The operand is too far from the copy for 32 bits, so it is reached through a register that the instruction
 * does not name. These three are implied by no instruction that has such an operand. */
static void copy_with_far_operand(Body *body)
{
    const Instruction *instruction = at_hand(body);
    unsigned high = instruction->rex & REX_B ? 8 : 0, base = RBP + high;
    while (instruction->named & 1 << base)
        base++;
    emit_variable(STORE, base, &machine.borrowed);
    emit_constant(base, operand_address(body));
    uint8_t *modrm = emit_here() + instruction->operand_at;
    emit_bytes(bytes_at_hand(body), instruction->length);
    *modrm = 0x80 | (*modrm & 0x38) | (base & 7); /* the register, plus 32 bits of displacement */
    __builtin_memset(modrm + 1, 0, 4);
    Spot spot = spot_at_hand(body);
    spot.borrowed = base;
    copies_add_spot(spot);
    emit_variable(LOAD, base, &machine.borrowed);
}

static void copy_with_near_operand(Body *body)
{
    const Instruction *instruction = at_hand(body);
    uint8_t *operand_end = emit_here() + instruction->operand_at + instruction->operand_size;
    emit_bytes(bytes_at_hand(body), instruction->length);
    if (instruction->rip_relative) /* the distance counts from after any constant that follows */
        emit_aim(operand_end, (const uint8_t *)operand_address(body) - (emit_here() - operand_end));
    if (instruction->may_fault)
        body_may_fault(body);
}

/* An instruction that replaces r10 or r11 has no use for the program's value. That register counts as lent
 * only afterwards, which is also right if the instruction faults. */
static void copy_plain(Body *body)
{
    const Instruction *instruction = at_hand(body);
    if (instruction->is_wide)
        machine.vectors = VECTORS_WIDE;
    unsigned replaced =
        instruction->named & OWN_REGISTERS ? block_replaced_register(instruction) : NO_REGISTER;
    if (replaced == R10 && !body->r10_is_lent)
        emit_variable(STORE, R10, &machine.count);
    lend(body, instruction->named & ~(1U << replaced));
    if (instruction->rip_relative && !is_within_reach(operand_address(body)))
        copy_with_far_operand(body);
    else
        copy_with_near_operand(body);
    body->r10_is_lent |= replaced == R10;
    body->r11_is_lent |= replaced == R11;
}

static void load_word(Body *body, Address address, uint8_t segment)
{
    bool is_near = is_within_reach(address);
    if (!is_near)
        emit_constant(R11, address);
    if (segment)
        emit_byte(segment);
    if (is_near)
        emit_variable(LOAD, R11, (const void *)address);
    else
        emit_based(LOAD, R11, R11, 0);
    body_may_fault(body);
}

void body_load_word(Body *body, Address address)
{
    body_take_registers(body, false);
    load_word(body, address, 0);
}

void body_load_operand(Body *body, Operation operation)
{
    const Instruction *instruction = at_hand(body);
    body_take_registers(body, false);
    if (instruction->rip_relative && operation == LOAD_ADDRESS) {
        emit_constant(R11, operand_address(body));
        return;
    }
    if (instruction->rip_relative) {
        load_word(body, operand_address(body), instruction->segment);
        return;
    }
    lend(body, 1U << instruction->rm | 1U << instruction->base | 1U << instruction->index);
    if (instruction->segment)
        emit_byte(instruction->segment);
    if (instruction->short_address)
        emit_byte(0x67);
    const uint8_t *operand = bytes_at_hand(body) + instruction->operand_at;
    emit_byte(0x40 | REX_W | REX_R | (instruction->rex & (REX_X | REX_B)));
    emit_byte(operation);
    emit_byte((*operand & 0xc7) | (R11 & 7) << 3);
    emit_bytes(operand + 1, instruction->operand_size - 1);
    if (instruction->in_memory && operation == LOAD)
        body_may_fault(body);
    if (body->r10_is_lent)
        emit_variable(LOAD, R10, &machine.count);
    body->r10_is_lent = body->r11_is_lent = false;
}

/* The program sized its buffer by what CPUID told it, so the instruction may touch only the components that
 * it was told of. registers.h keeps the others. */
static void copy_state_instruction(Body *body)
{
    const Instruction *instruction = at_hand(body);
    body_load_operand(body, LOAD_ADDRESS);
    emit_variable(STORE, RAX, &machine.rax);
    emit_variable(STORE, RDX, &machine.rdx);
    EMIT("\x0f\xb6\xc0\x0f\xb6\x80"); /* movzbl %al, %eax; movzbl masks(%rax), %eax */
    emit_32((uintptr_t)cpu_state_masks());
    emit_constant(RDX, 0);
    emit_byte(0x40 | (instruction->rex & REX_W) | REX_B);
    emit_byte(0x0f);
    emit_byte(instruction->opcode);
    emit_byte((bytes_at_hand(body)[instruction->operand_at] & 0x38) | (R11 & 7));
    Spot spot = spot_at_hand(body);
    spot.masks_state = true;
    copies_add_spot(spot);
    emit_variable(LOAD, RAX, &machine.rax);
    emit_variable(LOAD, RDX, &machine.rdx);
    if (registers_are_hidden()) {
        bool saves = instruction->kind == KIND_SAVE_STATE;
        emit_jump(ALWAYS, copies_add_exit((Exit){.kind = saves ? EXIT_STATE_SAVED : EXIT_STATE_RESTORED}));
        copies_last_exit()->code = (uintptr_t)emit_here();
    }
    emit_variable(LOAD, R11, &machine.base);
}

static void count_steps(const Body *body, unsigned amount)
{
    emit_indexed(LOAD_ADDRESS, R10, R10, amount);
    if (body->copy->counter)
        add_to_counter(body_step_counter(body->copy->counter, body->address - body->block.start), amount);
}

/* VEX runs such an instruction once for each step, and once more to find that rcx is 0. The block has counted
 * that last time. Where a comparison stops it, the steps that remain are taken back, and the last time too.
 */
static void copy_repeated(Body *body)
{
    const Instruction *instruction = at_hand(body);
    body_take_registers(body, true);
    EMIT("\xe3\x02\xeb\x05"); /* jrcxz to the next jump, or else jump over it */
    uint8_t *no_steps = emit_jump(ALWAYS, emit_here());
    count_steps(body, RCX);
    emit_bytes(bytes_at_hand(body), instruction->length);
    Spot spot = spot_at_hand(body);
    spot.repeats = true;
    copies_add_spot(spot);
    if (instruction->kind == KIND_REPEAT_WHILE) {
        emit_variable(STORE, RDX, &machine.rdx);
        emit_constant(RDX, 0);
        emit_byte(0x0f); /* sets dl if the comparison would have let it go on */
        emit_byte(0x90 | (instruction->repeat == PREFIX_REPEAT ? IF_EQUAL : IF_UNEQUAL));
        EMIT("\xc2\x48\xf7\xd1"); /* not %rcx */
        emit_indexed(LOAD_ADDRESS, RDX, RDX, RCX);
        EMIT("\x48\xf7\xd1");
        count_steps(body, RDX);
        emit_variable(LOAD, RDX, &machine.rdx);
    }
    emit_aim(no_steps, emit_here());
}

void body_copy(Body *body, bool count_is_unset)
{
    const Block *block = &body->block;
    body->is_counted = false;
    body->round = NULL;
    int increment_at = block->extent.function && !block_is_in_stub(block) ? begin_counting(body) : -1;
    unsigned instructions = block->count + block->stub.instructions;
    if (count_is_unset)
        emit_constant(R10, instructions);
    else
        emit_based(LOAD_ADDRESS, R10, R10, instructions);

    body->address = block->start;
    for (body->index = 0; body->index < block->count; body->address += at_hand(body)->length, body->index++) {
        if (body->index == block->first_move)
            emit_variable(STORE, RSP, &machine.old_sp);
        if (body->index == increment_at)
            increment(body);
        if (block_is_padding(at_hand(body)))
            continue;
        Kind kind = at_hand(body)->kind;
        if (kind == KIND_PLAIN || kind == KIND_READ_CLOCK)
            copy_plain(body);
        else if (kind == KIND_SAVE_STATE || kind == KIND_RESTORE_STATE)
            copy_state_instruction(body);
        else if (kind == KIND_REPEAT || kind == KIND_REPEAT_WHILE)
            copy_repeated(body);
        else
            return;
    }
}
