/* The assembler's macros that routines.S and handover.S share. */
#include "tool/direct/layout.h"

#define M(field) machine + MACHINE_##field(%rip)

.macro ROUTINE name
    .p2align 5
    .globl \name
    .type \name, @function
\name:
.endm

.macro EXIT kind
    movl $\kind, M(EXIT)
    jmp direct_exit
.endm
