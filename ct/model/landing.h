/* The one mechanism that reconciles the shadow stacks with the program, whenever control arrives somewhere
 * other than by a plain call or return.
 *
 * All that is known is the function that control lands in and the stack pointer. Take this running stack, on
 * which each frame owns the addresses below its outer_sp, down to its callee's:
 *
 *     main   outer_sp 900
 *     parse  outer_sp 800
 *     fail   outer_sp 700    on top
 *
 * - Control lands in the middle of `parse`, with the stack pointer at 700. The innermost frame that is live
 *   there runs that very function, so control *resumes* it, and `fail` ends. This covers longjmp and
 *   exceptions. Parked stacks are searched in the same way, which covers leaving a signal handler and every
 *   kind of coroutine switch.
 * - It lands in `recover`, at 700. `fail` ends too, but no frame runs `recover`, so `parse` has made a tail
 * call.
 * - It lands in `task`, at 50000, which is on no known stack. A coroutine starts.
 *
 * The stack pointer has left its stack (Stack.moved) only if the program assigned it a value that was not
 * computed from its old one. That is how a large alloca differs from a small adjacent stack. */
#ifndef MODEL_LANDING_H
#define MODEL_LANDING_H

#include "model/recorder.h"

typedef struct {
    Function *function;
    Address address;
    Address sp;
    bool at_entry;
    bool by_return;
} Landing;

typedef enum {
    LANDING_RESUMED,     /* the top frame now runs the function */
    LANDING_TAIL_CALL,   /* the top frame is the caller */
    LANDING_FELL_OFF,    /* all frames of the running stack have ended */
    LANDING_BAD_RETURN,  /* a return into the middle of a function that is not the caller */
    LANDING_OTHER_STACK, /* no known stack holds the stack pointer */
} LandingResult;

/* Switches to the stack that control lands on, and ends the frames that it leaves. */
LandingResult landing_follow(Recorder *recorder, const Landing *landing);

/* For a landing in code that belongs to no function yet, such as a handler that a JIT compiler made: the
 * function whose frame the stack pointer has come back to, and which that code is therefore part of. NULL if
 * it is still in the top frame, or in none. */
Function *landing_resumed_function(const Recorder *recorder, Address sp, bool lands_in_generated);

/* Notes that the stack pointer was assigned `to`. `may_be_alloca` says that a move down could be one. */
void landing_note_move(Recorder *recorder, Address from, Address to, bool may_be_alloca);

/* Resumes the parked stack that stopped in `function` at about `sp`, if there is one. */
bool landing_resume_in_place(Recorder *recorder, Function *function, Address sp);

/* Starts a stack for a coroutine whose stack pointer is `sp`. */
Stack *landing_start_coroutine(Recorder *recorder, Address sp);

/* Makes the top frame run `function` without counting a call, where the way there is unknown. */
void landing_adopt(Recorder *recorder, Function *function);

/* A frame for a tail call from the top one. */
Frame landing_chained_frame(const Recorder *recorder);

#endif
