/* The state that copied code runs on, and the routines that it calls.
 *
 * Copied code keeps the program's registers in the CPU's own, except for two. r10 counts the instructions
 * since the last transfer, and r11 holds the base of the plane that counts. The program's r10 and r11 wait in
 * the Machine, and are *lent* back around the instructions that name them.
 *
 * Whatever copied code cannot do by itself, it leaves by an *exit*: direct_exit stores the registers in the
 * thread's Guest and calls exits_take on the tool's stack, which says where to go on.
 *
 * All of this lies in the tool's own image, below 2 GB, so that 32 bits can address it. */
#ifndef TOOL_MACHINE_H
#define TOOL_MACHINE_H

#include "tool/direct/layout.h"
#include "tool/follow/sites.h"
#include "tool/run/state.h"

/* The registers that VEX lacks or rounds off. See registers.h. */
typedef struct {
    uint8_t legacy[160];   /* the x87 unit and MXCSR, as fxsave stores them */
    uint8_t upper[16][32]; /* the upper halves of zmm0 to zmm15 */
    uint8_t high[16][64];  /* zmm16 to zmm31 */
    uint64_t masks[8];
    bool is_current; /* `legacy` is; otherwise VEX's version is */
} Extended;

typedef struct {
    uint64_t rax, rcx, rdx, rsi; /* the program's, while a few instructions of ctrace's use the register */
    char *base;                  /* what r11 holds between blocks */
    int64_t left;                /* once r10 reaches this, the next check of the time takes an exit */
    Frame *last;                 /* Recorder.last if `mode` is 0, and otherwise NULL */
    char *origin;                /* Counters.origin */
    Address target;              /* of the indirect transfer under way */
    const void *next;            /* the copied code that a routine has found for it */
    Address sp;                  /* the program's, while the tool's stack is in use */
    Address tool_sp;
    uint64_t limit; /* the clock is limit - left + r10 */
    uint64_t long_call;
    Context *contexts;
    uint8_t mode, vectors;
    uint32_t jump; /* the IndirectJump under way */
    uint32_t exit; /* an EXIT_ number, or the address of an Exit */
    Guest *guest;
    Extended *extended;
    uint64_t flags;            /* the program's, during an exit */
    uint64_t own_r10, own_r11; /* what those registers held at the exit */

    /* The rest is not used by the routines. */
    uint64_t r10, r11; /* the program's, unless they are lent */
    uint64_t count;    /* ctrace's r10 while that is lent */
    uint64_t borrowed; /* the program's value of a register that holds the address of a far operand */
    Address old_sp;    /* before the block moved the stack pointer */
} Machine;

extern Machine machine;

/* What an indirect call, or an indirect jump out of its function, led to the last time. */
typedef struct {
    const Site *site;
    Address target;
    Link *link;
    const void *code;
} Route;

extern Route machine_routes[ROUTE_COUNT];

static inline Route *machine_route(const Site *site, Address target)
{
    return &machine_routes[(((uintptr_t)site * 5 + target) >> 4) % ROUTE_COUNT];
}

/* Where indirect jumps within a function go, as those of a switch statement do. The index is the low bits of
 * the target plus the function's *salt*, a number that no other function has. So a jump from another function
 * to the same target finds another slot, and is not taken for one that stays in its function. A slot holds
 * the distance of a copy from direct_jump_unknown, so zero is a miss. */
enum { JUMP_TARGET_COUNT = 1 << 16 };
extern int32_t machine_jump_targets[JUMP_TARGET_COUNT];

/* Runs copied code until an exit ends the run. */
void direct_enter(const void *code);

/* The labels of routines.S and handover.S, which say what each expects. */
extern const uint8_t direct_exit[], direct_fault[], direct_call[], direct_call_indirect[], direct_return[],
    direct_tail_call[], direct_jump_unknown[], direct_tail_call_indirect[], direct_just_return[],
    direct_resume[], direct_resume_store[], direct_resume_read_only[];

#endif
