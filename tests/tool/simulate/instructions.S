/* One of each kind of instruction that touches memory or branches in an unusual way. Needs AVX. */
    .globl _start
    .text
    .type _start, @function
_start:
    call memory
    call strings
    call branches
    call state
    mov $60, %eax
    xor %edi, %edi
    syscall
    .size _start, . - _start

    .type memory, @function
memory:
    lea buffer(%rip), %rbx
    incq (%rbx)
    addl %eax, 64(%rbx)
    lock incq 128(%rbx)
    xchg %rax, 192(%rbx)
    lock cmpxchg %rcx, 256(%rbx)
    cmpxchg %rcx, 320(%rbx)
    lock cmpxchg16b 384(%rbx)
    lock xadd %rcx, 448(%rbx)
    mov 572(%rbx), %rax /* spans two lines */
    mov %rax, 700(%rbx)
    vmovdqu 816(%rbx), %ymm3
    movaps (%rbx), %xmm0
    pcmpistri $0, (%rbx), %xmm0
    mov 896(%rbx), %rdx /* dead */
    mov $1, %edx
    bt %rax, %rcx
    btsq $3, (%rbx)
    push (%rbx)
    pop 8(%rbx)
    prefetcht0 960(%rbx)
    mfence
    mov $39, %eax /* getpid */
    syscall
    ret
    .size memory, . - memory

    .type strings, @function
strings:
    lea 3072(%rbx), %rdi
    lea 3584(%rbx), %rsi
    mov $200, %ecx
    rep movsb
    mov $5, %ecx
    repe cmpsb
    mov $1, %eax
    mov $5, %ecx
    repne scasb
    mov $0, %ecx
    rep stosb
    movsq
    ret
    .size strings, . - strings

    .type branches, @function
branches:
    mov $30, %ecx
1:  dec %ecx
    jnz 1b
    mov $30, %ecx
2:  dec %ecx
    jz 3f
    jmp 2b
3:  mov $30, %ecx
4:  loop 4b
    jrcxz 5f
    nop
5:  mov $30, %ecx
6:  mov %ecx, %eax
    and $1, %eax
    jmp *targets(, %rax, 8)
even:
    call *targets + 16
odd:
    dec %ecx
    jnz 6b
    ret
    .size branches, . - branches

    .type leaf, @function
leaf:
    ret
    .size leaf, . - leaf

    .type state, @function
state:
    fxsave 1024(%rbx)
    fxrstor 1024(%rbx)
    fldt 2048(%rbx)
    fstpt 2112(%rbx)
    stmxcsr 2176(%rbx)
    ldmxcsr 2176(%rbx)
    xor %edx, %edx
    mov $7, %eax
    call save_and_restore
    mov $1, %eax
    call save_and_restore
    ret
    .size state, . - state

    .type save_and_restore, @function
save_and_restore:
    xsave 4096(%rbx)
    xrstor 4096(%rbx)
    ret
    .size save_and_restore, . - save_and_restore

    .data
targets:
    .quad even, odd, leaf

    .bss
    .align 4096
buffer:
    .zero 8192
