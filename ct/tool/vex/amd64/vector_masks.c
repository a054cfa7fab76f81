/* VEX does `pmovmskb`, which libc's string functions lean on, with a helper that tests each byte in turn. The
 * linker puts this one in its place. */
#include "tool/valgrind/core.h"

UInt __wrap_h_generic_calc_GetMSBs8x16(ULong high, ULong low)
{
    typedef char Bytes __attribute__((vector_size(16)));
    typedef ULong Words __attribute__((vector_size(16)));
    return __builtin_ia32_pmovmskb128((Bytes)(Words){low, high});
}
