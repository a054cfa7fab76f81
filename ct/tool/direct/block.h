/* Reads one block of the program's code, and works out what the copier needs to know of it.
 *
 * A block ends where VEX's would: at a transfer, at the end of its function, or at 60 instructions. It also
 * ends before an instruction that is declined. */
#ifndef TOOL_BLOCK_H
#define TOOL_BLOCK_H

#include "tool/direct/copies.h"

enum { BLOCK_LIMIT = 60 };

typedef struct {
    Address start, end;
    Extent extent; /* its function is NULL while instrumentation is off */
    Instruction instructions[BLOCK_LIMIT];
    int count; /* 0 if the core must run what is at `start` */

    /* The PLT stub that it ends by going to, if that is made part of it. */
    Stub stub;
    Address stub_address;

    /* The program may change it without telling anyone, as far as --smc-check cares. */
    bool needs_check;
    /* The program may change it, and nothing would notice. */
    bool is_unguarded;

    /* The first instruction that may take the stack pointer off its stack, or -1. vex/stack_moves.h has the
     * rule, which both engines must apply alike. */
    int first_move;
    bool move_is_loaded;
} Block;

void block_read(Block *block, Address start, Way way);

/* Decodes the instruction at this address, if the program may execute it. */
Instruction block_decode(Address address);

/* Whether copied code takes on the instruction at this address. */
bool block_can_start(Address address, Way way);

/* The integer register that this instruction sets whole without reading it, or NO_REGISTER. It knows only
 * the common moves. */
unsigned block_replaced_register(const Instruction *instruction);
/* Whether the instruction is padding, which has no effect. */
bool block_is_padding(const Instruction *instruction);

/* A register of the program's that code of ctrace's may change just before this instruction, or NO_REGISTER.
 */
unsigned block_spare_register(const Instruction *instruction);
/* Whether this instruction may come straight after code of ctrace's that changes the flags. */
bool block_replaces_flags(const Instruction *instruction);
/* The same for the whole block. */
bool block_ignores_flags(const Block *block);

static inline const Instruction *block_last(const Block *block)
{
    return &block->instructions[block->count - 1];
}

static inline bool block_is_in_stub(const Block *block)
{
    return block->extent.function && block->extent.function->kind == FUNCTION_STUB;
}

#endif
