#include "tool/direct/fault_handler.h"

#include "tool/direct/body.h"
#include "tool/follow/faults.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vkiscnums.h"

typedef void Handler(Int signal, vki_siginfo_t *info, struct vki_ucontext *context);

enum {
    /* The core leaves these unblocked, so another process can send one at any moment. */
    FAULT_SIGNALS = 1 << VKI_SIGILL | 1 << VKI_SIGTRAP | 1 << VKI_SIGBUS | 1 << VKI_SIGFPE | 1 << VKI_SIGSEGV,
    LAST_FAULT_SIGNAL = VKI_SIGSEGV,
    /* More than the tool's stack holds between fault_handler_prepare and copied code, in any run. */
    STACK_MARGIN = 4096,
};

static struct {
    unsigned caught; /* the signals that have ctrace's handler */
    vki_sigaction_toK_t of_core[LAST_FAULT_SIGNAL + 1];
    bool *has_stack; /* by thread id */

    /* The fault that is on its way to the core. */
    const Copy *copy;
    const Spot *spot;
    vki_siginfo_t info;
    struct vki_ucontext context;
} handler;

static void call_core(vki_siginfo_t *info, struct vki_ucontext *context)
{
    ((Handler *)(void *)handler.of_core[info->si_signo].ksa_handler)(info->si_signo, info, context);
}

static void catch_fault(Int signal, vki_siginfo_t *info, struct vki_ucontext *context)
{
    (void)signal;
    unsigned long *code = &context->uc_mcontext.rip;
    bool is_fault = info->si_code > 0; /* and not sent by a process */
    if (is_fault && *code == (Address)direct_resume_store) {
        *code = (Address)direct_resume_read_only;
    } else if (is_fault && (handler.copy = copies_locate(*code, &handler.spot))) {
        handler.info = *info;
        handler.context = *context;
        *code = (Address)direct_fault;
    } else {
        call_core(info, context);
    }
}

static void set_action(Int signal, const vki_sigaction_toK_t *action, vki_sigaction_toK_t *old)
{
    core_syscall(__NR_rt_sigaction, signal, (UWord)action, (UWord)old, sizeof(vki_sigset_t));
}

static bool *has_stack(ThreadId tid)
{
    if (!handler.has_stack)
        handler.has_stack = host_allocate(VG_N_THREADS * sizeof *handler.has_stack);
    return &handler.has_stack[tid];
}

void fault_handler_forget_thread(ThreadId tid)
{
    *has_stack(tid) = false;
}

void fault_handler_prepare(ThreadId tid)
{
    /* The signal stack is the unused part of the thread's stack in Valgrind. The core only emulates the
     * program's, so the real one is free. */
    if (!*has_stack(tid)) {
        Address top = (Address)__builtin_frame_address(0) - STACK_MARGIN;
        vki_stack_t stack = {(void *)(top - VG_(clo_valgrind_stacksize)), 0, VG_(clo_valgrind_stacksize)};
        *has_stack(tid) = !sr_isError(core_syscall(__NR_sigaltstack, (UWord)&stack, 0, 0, 0));
        if (!*has_stack(tid))
            host_fail("the system refuses sigaltstack, which only the direct engine needs; try --engine=vex");
    }
    for (Int signal; handler.caught != FAULT_SIGNALS; handler.caught |= 1 << signal) {
        signal = __builtin_ctz(FAULT_SIGNALS & ~handler.caught);
        set_action(signal, NULL, &handler.of_core[signal]);
        vki_sigaction_toK_t action = handler.of_core[signal];
        action.ksa_handler = (void *)catch_fault;
        action.sa_flags |= VKI_SA_ONSTACK;
        set_action(signal, &action, NULL);
    }
}

void fault_handler_step_aside(UWord signal)
{
    if (signal > LAST_FAULT_SIGNAL || !(handler.caught & 1 << signal))
        return;
    set_action(signal, &handler.of_core[signal], NULL);
    handler.caught &= ~(1 << signal);
}

static uint32_t current_plane(void)
{
    return (machine.base - machine.origin) >> PLANE_SHIFT;
}

static void undo_registers(const Spot *spot)
{
    ULong *integers = &machine.guest->registers.guest_RAX;
    if (spot->r10_is_lent) {
        machine.r10 = machine.own_r10;
        machine.own_r10 = machine.count;
    }
    if (spot->r11_is_lent)
        machine.r11 = machine.own_r11;
    if (spot->borrowed != NO_REGISTER)
        integers[spot->borrowed] = machine.borrowed;
    if (spot->masks_state) {
        integers[RAX] = machine.rax;
        integers[RDX] = machine.rdx;
    }
}

static void undo_counts(Counter *segment, const Spot *spot)
{
    uint64_t steps = spot->repeats ? machine.guest->registers.guest_RCX : 0;
    machine.own_r10 -= spot->undone + steps;
    if (!segment)
        return;
    if (spot->counter_is_in_r11)
        *counter_slot(segment, current_plane()) = machine.own_r11;
    if (steps)
        *counter_slot(body_step_counter(segment, spot->distance), current_plane()) -= steps;
    *counter_slot(segment, current_plane()) += !spot->is_counted;
    faults_shorten(segment, segment->term_count - spot->undone, current_plane());
}

Address fault_handler_undo(void)
{
    Address address = handler.copy->address + handler.spot->distance;
    undo_registers(handler.spot);
    undo_counts(handler.copy->counter, handler.spot);
    if (handler.copy->counter) /* no block has begun here, so discovered code must claim the place */
        code_map_find(address, &(Extent){.function = handler.copy->counter->function});
    if (handler.info.si_signo == VKI_SIGFPE || handler.info.si_signo == VKI_SIGILL)
        handler.info._sifields._sigfault._addr = (void *)address;
    return address;
}

void fault_handler_finish(void)
{
    /* If the program gave these flags, the core will change its handler when it resets the program's. */
    for (Int signal = 1; signal <= LAST_FAULT_SIGNAL; signal++)
        if (handler.of_core[signal].sa_flags & (VKI_SA_NOCLDSTOP | VKI_SA_NOCLDWAIT))
            fault_handler_step_aside(signal);
    if (!handler.copy)
        return;
    handler.copy = NULL;
    faults_set_taken_back(true);
    call_core(&handler.info, &handler.context);
    faults_set_taken_back(false);
}
