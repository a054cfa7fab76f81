/* The core keeps the exit status and the fatal signal in the state of the last thread, and ends the process
 * with them once the tool has finished. No installed header describes that state, so its layout is repeated
 * here and checked against values that are known. Wrapping a function of the core instead would not work
 * where Valgrind was built with link-time optimisation. */
#include "tool/valgrind/ending.h"

#include "libvex.h"
#include "pub_tool_guest.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_threadstate.h"

typedef struct {
    VexGuestArchState registers __attribute__((aligned(LibVEX_GUEST_STATE_ALIGN)));
} GuestState;

/* The start of the core's ThreadState, as it is from 3.19 to 3.27. */
typedef struct {
    ThreadId tid;
    int status, exit_reason;
    GuestState guest_and_shadows[3];
    UChar spill_area[LibVEX_N_SPILL_BYTES];
    vki_sigset_t masks[2];
    void *signal_queue;
    SizeT stack_size;
    Addr stack_top;
    vki_stack_t alternate_stack;
    struct {
        Int kernel_id, process_id;
        ThreadId parent;
        Addr core_stack[2];
        UWord stack_id;
        Word exit_code;
        Int fatal_signal;
    } system;
} CoreThread;

bool ending_read(Ending *ending)
{
    const CoreThread *thread = VG_(get_ThreadState)(VG_(get_running_tid)());
    *ending = (Ending){thread->system.fatal_signal, (int)(thread->system.exit_code & 0xff)};
    return thread->system.kernel_id == VG_(gettid)() && thread->system.process_id == VG_(getpid)() &&
           ending->signal >= 0 && ending->signal <= _VKI_NSIG;
}
