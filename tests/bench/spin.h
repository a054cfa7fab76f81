/* Work whose cost is known by construction: spin(N) executes 2 N instructions, and one to load N. */
#ifndef SPIN_H
#define SPIN_H

static inline __attribute__((always_inline)) void spin(unsigned long turns)
{
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#else
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#endif
}

#endif
