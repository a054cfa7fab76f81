/* The copies that exist: how they are found, how they lead to each other, and how they go.
 *
 * A *copy* is one block of the program's, with counting, and with a few instructions in front that depend on
 * the *way* in which control arrives. Copies jump straight to each other. A jump to one that does not exist
 * yet takes an exit (machine.h), which makes the copy and aims the jump at it.
 *
 * A copy dies when the core discards any byte that it was made from (discards.h). Its start then becomes a
 * jump to such an exit, so nothing that leads to it has to be found. Memory is only reused by emptying it
 * all. */
#ifndef TOOL_COPIES_H
#define TOOL_COPIES_H

#include "tool/direct/emit.h"
#include "tool/direct/machine.h"

typedef enum {
    WAY_PLAIN,
    WAY_CALLED,       /* by a real call, whose return address must be replaced with the one in r10 */
    WAY_LOOPED,       /* by a jump backwards, so the time must be checked */
    WAY_UNREDIRECTED, /* a wrapper calls the function that it stands in for */
    /* By an indirect jump within the function, through machine_jump_targets, so Machine.target must be
     * checked. The way is this number plus the function's salt. */
    WAY_INDIRECT,
} Way;

/* An instruction of a copy that can fault, with what is needed to get the program's state back. */
typedef struct {
    uint16_t end;      /* of its code, from the start of the copy */
    uint16_t distance; /* of the instruction from the start of the block */
    uint8_t undone;    /* how many instructions of the block, from this one on, a fault leaves unrun */
    uint8_t borrowed;  /* the register whose value is in Machine.borrowed, or NO_REGISTER */
    bool r10_is_lent : 1, r11_is_lent : 1;
    bool is_counted : 1; /* the block's counter has been incremented */
    bool counter_is_in_r11 : 1;
    bool repeats : 1;     /* rcx steps are counted and have not run */
    bool masks_state : 1; /* rax and rdx are in the Machine */
} Spot;

typedef struct {
    Address address;
    Counter *counter; /* NULL in a PLT stub, and while instrumentation is off */
    uint32_t code;    /* its start */
    uint32_t first;   /* the start of the first copy for this address and way, which leads to the live one */
    uint32_t spots;   /* the index of its first Spot */
    uint32_t way : 30;
    bool is_dead : 1;
    bool is_declined : 1; /* it only hands its first instruction to the core */
} Copy;

/* The record of an exit. The exit's code comes straight after it, and puts its address in Machine.exit. */
typedef struct {
    enum {
        EXIT_MISSING = EXIT_FAULT + 1, /* a jump has reached a copy that does not exist */
        EXIT_STALE,                    /* the program's code is no longer what was copied */
        EXIT_DECLINED,                 /* VEX must run the next instruction */
        EXIT_TIME,                     /* at a jump backwards, r10 has reached Machine.left */
        /* The stack pointer may have left its stack. `detail` has the MOVE_ bits of reconcile.h, and
         * `address` is what the transfer that follows will add to the stack pointer. */
        EXIT_MOVE,
        EXIT_MOVED_JUMP,      /* an indirect jump comes after such a move */
        EXIT_RETURN_DROPPING, /* a return has also dropped arguments from the stack */
        EXIT_LEAVE_STUB,      /* control leaves a PLT stub */
        EXIT_STATE_SAVED,     /* these two are for registers_follow_state */
        EXIT_STATE_RESTORED,
    } kind;
    uint32_t detail; /* for EXIT_MISSING the way, and otherwise as the kind needs */
    uint32_t code;   /* the end of the jump to aim anew, or where the copy goes on; 0 if neither */
    Address address;
} __attribute__((packed, aligned(4))) Exit;

/* What Machine.jump points at. */
typedef struct {
    Site *site;
    uint32_t salt;
    bool through_stub; /* it is the jump of an absorbed PLT stub */
    bool is_return;    /* while instrumentation is off, a return is copied as an indirect jump */
} IndirectJump;

void copies_init(void);
/* NULL unless there is a live one. */
Copy *copies_find(Address address, Way way);

/* Starts a copy at the end of the hot area. */
Copy *copies_begin(Address address, Way way);
/* These are for the copy that was begun last. */
void copies_depend_on(Address start, Address end);
void copies_add_spot(Spot spot);

/* Adds an exit to the cold area, and gives the start of its code. */
uint8_t *copies_add_exit(Exit exit);
/* The record of the exit that was made last. */
Exit *copies_last_exit(void);
/* Emits a jump to a copy, whether or not it exists. `condition` is as for emit_jump. */
void copies_emit_jump(unsigned condition, Address address, Way way);
void copies_emit_call(Address address);
/* If the jump that led to this exit ends the hot area, takes it away, so that the copy which is made next is
 * reached by running on. */
bool copies_run_on(const Exit *exit);

/* The record of an indirect jump at this site, which is NULL while instrumentation is off. */
uint32_t copies_add_indirect_jump(Site *site, bool through_stub, bool is_return);

void copies_kill(Copy *copy);
/* The copy with the instruction at `code`, and its spot. NULL if no instruction of the program's is there. */
const Copy *copies_locate(uintptr_t code, const Spot **spot);

/* Whether it is time to call copies_empty. Even then, there is room for many more copies. */
bool copies_are_full(void);
/* No copied code may run on after this. */
void copies_empty(void);

static inline uint8_t *copies_code(uint32_t code)
{
    return (uint8_t *)(uintptr_t)code;
}

#endif
