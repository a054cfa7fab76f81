/* What the parts of a program of random_assembly.py share. */
#ifndef ASSEMBLY_H
#define ASSEMBLY_H

/* A snapshot, in bytes. It starts with the integer registers but rsp. */
#define AT_RSP 120
#define AT_RIP 128
#define AT_FLAGS 136
#define AT_FAULT 144
#define AT_HASH 152 /* of all snapshots so far, including those that were not kept */
#define AT_X87 160
#define AT_BELOW 320
#define AT_VECTORS 576
#define SNAPSHOT_SIZE 1088

#define BELOW_SIZE 256
#define PAGE 4096

#ifdef __ASSEMBLER__
/* clang-format off */
.section .note.GNU-stack, "", @progbits

.macro FUNCTION name
    .globl \name
    .type \name, @function
\name:
.endm

.macro END name
    .size \name, . - \name
.endm

.macro SNAPSHOT
    lea -BELOW_SIZE(%rsp), %rsp
    call snapshot
    lea BELOW_SIZE(%rsp), %rsp
.endm

.macro SYSTEM_CALL
    syscall
    mov $5, %ecx
    mov $7, %r11d
.endm

.macro SIGNAL_SELF
    mov $62, %eax /* kill, with SIGUSR1 */
    mov process(%rip), %edi
    mov $10, %esi
    SYSTEM_CALL
    mov $9, %edi
.endm

/* Asks whether Valgrind is there, and drops the answer. Natively it changes the flags. */
.macro REQUEST
    lea request(%rip), %rax
    rol $3, %rdi; rol $13, %rdi; rol $61, %rdi; rol $51, %rdi
    xchg %rbx, %rbx
    mov $3, %edx
.endm

.macro GUARD
    lea -BELOW_SIZE(%rsp), %rsp
    call guard
    lea BELOW_SIZE(%rsp), %rsp
.endm
/* clang-format on */
#endif

#endif
