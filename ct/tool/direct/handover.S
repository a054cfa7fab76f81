/* The way between copied code and C. direct_enter loads the program's registers into the real ones and runs a
 * copy. direct_exit stores them again and calls exits_take, which says where to go on. */
#include "tool/direct/macros.inc"

#define LOW 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
#define HIGH 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31

/* Applies `move` to the program's integer registers but rsp, r10 and r11. r11 points at the Guest. */
.macro INTEGERS move
    .set .Loffset, GUEST_INTEGERS
    .irp name, rax,rcx,rdx,rbx,,rbp,rsi,rdi,r8,r9,,,r12,r13,r14,r15
    .ifnb \name
    \move %\name, .Loffset(%r11)
    .endif
    .set .Loffset, .Loffset + 8
    .endr
.endm

.macro LOAD register, place:vararg
    mov \place, \register
.endm

/* Sets the zero flag if 16 pieces of memory, 32 bytes apart, are all zeros. */
.macro TEST_ZEROS register, offset, base
    vmovdqu \offset(\base), \register
    .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    vorps \offset + 32 * \n(\base), \register, \register
    .endr
    vptest \register, \register
.endm

    .text

ROUTINE direct_fault
    EXIT EXIT_FAULT

ROUTINE direct_exit
    mov %rsp, M(SP)
    mov M(TOOL_SP), %rsp
    pushfq
    popq M(FLAGS)
    cld
    mov %r10, M(OWN_R10)
    mov %r11, M(OWN_R11)
    mov M(GUEST), %r11
    INTEGERS mov
    cmpb $VECTORS_AVX, M(VECTORS)
    jb 3f
    je 1f
    mov M(EXTENDED), %rax
    .irp n, LOW
    vextracti64x4 $1, %zmm\n, EXTENDED_UPPER + 32 * \n(%rax)
    .endr
    .irp n, HIGH
    vmovdqu64 %zmm\n, EXTENDED_HIGH + 64 * (\n - 16)(%rax)
    .endr
    .irp n, 0,1,2,3,4,5,6,7
    kmovq %k\n, EXTENDED_MASKS + 8 * \n(%rax)
    .endr
1:  .irp n, LOW
    vmovdqu %ymm\n, GUEST_VECTORS + 32 * \n(%r11)
    .endr
    vzeroupper
2:  call exits_take
    test %rax, %rax
    jnz .Lgo_on
    add $8, %rsp
    .irp name, r15,r14,r13,r12,rbp,rbx
    pop %\name
    .endr
    ret
3:  .irp n, LOW
    movups %xmm\n, GUEST_VECTORS + 32 * \n(%r11)
    .endr
    jmp 2b

ROUTINE direct_enter
    .irp name, rbx,rbp,r12,r13,r14,r15
    push %\name
    .endr
    sub $8, %rsp
    mov %rsp, M(TOOL_SP)
    mov %rdi, %rax

    /* Goes on at rax. Upper halves that are all zeros are not loaded, since on some CPUs SSE code is slow from
     * such a load until the next vzeroupper. */
.Lgo_on:
    mov %rax, .Lcode(%rip)
    mov M(GUEST), %r11
    cmpb $VECTORS_AVX, M(VECTORS)
    jb 2f
    ja 5f
1:  TEST_ZEROS %xmm0, GUEST_VECTORS + 16, %r11
    jnz 4f
    vzeroupper
2:  .irp n, LOW
    movups GUEST_VECTORS + 32 * \n(%r11), %xmm\n
    .endr
    /* This is quicker than popfq. */
3:  movzbl 1 + M(FLAGS), %eax
    test $DIRECTION_FLAG >> 8, %al
    jnz 7f
6:  and $OVERFLOW_FLAG >> 8, %al
    add $0x7f, %al
    mov M(FLAGS), %ah
    sahf
    INTEGERS LOAD
    mov M(OWN_R10), %r10
    mov M(OWN_R11), %r11
    mov M(SP), %rsp
    jmp *.Lcode(%rip)

7:  std
    jmp 6b

4:  .irp n, LOW
    vmovdqu GUEST_VECTORS + 32 * \n(%r11), %ymm\n
    .endr
    jmp 3b

5:  mov M(EXTENDED), %rax
    .irp n, HIGH
    vmovdqu64 EXTENDED_HIGH + 64 * (\n - 16)(%rax), %zmm\n
    .endr
    .irp n, 0,1,2,3,4,5,6,7
    kmovq EXTENDED_MASKS + 8 * \n(%rax), %k\n
    .endr
    TEST_ZEROS %ymm0, EXTENDED_UPPER, %rax
    jz 1b
    .irp n, LOW
    vmovdqu GUEST_VECTORS + 32 * \n(%r11), %ymm\n
    vinserti64x4 $1, EXTENDED_UPPER + 32 * \n(%rax), %zmm\n, %zmm\n
    .endr
    jmp 3b

    .lcomm .Lcode, 8
    .section .note.GNU-stack, "", @progbits
