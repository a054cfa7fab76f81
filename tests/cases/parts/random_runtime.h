/* What the programs of random_programs.py are made of. That file's Simulation mirrors every decision made here.
 *
 * A *strand* is a thread or a coroutine. Only one runs at a time, so globals need no locks. */
#undef _FORTIFY_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>
#include "../case.h"

enum { COROUTINES = 3, STACK_SIZE = 128 * 1024 };
typedef void Function(int fuel);

typedef struct Guard {
    sigjmp_buf place;
    struct Guard *outer;
    int on_alternate, handlers;
} Guard;

typedef struct Strand {
    enum { UNUSED, PARKED, RUNNING } state;
    Function *function;
    int fuel, on_alternate, handlers, thread;
    Guard *guard;
    struct Strand *resumer; /* NULL for a thread */
    ucontext_t context;
    void **sp;
} Strand;

static Strand *volatile strand, coroutines[COROUTINES];
static _Alignas(16) char stacks[COROUTINES + 1][STACK_SIZE];
static Function *volatile pending;
static volatile int pending_fuel, alternate_busy, switch_style, threads_made;
static volatile long ticks;

/* One instruction, so its cost equals its calls. */
FRAME void tick(void) { __asm__ volatile(""); }

#define TICK() (tick(), ticks++)
#define CALL(function) function(fuel - 1)
#define CALL_INDIRECT(function) (pending = function, pending(fuel - 1))
#define GROW(size) *(volatile char *)__builtin_alloca((size) + fuel) = 0
#define GUARD(function)                                                      \
    do {                                                                     \
        Guard guard = { .outer = strand->guard };                            \
        guard.on_alternate = strand->on_alternate;                           \
        guard.handlers = strand->handlers;                                   \
        strand->guard = &guard;                                              \
        if (sigsetjmp(guard.place, 0) == 0)                                  \
            function(fuel - 1);                                              \
        strand->guard = guard.outer;                                         \
    } while (0)

FRAME void escape(int levels)
{
    Guard *guard = strand->guard;
    if (!guard)
        return;
    while (levels-- && guard->outer)
        guard = guard->outer;
    if (strand->on_alternate && !guard->on_alternate)
        strand->on_alternate = alternate_busy = 0;
    strand->handlers = guard->handlers;
    siglongjmp(guard->place, 1);
}

FRAME void on_signal(int signo)
{
    strand->handlers++;
    pending(pending_fuel);
    strand->handlers--;
    if (signo == SIGUSR2)
        strand->on_alternate = alternate_busy = 0;
}

FRAME void interrupt(Function *function, int fuel, int wants_alternate)
{
    pending = function;
    pending_fuel = fuel - 1;
    if (wants_alternate && !alternate_busy) {
        strand->on_alternate = alternate_busy = 1;
        raise(SIGUSR2);
    } else {
        raise(SIGUSR1);
    }
}

#ifdef __x86_64__
#define SWAP "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; mov %rsp, (%rdi)\n" \
             "mov %rsi, %rsp; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"
void switch_by_ret(void ***save, void **load), switch_by_jmp(void ***save, void **load);
ASSEMBLY(switch_by_ret, SWAP "ret");
ASSEMBLY(switch_by_jmp, SWAP "pop %rax; jmp *%rax");
#endif

FRAME void switch_to(Strand *next)
{
    Strand *from = strand;
    strand = next;
#ifdef __x86_64__
    if (switch_style)
        return (switch_style == 1 ? switch_by_ret : switch_by_jmp)(&from->sp, next->sp);
#endif
    swapcontext(&from->context, &next->context);
}

FRAME void coroutine_body(void)
{
    strand->function(strand->fuel);
    strand->state = UNUSED;
    switch_to(strand->resumer);
}

FRAME void resume(Function *function, int fuel, int slot)
{
    Strand *volatile next = &coroutines[slot];
    if (next->state == RUNNING)
        return;
    /* Valgrind cannot return from a handler in another thread: it restores the first one's thread pointer. */
    if (next->state == PARKED && next->handlers && next->thread != strand->thread)
        return;
    if (next->state == UNUSED) {
        *next = (Strand){ .function = function, .fuel = fuel - 1 };
        CHECK(getcontext(&next->context) == 0);
        next->context.uc_stack = (stack_t){ .ss_sp = stacks[slot], .ss_size = STACK_SIZE };
        makecontext(&next->context, coroutine_body, 0);
        if (switch_style) {
            next->sp = (void **)stacks[slot + 1] - 32;
            next->sp[6] = (void *)coroutine_body;
        }
    }
    next->state = RUNNING;
    next->resumer = strand;
    next->thread = strand->thread;
    switch_to(next);
}

FRAME void yield(void)
{
    if (!strand->resumer || strand->on_alternate)
        return;
    strand->state = PARKED;
    switch_to(strand->resumer);
}

FRAME void abandon(int slot)
{
    if (coroutines[slot].state == PARKED)
        coroutines[slot].state = UNUSED;
}

FRAME void *thread_body(void *self)
{
    CHECK(sigaltstack(&(stack_t){ .ss_sp = stacks[COROUTINES], .ss_size = STACK_SIZE }, NULL) == 0);
    strand = self;
    strand->function(strand->fuel);
    return NULL;
}

FRAME void spawn(Function *function, int fuel)
{
    Strand *parent = strand, child = { .function = function, .fuel = fuel - 1, .thread = ++threads_made };
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, thread_body, &child) == 0 && pthread_join(thread, NULL) == 0);
    strand = parent;
}

FRAME void run_program(Function *function, int fuel, int style, long expected_ticks)
{
    struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_NODEFER };
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    action.sa_flags |= SA_ONSTACK;
    CHECK(sigaction(SIGUSR2, &action, NULL) == 0);
    for (int slot = 0; slot < COROUTINES; slot++)
        abandon(slot);
    switch_style = style;
    ticks = 0;
    thread_body(&(Strand){ .function = function, .fuel = fuel });
    CHECK(ticks == expected_ticks);
}
