/* Decodes one amd64 instruction, as far as copying it needs: its length, how it transfers control, and what
 * it does to the flags and the integer registers.
 *
 * The decoder is an allow-list. An instruction that it does not know is *declined*, and VEX runs it. So are
 * those that Valgrind must see or gives a meaning of its own: system calls, client requests, cpuid, pause.
 *
 * This file knows nothing of Valgrind, so that a test can compare it with another decoder. */
#ifndef TOOL_DECODE_H
#define TOOL_DECODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, REGISTER_COUNT = 16, NO_REGISTER = 16 };
enum { LONGEST_INSTRUCTION = 15 };

typedef enum {
    KIND_DECLINED,
    KIND_PLAIN,
    KIND_READ_CLOCK,    /* rdtsc and rdtscp */
    KIND_SAVE_STATE,    /* the xsave family */
    KIND_RESTORE_STATE, /* xrstor */
    /* The rest end a block. */
    KIND_REPEAT,       /* a string instruction that runs rcx times */
    KIND_REPEAT_WHILE, /* one that also stops on a condition */
    KIND_BRANCH,       /* on the flags */
    KIND_LOOP,         /* on rcx: the loop family, and jrcxz */
    KIND_JUMP,
    KIND_JUMP_INDIRECT,
    KIND_CALL,
    KIND_CALL_INDIRECT,
    KIND_RETURN,
} Kind;

typedef enum {
    FLAGS_PASS, /* it reads none, and leaves at least one as it was */
    FLAGS_READ,
    FLAGS_REPLACED, /* it reads none, and sets all six arithmetic flags */
} FlagUse;

typedef enum { ENCODING_LEGACY, ENCODING_VEX, ENCODING_EVEX } Encoding;

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };
enum { PREFIX_REPEAT_UNEQUAL = 0xf2, PREFIX_REPEAT = 0xf3 };

typedef struct {
    uint8_t length;
    uint8_t kind;     /* a Kind; if it is KIND_DECLINED, no other field means anything */
    uint8_t flags;    /* a FlagUse */
    uint8_t encoding; /* an Encoding */
    uint8_t map;      /* 0 for the one-byte opcodes, 1 for 0f, 2 for 0f38, 3 for 0f3a, and so on */
    uint8_t opcode;

    uint8_t rex;     /* the REX_ bits, whichever prefix holds them */
    uint8_t repeat;  /* the last f2 or f3 prefix, or 0 */
    uint8_t segment; /* the prefix for fs or gs, or 0 */
    bool short_operand, short_address;

    uint8_t operand_at;   /* the index of the ModRM byte, or 0 if there is none */
    uint8_t operand_size; /* of that byte, with the index byte and the displacement */
    uint8_t reg;          /* the ModRM byte's register field, or the register in the opcode */
    uint8_t rm;           /* its other operand, if that is a register */
    uint8_t base, index;  /* of that operand, if it is in memory */
    bool in_memory, rip_relative;

    bool may_fault;
    bool is_wide; /* it uses the registers of AVX-512 */
    /* Masks by register number. `named` has every number that the encoding names, so it does not tell
     * xmm10 from r10, or ah from rsp. `written` has exactly those named integer registers that change. */
    uint16_t named, written;
    /* For a direct transfer or an operand relative to rip, the distance from the end of the instruction. For
     * a return, the bytes of arguments that it drops. */
    int32_t displacement;
} Instruction;

/* Reads at most `available` bytes. An instruction that does not end within them is declined. */
Instruction decode(const uint8_t *code, size_t available);

static inline bool decode_ends_block(const Instruction *instruction)
{
    return instruction->kind >= KIND_REPEAT;
}

#endif
