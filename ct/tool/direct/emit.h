/* The memory that holds copied code, and a small assembler that appends to it.
 *
 * There are two areas. The *hot* one has the code that normally runs. The *cold* one has the code of exits,
 * and their records. Nothing emitted here changes the flags unless its name says that it compares.
 */
#ifndef TOOL_EMIT_H
#define TOOL_EMIT_H

#include "tool/direct/decode.h"

typedef struct {
    uint8_t *start, *next, *end;
} Area;

extern struct Areas {
    Area hot, cold;
    Area *current;
} areas;

/* Both areas together take at most `size` bytes. */
void emit_init(size_t size);
/* Empties both areas. */
void emit_reset(void);

static inline uint8_t *emit_here(void)
{
    return areas.current->next;
}

static inline void emit_to(Area *area)
{
    areas.current = area;
}

static inline void emit_byte(unsigned byte)
{
    *areas.current->next++ = byte;
}

void emit_bytes(const void *bytes, size_t count);
#define EMIT(text) emit_bytes(text, sizeof(text) - 1)
void emit_32(uint32_t value);

/* Opcodes of instructions on 64 bits that have a register and a memory operand. */
typedef enum { LOAD = 0x8b, STORE = 0x89, LOAD_ADDRESS = 0x8d, COMPARE = 0x3b, INCREMENT = 0xff } Operation;

/* With a variable of the tool's. */
void emit_variable(Operation operation, unsigned reg, const void *variable);
/* With `offset(base)`, and with `(base,index)`. */
void emit_based(Operation operation, unsigned reg, unsigned base, int32_t offset);
void emit_indexed(Operation operation, unsigned reg, unsigned base, unsigned index);
void emit_move(unsigned to, unsigned from);
void emit_constant(unsigned reg, uint64_t value);
void emit_store_32(const void *variable, uint32_t value);

enum { IF_EQUAL = 4, IF_UNEQUAL = 5, IF_LESS = 0xc, IF_AT_LEAST = 0xd, ALWAYS = 16 };
enum { JUMP_SIZE = 5 };

/* A jump on a condition code, or ALWAYS. It gives its end, by which emit_aim changes where it goes. */
uint8_t *emit_jump(unsigned condition, const void *to);
uint8_t *emit_call(const void *to);
void emit_jump_through(const void *variable);
void emit_call_through(const void *variable);
/* Sets the 32-bit distance that ends at `end`. */
void emit_aim(uint8_t *end, const void *to);
/* Replaces the code at `place` with a jump. */
void emit_divert(uint8_t *place, const void *to);

/* Compares 32 bits of a variable with a constant, or with `is_long` all 64. */
void emit_compare(const void *variable, uint32_t value, bool is_long);
/* The flags wait in ax, so the program's rax must be put aside first. */
void emit_save_flags(void);
void emit_restore_flags(void);

static inline bool emit_fits_32(int64_t value)
{
    return value == (int32_t)value;
}

#endif
