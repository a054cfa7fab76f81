/* Shared by every case: FRAME keeps a function as a real, plainly named frame,
 * burn() is the leaf with a known cost, and CHECK() fails the program. */
#ifndef CASE_H
#define CASE_H

#include <stdio.h>
#include <unistd.h>

#define CHECK(condition)                                                  \
    do {                                                                  \
        if (!(condition)) {                                               \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            _exit(99);                                                    \
        }                                                                 \
    } while (0)

#ifdef __clang__
#define OPAQUE __attribute__((noinline, used))
#else
#define OPAQUE __attribute__((noinline, noipa, used))
#endif

/* Defines a function in assembly. */
#define ASSEMBLY(name, body)                                                                  \
    __asm__(".pushsection .text\n.globl " #name "\n.type " #name ", %function\n" #name ":\n" \
            body "\n.size " #name ", . - " #name "\n.popsection")

#ifdef __cplusplus
#define FRAME extern "C" OPAQUE
extern "C" {
#else
#define FRAME OPAQUE
#endif

static volatile unsigned long burned;

static OPAQUE void burn(unsigned long rounds)
{
#ifdef __clang__
#pragma nounroll
#endif
    while (rounds--)
        burned = burned + 1;
}

#ifdef __cplusplus
}
#endif
#endif
