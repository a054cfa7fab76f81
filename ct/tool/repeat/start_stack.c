#include "tool/repeat/start_stack.h"

#include "tool/repeat/random.h"
#include "tool/run/state.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"

enum { AT_IGNORE = 1, AT_PLATFORM = 15, AT_RANDOM = 25, AT_EXECFN = 31, AT_SYSINFO_EHDR = 33 };
enum { RANDOM_BYTES = 16 };

/* The new vectors and strings each have a room of a fixed size, and the old stack keeps a third, since the
 * core still points into it. Larger contents double the rooms until they fit. */
enum { VECTOR_ROOM = 32 * 1024, STRING_ROOM = 224 * 1024, OLD_ROOM = VECTOR_ROOM + STRING_ROOM };

void start_stack_rebuild(ThreadId tid)
{
    /* The old stack has argc, the arguments, the environment, the auxiliary vector, and then the strings. */
    UWord *old = (UWord *)VG_(get_SP)(tid), *auxiliary = (UWord *)VG_(client_envp);
    while (*auxiliary++)
        ;
    UWord *end = auxiliary;
    for (; *end; end += 2) {
        if (end[0] == AT_RANDOM)
            random_fill((void *)end[1], RANDOM_BYTES);
        if (end[0] == AT_SYSINFO_EHDR) /* the kernel's vDSO would tell the real time */
            end[0] = AT_IGNORE;
    }
    end += 2;
    Addr top = VG_(thread_get_stack_max)(tid) + 1, old_strings = old[1];
    SizeT vector_size = (Addr)end - (Addr)old, string_size = top - old_strings, scale = 1;
    while (vector_size > scale * VECTOR_ROOM || string_size + 64 > scale * STRING_ROOM)
        scale *= 2;
    Addr strings = top - scale * (OLD_ROOM + STRING_ROOM), sp = strings - scale * VECTOR_ROOM;
    if (top - sp > VG_(thread_get_stack_size)(tid) / 2 || !VG_(extend_stack)(tid, sp - VKI_PAGE_SIZE)) {
        core_warn("the stack is too small to give the program the same addresses with any environment; a "
                  "larger --main-stacksize does");
        return;
    }

    UWord *new = VG_(memcpy)((void *)sp, old, vector_size), shift = strings - old_strings;
    VG_(memcpy)((void *)strings, (const void *)old_strings, string_size);
    for (Word i = 1; i < auxiliary - old; i++)
        new[i] += new[i] ? shift : 0;
    for (Word i = auxiliary - old; new[i]; i += 2)
        if (new[i] == AT_PLATFORM || new[i] == AT_RANDOM || new[i] == AT_EXECFN)
            new[i + 1] += shift;
    VG_(set_shadow_regs_area)(tid, 0, offsetof(Guest, registers.ARCH_SP), sizeof sp, (const UChar *)&sp);
}
