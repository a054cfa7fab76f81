#include "tool/valgrind/patch.h"

#include "pub_tool_libcproc.h"
#include "pub_tool_vkiscnums.h"

/* Returns the jump's size. All of the tool's code is within its reach. */
static size_t write_jump(UChar *bytes, Addr from, Addr to)
{
#ifdef VGA_arm64
    enum { BRANCH = 0x14000000, DISTANCE_MASK = 0x03ffffff };
    uint32_t instruction = BRANCH | ((to - from) >> 2 & DISTANCE_MASK);
    VG_(memcpy)(bytes, &instruction, sizeof instruction);
    return sizeof instruction;
#else
    enum { JUMP = 0xe9, SIZE = 5 };
    uint32_t distance = to - (from + SIZE);
    bytes[0] = JUMP;
    VG_(memcpy)(bytes + 1, &distance, sizeof distance);
    return SIZE;
#endif
}

static bool protect(Addr start, size_t size, UWord protection)
{
    Addr first = VG_PGROUNDDN(start);
    return !sr_isError(core_syscall(__NR_mprotect, first, VG_PGROUNDUP(start + size) - first, protection, 0));
}

bool patch_set(Patch *patch, bool wanted)
{
    bool was_applied = patch->is_applied;
    UChar jump[sizeof patch->saved];
    Addr start = (Addr)patch->function;
    size_t size = write_jump(jump, start, (Addr)patch->replacement);
    if (wanted == was_applied || !protect(start, size, VKI_PROT_READ | VKI_PROT_WRITE | VKI_PROT_EXEC))
        return was_applied;
    if (wanted)
        VG_(memcpy)(patch->saved, patch->function, size);
    VG_(memcpy)(patch->function, wanted ? jump : patch->saved, size);
    protect(start, size, VKI_PROT_READ | VKI_PROT_EXEC);
    VG_(invalidate_icache)(patch->function, size);
    patch->is_applied = wanted;
    return was_applied;
}
