/* A program whose clock can be counted by eye. The comments give its value after each instruction. */
#define FUNCTION(name) .type name, @function; name:
#define END(name) .size name, . - name

        .globl _start
FUNCTION(_start)
        call outer              /* 1 */
        call leaf               /* 16 */
        mov $60, %eax           /* 19 */
        xor %edi, %edi
        syscall                 /* 21: exit */
END(_start)

FUNCTION(outer)
        call leaf               /* 2 */
        call napper             /* 5 */
        nop                     /* 12 */
        jmp leaf                /* 13, and 15 once it has returned */
END(outer)

FUNCTION(napper)
        mov $24, %eax
        nop
        syscall                 /* 8: sched_yield */
        nop
        nop
        ret                     /* 11 */
END(napper)

FUNCTION(leaf)
        nop
        ret
END(leaf)

        .data                   /* Valgrind reads the symbols only of a file that has some */
        .long 0

        .section .note.GNU-stack, "", @progbits
