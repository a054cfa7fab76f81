/* The fixed assembly of a program of random_assembly.py. */
#include "assembly.h"

#define INTEGERS rax,rcx,rdx,rbx,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15
#define LOW 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
#define HIGH 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31

.macro HASH start, size
    .set .Lat, 0
    .rept \size / 8
    crc32q .Lat + \start, %rax
    .set .Lat, .Lat + 8
    .endr
.endm

    .text

/* Changes nothing. It has no loop and nothing that VEX runs, so time slices end in the random code. */
FUNCTION snapshot
    mov %rax, saved(%rip)
    mov next_snapshot(%rip), %rax
    .set .Lat, 0
    .irp name, INTEGERS
    mov %\name, .Lat(%rax)
    .set .Lat, .Lat + 8
    .endr
    mov %rax, %rcx
    mov saved(%rip), %rax
    mov %rax, (%rcx)
    mov %rsp, AT_RSP(%rcx)
    mov %rcx, %rsi
    lodsb /* shows the direction flag */
    lahf
    seto %al
    sub %rcx, %rsi
    movzwl %ax, %eax
    mov %eax, AT_FLAGS(%rcx)
    mov %esi, AT_FLAGS + 4(%rcx)
    mov (%rsp), %rax
    mov %rax, AT_RIP(%rcx)
    movq $0, AT_FAULT(%rcx)
    movq $0, AT_HASH(%rcx)

    fxsave64 AT_X87(%rcx)
    movw $0, AT_X87 + 6(%rcx) /* these tell of the last x87 instruction, which is a copy */
    movq $0, AT_X87 + 8(%rcx)
    movq $0, AT_X87 + 16(%rcx)
    .set .Lat, 0
    .rept BELOW_SIZE / 8
    mov 8 + .Lat(%rsp), %rax
    mov %rax, AT_BELOW + .Lat(%rcx)
    .set .Lat, .Lat + 8
    .endr
    .irp n, LOW
    vmovdqu %ymm\n, AT_VECTORS + 32 * \n(%rcx)
    .endr

    mov hash(%rip), %rax
    HASH 0(%rcx), SNAPSHOT_SIZE
#if IS_WIDE
    .irp n, LOW, HIGH
    vmovdqu64 %zmm\n, wide + 64 * \n(%rip)
    .endr
    .irp n, 0,1,2,3,4,5,6,7
    kmovq %k\n, wide + 2048 + 8 * \n(%rip)
    .endr
    HASH wide(%rip), 2112
#endif
    mov %rax, hash(%rip)
    mov %rax, AT_HASH(%rcx)
    lea SNAPSHOT_SIZE(%rcx), %rax
    cmp last_snapshot(%rip), %rax
    cmova %rcx, %rax
    mov %rax, next_snapshot(%rip)

    mov AT_FLAGS(%rcx), %eax
    add $0x7f, %al
    sahf
    mov (%rcx), %rax
    mov 40(%rcx), %rsi
    mov 8(%rcx), %rcx
    ret
END snapshot

/* Gives the vector and x87 registers values from memory at rdi. */
FUNCTION scramble
    fninit
    movl $0x1f80, -4(%rsp)
    ldmxcsr -4(%rsp)
    .irp n, 0,1,2,3,4,5,6,7
    fildq 8 * \n(%rdi)
    .endr
    fcompp
    fcompp
#if IS_WIDE
    .irp n, LOW, HIGH
    vmovdqu64 24 * \n(%rdi), %zmm\n
    .endr
    .irp n, 0,1,2,3,4,5,6,7
    kmovq 8 * \n(%rdi), %k\n
    .endr
#else
    .irp n, LOW
    vmovdqu 32 * \n(%rdi), %ymm\n
    .endr
#endif
    ret
END scramble

/* Calls the function at rdi ROUNDS times, on a stack whose address is fixed. */
FUNCTION run_program
    .irp name, rbx,rbp,r12,r13,r14,r15
    push %\name
    .endr
    mov %rsp, old_stack(%rip)
    lea stack_end(%rip), %rsp
    mov %rdi, program(%rip)
    movq $ROUNDS, rounds(%rip)
    lea scratch(%rip), %rdi
    call scramble
    .set .Lat, 0
    .irp name, INTEGERS
    mov scratch + .Lat(%rip), %\name
    .set .Lat, .Lat + 8
    .endr
1:  cmp %rax, %rcx
    call *program(%rip)
    SNAPSHOT
    decq rounds(%rip)
    jnz 1b
    cld
    fninit
    vzeroupper
    mov old_stack(%rip), %rsp
    .irp name, r15,r14,r13,r12,rbp,rbx
    pop %\name
    .endr
    ret
END run_program

FUNCTION guard
    .irp name, rax,rcx,rdx,rsi,rdi,r11
    push %\name
    .endr
    mov $10, %eax /* mprotect */
    lea guarded(%rip), %rdi
    mov $2 * PAGE, %esi
    mov $0, %edx
    syscall
    .irp name, r11,rdi,rsi,rdx,rcx,rax
    pop %\name
    .endr
    ret
END guard

FUNCTION just_return
    ret
END just_return

FUNCTION drop_two
    adc 8(%rsp), %r10
    ret $16
END drop_two

FUNCTION recurse
    adc %rcx, %r11
    loop 1f
    ret
1:  call recurse
    rcl %r10
    ret
END recurse

FUNCTION return_from_two
    call skip_caller
    ud2
END return_from_two

FUNCTION skip_caller
    lea 8(%rsp), %rsp
    ret
END skip_caller

    .data
    .p2align 12
    .skip PAGE
    .globl guarded, request
guarded:
    .skip PAGE
FUNCTION guarded_code
    adc %r10, %r11
    ret
END guarded_code
    .p2align 12
request:
    .quad 0x1001, 0, 0, 0, 0, 0

    .bss
    .p2align 6
    .skip 1 << 16
stack_end:
    .lcomm saved, 8
    .lcomm old_stack, 8
    .lcomm program, 8
    .lcomm rounds, 8
    .lcomm wide, 2112
