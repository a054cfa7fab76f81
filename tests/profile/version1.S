/* The program of version1.out, for amd64. Each instruction is followed by the times that it runs. */
    .globl _start
    .type _start, @function
_start:
    mov $3, %ebx        // 1
1:  call outer          // 3
    dec %ebx            // 3
    jnz 1b              // 3
    mov $60, %eax       // 1
    xor %edi, %edi      // 1
    syscall             // 1
    .size _start, . - _start

    .type outer, @function
outer:
    mov $5, %ebp        // 3
1:  call leaf           // 15
    dec %ebp            // 15
    jnz 1b              // 15
    ret                 // 3
    .size outer, . - outer

    .type leaf, @function
leaf:
    inc %edx            // 15
    ret                 // 15
    .size leaf, . - leaf

/* Valgrind reads symbols only from a file that also has data. */
    .data
    .quad 0
