/* How many bytes a function's prologue has, by the line table. That is the code which makes the frame and
 * stores the arguments in it. Each function gives 0 if the table does not say. */
#ifndef PROFILE_SIGNATURE_PROLOGUE_H
#define PROFILE_SIGNATURE_PROLOGUE_H

#include <elfutils/libdw.h>
#include <stdint.h>

/* LLVM marks the row at which the prologue ends. */
uint64_t prologue_marked_length(Dwarf_Die *function, uint64_t entry);
/* gcc does not, but without optimisation it starts the function's second row there. */
uint64_t prologue_first_row_length(Dwarf_Die *function, uint64_t entry);

#endif
