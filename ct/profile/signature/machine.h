/* What signatures need to know of an architecture. Registers go by DWARF's numbers. */
#ifndef PROFILE_SIGNATURE_MACHINE_H
#define PROFILE_SIGNATURE_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

struct machine {
    uint16_t elf_machine;
    uint8_t word;        /* the size of a pointer */
    uint8_t return_slot; /* how far a call moves the stack pointer */
    uint8_t stack_pointer, frame_pointer;
    uint8_t integer_count, integers[9]; /* those that can carry arguments, in the order of their use */
    uint8_t first_vector;               /* the first of eight that can carry floating-point arguments */
};

enum { MACHINE_VECTORS = 8 };

/* NULL if ctrace does not run on it. */
const struct machine *machine_find(uint16_t elf_machine);

bool machine_carries_arguments(const struct machine *machine, uint64_t register_number);

#endif
