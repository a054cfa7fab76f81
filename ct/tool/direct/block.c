#include "tool/direct/block.h"

#include "tool/code/rewritable.h"
#include "tool/direct/cpu.h"
#include "tool/follow/faults.h"
#include "tool/run/instrumentation.h"
#include "tool/run/options.h"
#include "pub_tool_aspacemgr.h"

/* More than any block takes, with the bytes that the decoder looks at past its end. */
enum { LONGEST_BLOCK = (BLOCK_LIMIT + 3) * LONGEST_INSTRUCTION };

static const NSegment *executable_segment(Address address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    return segment && segment->kind & (SkAnonC | SkFileC | SkShmC) && segment->hasX ? segment : NULL;
}

/* How many bytes the program may execute from this address on, up to what a block can need. */
static size_t executable_bytes(Address address)
{
    size_t count = 0;
    for (const NSegment *segment; count < LONGEST_BLOCK && (segment = executable_segment(address + count));)
        count = segment->end + 1 - address;
    return count;
}

static bool is_taken_on(const Instruction *instruction)
{
    switch (instruction->kind) {
    case KIND_DECLINED:
        return false;
    case KIND_READ_CLOCK:
        return !options.repeatable;
    case KIND_SAVE_STATE:
    case KIND_RESTORE_STATE:
        return !instruction->segment;
    default:
        return !instruction->is_wide || cpu_has_wide_registers();
    }
}

static bool is_redirected(Address address, Way way)
{
    return way != WAY_UNREDIRECTED && VG_(redir_do_lookup)(address, NULL) != address;
}

Instruction block_decode(Address address)
{
    return decode((const uint8_t *)address, executable_bytes(address));
}

bool block_can_start(Address address, Way way)
{
    Instruction first = block_decode(address);
    return is_taken_on(&first) && !is_redirected(address, way);
}

/* The map and the opcode of an instruction without a VEX or EVEX prefix, as one number, or else 0. */
static unsigned legacy_opcode(const Instruction *instruction)
{
    return instruction->encoding == ENCODING_LEGACY ? instruction->map << 8 | instruction->opcode : 0;
}

/* Where the value in a register has come from, within the block. */
typedef enum { ORIGIN_OTHER, ORIGIN_LOADED, ORIGIN_SP, ORIGIN_FP } Origin;
typedef uint8_t Origins[REGISTER_COUNT + 1]; /* the last, for NO_REGISTER, stays ORIGIN_OTHER */

static Origin origin_of_sum(Origin first, Origin second, bool second_is_constant, bool commutes)
{
    if (first == ORIGIN_SP || (commutes && second == ORIGIN_SP))
        return ORIGIN_SP;
    if (first == ORIGIN_FP && second_is_constant)
        return ORIGIN_FP;
    return first == ORIGIN_LOADED || second == ORIGIN_LOADED ? ORIGIN_LOADED : ORIGIN_OTHER;
}

/* The origin of what the instruction writes to `destination`. */
static Origin origin_of_result(const Origins origins, const Instruction *instruction, const uint8_t *code,
                               unsigned destination)
{
    enum { GROUP_ADD = 0, GROUP_AND = 4, GROUP_SUBTRACT = 5 };
    Origin own = origins[destination];
    Origin other = instruction->in_memory
                       ? ORIGIN_LOADED
                       : origins[destination == instruction->reg ? instruction->rm : instruction->reg];
    bool is_plain = instruction->encoding == ENCODING_LEGACY && instruction->map == 0;
    if (is_plain && instruction->opcode >= 0x58 && instruction->opcode <= 0x5f) /* pop */
        return ORIGIN_LOADED;
    unsigned group = code[instruction->operand_at] >> 3 & 7;
    switch (is_plain && instruction->rex & REX_W ? instruction->opcode : 0) {
    case 0x87: /* xchg */
    case 0x89: /* mov */
    case 0x8b:
        return other;
    case 0x8d: /* lea */
        return origin_of_sum(origins[instruction->base], origins[instruction->index],
                             instruction->index == NO_REGISTER, true);
    case 0x01: /* add */
    case 0x03:
    case 0x21: /* and */
    case 0x23:
        return origin_of_sum(own, other, false, true);
    case 0x29: /* sub */
    case 0x2b:
        return origin_of_sum(own, other, false, false);
    case 0x81:
    case 0x83:
        if (group == GROUP_ADD || group == GROUP_AND || group == GROUP_SUBTRACT)
            return origin_of_sum(own, ORIGIN_OTHER, true, false);
        return own == ORIGIN_LOADED ? own : ORIGIN_OTHER;
    case 0xb8 ... 0xbf: /* mov of a constant */
    case 0xc7:
        return ORIGIN_OTHER;
    case 0xff: /* inc and dec */
        return origin_of_sum(own, ORIGIN_OTHER, true, false);
    default:
        return own == ORIGIN_LOADED || instruction->in_memory ? ORIGIN_LOADED : ORIGIN_OTHER;
    }
}

static bool is_leave(const Instruction *instruction)
{
    return legacy_opcode(instruction) == 0xc9;
}

static void find_moves(Block *block)
{
    int last = block->count - 1;
    while (last >= 0 && !(block->instructions[last].written & 1 << RSP) &&
           !is_leave(&block->instructions[last]))
        last--;

    Origins origins = {[RSP] = ORIGIN_SP, [RBP] = ORIGIN_FP};
    const uint8_t *code = (const uint8_t *)block->start;
    for (int i = 0; i <= last; code += block->instructions[i++].length) {
        const Instruction *instruction = &block->instructions[i];
        Origins before;
        __builtin_memcpy(before, origins, sizeof before);
        for (unsigned written = instruction->written; written; written &= written - 1) {
            unsigned destination = __builtin_ctz(written);
            origins[destination] = origin_of_result(before, instruction, code, destination);
        }
        if (is_leave(instruction)) {
            origins[RSP] = before[RBP];
            origins[RBP] = ORIGIN_LOADED;
        }
        if (origins[RSP] != ORIGIN_SP && origins[RSP] != ORIGIN_FP) {
            block->first_move = block->first_move < 0 ? i : block->first_move;
            block->move_is_loaded = origins[RSP] == ORIGIN_LOADED;
        }
    }
}

static void read_instructions(Block *block, Address limit)
{
    size_t available = executable_bytes(block->start);
    while (block->count < BLOCK_LIMIT && block->end < limit) {
        Instruction *instruction = &block->instructions[block->count];
        *instruction = decode((const uint8_t *)block->end, available - (block->end - block->start));
        if (!is_taken_on(instruction))
            return;
        if (!block->count++ && instrumentation_is_on()) {
            block->extent = code_map_find(block->start, NULL);
            limit = extent_is_discovered(&block->extent) ? limit : block->extent.end;
        }
        block->end += instruction->length;
        if (decode_ends_block(instruction))
            return;
    }
}

void block_read(Block *block, Address start, Way way)
{
    block->start = block->end = start;
    block->extent = (Extent){0};
    block->count = 0;
    block->stub = (Stub){0};
    block->first_move = -1;
    if (!is_redirected(start, way))
        read_instructions(block, UINTPTR_MAX);
    block->needs_check =
        block->count && rewritable_needs_check(start, block->end, machine.guest->registers.guest_RSP);
    block->is_unguarded = block->count && !block->needs_check && VG_(am_find_nsegment)(start)->hasW;
    if (!block->extent.function)
        return;
    find_moves(block);
    const Instruction *last = block_last(block);
    if (last->kind == KIND_CALL || last->kind == KIND_JUMP) {
        block->stub_address = block->end + last->displacement;
        block->stub = sites_stub_to_absorb(&block->extent, block->stub_address);
    }
}

unsigned block_replaced_register(const Instruction *instruction)
{
    unsigned to = instruction->reg, read = 1 << RSP;
    unsigned operand =
        instruction->in_memory ? 1U << instruction->base | 1U << instruction->index : 1U << instruction->rm;
    switch (instruction->short_operand ? 0 : legacy_opcode(instruction)) {
    case 0x58 ... 0x5f: /* pop */
    case 0xb8 ... 0xbf: /* mov of a constant */
        break;
    case 0x89: /* mov */
        to = instruction->in_memory ? NO_REGISTER : instruction->rm;
        read |= 1U << instruction->reg;
        break;
    case 0x1b6: /* movzx and movsx of a byte, for which the numbers of rsp to rdi can mean ah to bh */
    case 0x1be:
        read |= operand | (instruction->in_memory ? 0 : operand >> RSP);
        break;
    case 0x63: /* the other moves, and lea */
    case 0x8b:
    case 0x8d:
    case 0x1b7:
    case 0x1bf:
        read |= operand;
        break;
    default:
        return NO_REGISTER;
    }
    return read & 1U << to ? NO_REGISTER : to;
}

bool block_is_padding(const Instruction *instruction)
{
    unsigned opcode = legacy_opcode(instruction);
    return opcode == 0x11f || (opcode == 0x90 && !(instruction->rex & REX_B));
}

/* If it faults it has replaced nothing, and a handler would see that. */
static bool surely_completes(const Instruction *instruction)
{
    return !(instruction->may_fault && faults_are_handled());
}

unsigned block_spare_register(const Instruction *instruction)
{
    unsigned spare = surely_completes(instruction) ? block_replaced_register(instruction) : NO_REGISTER;
    return spare == R10 || spare == R11 ? NO_REGISTER : spare;
}

bool block_replaces_flags(const Instruction *instruction)
{
    return instruction->flags == FLAGS_REPLACED && surely_completes(instruction);
}

bool block_ignores_flags(const Block *block)
{
    for (const Instruction *next = block->instructions; next < block->instructions + block->count; next++) {
        if (block_replaces_flags(next))
            return true;
        if (next->flags == FLAGS_READ || !surely_completes(next))
            return false;
    }
    return false;
}
