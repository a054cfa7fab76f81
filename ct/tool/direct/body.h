/* Copies the instructions of a block, with the counting among them. */
#ifndef TOOL_BODY_H
#define TOOL_BODY_H

#include "tool/direct/block.h"

/* A block while it is being copied. */
typedef struct {
    Block block;
    Copy *copy;
    int index; /* of the instruction at hand */
    Address address;
    bool r10_is_lent, r11_is_lent;
    bool is_counted;
    /* A block that jumps back to its own start is a *tight loop*. Its counter would be the slowest part of
     * it, so that stays in r11 until the loop ends. This is where each round starts, or NULL in any other
     * block. */
    const uint8_t *round;
} Body;

/* Copies all but a transfer at the end, which is left as the instruction at hand. With `count_is_unset`, r10
 * holds something else and no instruction has run since the last transfer. */
void body_copy(Body *body, bool count_is_unset);

/* Stores the counter of a tight loop, and gives r11 the plane's base again. */
void body_end_tight_loop(const Body *body);

/* Takes r10 and r11 back from the program. Unless `needs_base`, r11 may be left holding anything. */
void body_take_registers(Body *body, bool needs_base);

/* Loads r11 with the ModRM operand of the instruction at hand, or with its address. */
void body_load_operand(Body *body, Operation operation);
/* Loads r11 from the program's memory at a known address. */
void body_load_word(Body *body, Address address);

/* Notes that the code just emitted can fault, as the instruction at hand. */
void body_may_fault(const Body *body);

/* The counter for the steps of the repeated string instruction at this distance in a segment. */
Counter *body_step_counter(const Counter *segment, unsigned distance);

#endif
