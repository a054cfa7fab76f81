/* Where the platform's calling convention for C and C++ puts arguments and results: the System V conventions
 * of amd64 and x86, and AAPCS64.
 *
 * Each argument's place depends on all those before it. So after a type whose passing is in doubt, such as a
 * class that DWARF only declares, all further places are unknown. */
#ifndef PROFILE_SIGNATURE_CONVENTION_H
#define PROFILE_SIGNATURE_CONVENTION_H

#include "profile/signature/place.h"

struct convention {
    const struct machine *machine;
    unsigned integers, vectors; /* the registers used so far */
    uint64_t stack;             /* and the bytes of the stack */
    bool is_lost;
};

/* Starts on a function with this type of result, or NULL for none. Gives the place of the result after the
 * return. */
struct place convention_start(struct convention *convention, const struct machine *machine,
                              Dwarf_Die *result);

/* Gives the place of the next argument at the function's entry. */
struct place convention_next(struct convention *convention, Dwarf_Die *type);

#endif
