/* What a program can notice of the way that its instructions are run. The argument names a function here. */
#define _GNU_SOURCE
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096 };
typedef long Code();

#define FUNCTION(name, body)                                                                                 \
    __asm__(".text; .type " #name ", @function; " #name ": " body "; .size " #name ", . - " #name)

static char *pages;

static void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){stack, 0, sizeof stack}, NULL);
    sigaction(signal,
              &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK | flags},
              NULL);
}

static void unprotect(int signal, siginfo_t *info, void *context)
{
    printf("fault at %td, ", (char *)info->si_addr - pages);
    mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
}

static void guard_second_page(int flags)
{
    mprotect(pages + PAGE, PAGE, PROT_NONE);
    handle(SIGSEGV, unprotect, flags);
}

Code fill;
FUNCTION(fill, "mov %rsi, %rcx; mov $1, %al; rep stosb; ret");

static void fault_in_a_repeat(void)
{
    guard_second_page(0);
    fill(pages + PAGE - 16, 40);
    printf("%zu", strlen(pages + PAGE - 16));
}

static void handler_that_resets_itself(void)
{
    for (int i = 0; i < 3; i++) {
        guard_second_page(SA_RESETHAND | (i ? SA_NOCLDSTOP : 0));
        *(volatile char *)(pages + PAGE + i) = 1;
    }
}

static void instruction_across_a_guard(void)
{
    memcpy(pages + PAGE - 4, "\x31\xc0\x90\x90\xb0\x07\xc3",
           7); /* xor %eax, %eax; nop; nop; mov $7, %al; ret */
    guard_second_page(0);
    printf("%ld", ((Code *)(pages + PAGE - 4))());
}

/* Calls its second argument with the stack pointer at its first. */
Code on_stack;
FUNCTION(on_stack, "push %rbx; mov %rsp, %rbx; mov %rdi, %rsp; call *%rsi; mov %rbx, %rsp; pop %rbx; ret");
/* Makes the page of its return address read-only. */
Code freeze_stack;
FUNCTION(freeze_stack,
         "mov %rsp, %rdi; and $-4096, %rdi; mov $4096, %esi; mov $1, %edx; mov $10, %eax; syscall; ret");

static void return_on_a_read_only_stack(void)
{
    for (int i = 0; i < 3; i++) {
        printf("%ld ", on_stack(pages + PAGE, freeze_stack));
        mprotect(pages, PAGE, PROT_READ | PROT_WRITE);
    }
}

static int received[NSIG];
volatile int may_stop;
Code spin;
FUNCTION(spin, "1: cmpl $0, may_stop(%rip); je 1b; ret");

static void count(int signal, siginfo_t *info, void *context)
{
    if (++received[signal] == 5)
        may_stop = signal;
}

/* Valgrind never blocks these signals. The thread has no room on its stack for a handler of Valgrind's. */
static void sent_signals(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    mprotect(pages, PAGE, PROT_NONE);
    timer_t timer;
    timer_create(CLOCK_MONOTONIC, NULL, &timer); /* Valgrind takes a signal from timer 0 for a damaged one */
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        handle(signals[i], count, SA_RESTART);
        may_stop = 0;
        timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = signals[i]}, &timer);
        timer_settime(timer, 0, &(struct itimerspec){{0, 2000000}, {0, 2000000}}, NULL);
        on_stack(pages + PAGE + 64, spin);
        timer_delete(timer);
        printf("%s ", sigabbrev_np(may_stop));
    }
}

static sigjmp_buf recovery;

static void report(int signal, siginfo_t *info, void *context)
{
    printf("%s %d, ", sigabbrev_np(signal), info->si_code);
    siglongjmp(recovery, 1);
}

static void floating_point_traps(void)
{
    static volatile double zero;
    static volatile long double long_zero;
    handle(SIGFPE, report, 0);
    for (int i = 0; i < 2; i++) {
        feenableexcept(FE_DIVBYZERO);
        if (!sigsetjmp(recovery, 1))
            i ? (long_zero = 1 / long_zero) : (zero = 1 / zero);
    }
}

static void mask_and_repair(int signal, siginfo_t *info, void *context)
{
    struct _libc_fpstate *state = ((ucontext_t *)context)->uc_mcontext.fpregs;
    printf("%#x %u ", state->mxcsr, state->_xmm[3].element[0]);
    state->mxcsr |= 0x1f80;
    state->_xmm[3].element[0]++;
}

static void handler_that_masks_a_trap(void)
{
    handle(SIGFPE, mask_and_repair, SA_RESETHAND);
    feenableexcept(FE_DIVBYZERO);
    float quotient = 1;
    int kept = 7;
    __asm__ volatile("movd %1, %%xmm3; divss %2, %0; movd %%xmm3, %1"
                     : "+x"(quotient), "+r"(kept)
                     : "x"(0.0f)
                     : "xmm3");
    printf("%g %d", quotient, kept);
}

static void *show_rounding(void *unused)
{
    printf("%d %#x ", fegetround() == FE_UPWARD, __builtin_ia32_stmxcsr() & ~0x3fU);
    fflush(stdout);
    return unused;
}

static void inherited_controls(void)
{
    __builtin_ia32_ldmxcsr(0x9fc0); /* flushes to zero */
    fesetround(FE_UPWARD);
    pthread_t thread;
    pthread_create(&thread, NULL, show_rounding, NULL);
    pthread_join(thread, NULL);
    if (fork() == 0)
        _exit((intptr_t)show_rounding(NULL));
    wait(NULL);
}

static void state_in_a_small_buffer(void)
{
    unsigned size, unused;
    __asm__("cpuid" : "=a"(unused), "=b"(size), "=c"(unused), "=d"(unused) : "a"(0xd), "c"(0));
    char *buffer = pages + PAGE - (size + 63) / 64 * 64;
    guard_second_page(0);
    long value = 77;
    __asm__ volatile(
        "vmovq %0, %%xmm5; vinsertf128 $1, %%xmm5, %%ymm5, %%ymm5; xsave (%1); vzeroall; xrstor (%1);"
        "vextractf128 $1, %%ymm5, %%xmm5; vmovq %%xmm5, %0"
        : "+&r"(value)
        : "r"(buffer), "a"(-1), "d"(-1)
        : "memory", "xmm5");
    printf("%ld", value);
}

/* Each call and each push may be the one that finds the stack too short. The carry is live throughout. */
Code deep;
FUNCTION(
    deep,
    "mov %rdi, %rcx; xor %r10d, %r10d; stc; call 1f; mov %r10, %rax; ret;"
    "1: push %r10; lea -1000(%rsp), %rsp; loop 2f; jmp 3f; 2: call 1b; 3: lea 1000(%rsp), %rsp; pop %r11;"
    "adc $0, %r10; stc; ret");

static void growing_stack(void)
{
    printf("%ld", deep(5000));
}

#define SCENE(name)                                                                                          \
    {                                                                                                        \
#name, name                                                                                          \
    }
static const struct {
    const char *name;
    void (*run)(void);
} scenes[] = {SCENE(fault_in_a_repeat),
              SCENE(handler_that_resets_itself),
              SCENE(instruction_across_a_guard),
              SCENE(return_on_a_read_only_stack),
              SCENE(sent_signals),
              SCENE(floating_point_traps),
              SCENE(handler_that_masks_a_trap),
              SCENE(inherited_controls),
              SCENE(state_in_a_small_buffer),
              SCENE(growing_stack)};

int main(int count, char **arguments)
{
    pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(scenes[i].name, arguments[1]) == 0)
            scenes[i].run();
    return 0;
}
