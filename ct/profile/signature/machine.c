#include "profile/signature/machine.h"

#include <elf.h>
#include <glib.h>

const struct machine *machine_find(uint16_t elf_machine)
{
    static const struct machine machines[] = {
        {EM_X86_64, 8, 8, 7, 6, 6, {5, 4, 1, 2, 8, 9}, 17},
        {EM_386, 4, 4, 4, 5, 3, {0, 2, 1}, 21},
        {EM_AARCH64, 8, 0, 31, 29, 9, {0, 1, 2, 3, 4, 5, 6, 7, 8}, 64},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
        if (machines[i].elf_machine == elf_machine)
            return &machines[i];
    return NULL;
}

bool machine_carries_arguments(const struct machine *machine, uint64_t register_number)
{
    for (size_t i = 0; i < machine->integer_count; i++)
        if (machine->integers[i] == register_number)
            return true;
    return register_number - machine->first_vector < MACHINE_VECTORS;
}
