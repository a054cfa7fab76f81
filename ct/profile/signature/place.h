/* A *place* says where the bytes of one value are: in memory, or in up to two registers or constants. A place
 * that is all zeros is unknown. */
#ifndef PROFILE_SIGNATURE_PLACE_H
#define PROFILE_SIGNATURE_PLACE_H

#include <elfutils/libdw.h>

#include "common/signature.h"
#include "profile/signature/machine.h"

struct place {
    bool in_memory; /* at `offset` from the address that pieces[0] gives */
    int32_t offset; /* otherwise, where in the value pieces[1] starts; 0 if pieces[0] is all of it */
    struct value_source pieces[2];
};

static inline struct value_source source_register(uint64_t number)
{
    return (struct value_source){.base = SOURCE_REGISTER, .number = number};
}

static inline struct place place_at(struct value_source address, int32_t offset)
{
    return (struct place){.in_memory = true, .offset = offset, .pieces = {address}};
}

/* The way to `size` bytes at an offset in the value. Its base is SOURCE_NONE if there is none. */
struct value_source place_read(const struct place *place, int32_t offset, uint32_t size);

/* Where DWARF says that a parameter is at the function's first instruction. The locations of unoptimised
 * code hold only once the prologue has stored the arguments in the frame. They give a SOURCE_FRAME or a
 * SOURCE_SLOT. */
struct place place_at_entry(const struct machine *machine, Dwarf_Die *function, Dwarf_Die *parameter,
                            Dwarf_Addr entry, Dwarf_Addr prologue_end);

#endif
