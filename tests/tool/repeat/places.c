/* Loops with each kind of transfer, which a timer interrupts. Prints a line for each loop, with the
 * addresses at which the signals came. In a repeatable run, both engines must print the same. */
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <ucontext.h>

enum { SIGNALS = 60 };

static greg_t places[SIGNALS];
static volatile int taken;

static void note_place(int signal, siginfo_t *info, void *context)
{
    if (taken < SIGNALS)
        places[taken++] = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    for (volatile int delay = taken * taken % 13; delay; delay--) /* or each signal might come at one place */
        ;
}

#define FUNCTION(name, body)                                                                                 \
    void name(void);                                                                                         \
    __asm__(".text; .type " #name ", @function; " #name ": " body "; .size " #name ", . - " #name)

FUNCTION(earlier, "nop; ret");
FUNCTION(tail_call_back, "nop; nop; jmp earlier");
FUNCTION(tail_call_forward, "nop; nop; jmp later");
FUNCTION(branch_back, "nop; xor %eax, %eax; jz earlier; ret");
FUNCTION(branch_forward, "nop; xor %eax, %eax; jz later; ret");
FUNCTION(indirect_tail_call, "nop; mov target(%rip), %rax; jmp *%rax");
FUNCTION(indirect_jump, "lea 1f(%rip), %rax; nop; jmp *%rax; ud2; 1: nop; ret");
FUNCTION(return_that_drops, "push %rax; call dropping; ret");
FUNCTION(dropping, "nop; nop; ret $8");
FUNCTION(return_that_jumps, "lea 1f(%rip), %rax; push %rax; ret; 1: nop; ret");
FUNCTION(running_on, "nop; nop");
FUNCTION(later, "nop; ret");
void (*target)(void) = later;

static void library_call(void)
{
    static unsigned seed;
    rand_r(&seed);
}

static void long_jump(void)
{
    jmp_buf place;
    if (!_setjmp(place))
        _longjmp(place, 1);
}

#define LOOP(function)                                                                                       \
    for (taken = 0; taken < SIGNALS;)                                                                        \
        function();                                                                                          \
    print_places(#function)

static void print_places(const char *name)
{
    printf("%s", name);
    for (int i = 0; i < SIGNALS; i++)
        printf(" %llx", places[i]);
    puts("");
}

int main(void)
{
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = note_place, .sa_flags = SA_SIGINFO}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 23}, {0, 23}}, NULL);
    LOOP(library_call);
    LOOP(tail_call_back);
    LOOP(tail_call_forward);
    LOOP(branch_back);
    LOOP(branch_forward);
    LOOP(indirect_tail_call);
    LOOP(indirect_jump);
    LOOP(return_that_drops);
    LOOP(return_that_jumps);
    LOOP(running_on);
    LOOP(long_jump);
}
