/* What the CPU has, and what the program is told of it.
 *
 * By default, CPUID is VEX's, which describes one of a few fixed CPUs. With --cpu=host it describes the real
 * one, less the features that ctrace cannot run. */
#ifndef TOOL_CPU_H
#define TOOL_CPU_H

#include "tool/valgrind/ir.h"

/* With `needs_vex`, VEX will run ordinary code too, so the program is told of no feature that VEX lacks. */
void cpu_init(bool needs_vex);

bool cpu_has_avx(void);
/* These are the registers of AVX-512. */
bool cpu_has_wide_registers(void);
bool cpu_shows_wide_registers(void);

/* For each value of the low byte of the mask that xsave takes, the part of it that the program was told of.
 */
const uint8_t *cpu_state_masks(void);

/* With --cpu=host, the word `host` and the names of the features that the option lets the program see, to be
 * released. Otherwise NULL. */
char *cpu_host_features(void);

/* For --cpu=host: makes the block's cpuid and xgetbv tell of the real CPU. */
IRSB *cpu_show_host(IRSB *block);

#endif
