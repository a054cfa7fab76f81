/* Runs the programs of random_assembly.py, and writes the first snapshots of each, and its last.
 *
 * With an argument, a timer's handler and a second thread keep disturbing them. Standard error then says how
 * often each did. */
#define _GNU_SOURCE
#include "assembly.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

enum { KEPT = 300, WORDS = SNAPSHOT_SIZE / 8, COMPARED_FLAGS = 0xcd5 };

extern void (*programs[])(void);
extern char guarded[];
void run_program(void (*program)(void));
void scramble(const void *values);

static _Alignas(64) uint64_t snapshots[KEPT][WORDS];
uint64_t *next_snapshot, *last_snapshot = snapshots[KEPT - 1], hash, divisor;
_Alignas(64) uint8_t scratch[2048];
_Thread_local uint64_t per_thread;
int process;

static uint8_t junk[1024];
static volatile int ticks, turns;

/* Leaves values in the registers that the interrupted code must never see. */
static void disturb(void)
{
    scramble(junk);
    __builtin_ia32_ldmxcsr(0xffc0);
}

static void keep(uint64_t *snapshot)
{
    /* The kernel gives a handler clean control words, and clears the direction flag. */
    __asm__ volatile("fnstcw %0; stmxcsr %1" : "=m"(snapshot[AT_X87 / 8]), "=m"(snapshot[AT_X87 / 8 + 3]));
    snapshot[AT_FLAGS / 8] |= (__builtin_ia32_readeflags_u64() & 0x400) << 32;
    for (int i = 0; i < WORDS; i++)
        __asm__("crc32q %1, %0" : "+r"(hash) : "r"(snapshot[i]));
    snapshot[AT_HASH / 8] = hash;
    for (int i = 0; i < WORDS; i++)
        ((volatile uint64_t *)next_snapshot)[i] = snapshot[i];
    next_snapshot += next_snapshot < last_snapshot ? WORDS : 0;
}

static void repair(int signal, siginfo_t *info, void *context)
{
    static const int order[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RBP, REG_RSI, REG_RDI, REG_R8, REG_R9,
                                REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RSP, REG_RIP};
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uint64_t snapshot[WORDS] = {0};
    /* How far a string instruction has got at a fault, and its flags then, are up to the CPU. */
    int is_exact = signal != SIGUSR1 && !(signal == SIGSEGV && info->si_addr != (void *)registers[REG_RIP] &&
                                          *(uint8_t *)registers[REG_RIP] == 0xf3);
    for (size_t i = 0; is_exact && i < sizeof order / sizeof *order; i++)
        snapshot[i] = registers[order[i]];
    snapshot[AT_FLAGS / 8] = is_exact ? registers[REG_EFL] & COMPARED_FLAGS : 0;
    snapshot[AT_FAULT / 8] = signal + (is_exact && signal != SIGTRAP ? (uintptr_t)info->si_addr << 8 : 0);
    keep(snapshot);

    if (signal == SIGSEGV)
        mprotect(guarded, 2 * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
    else if (signal == SIGFPE)
        divisor = 77;
    else if (signal == SIGILL)
        registers[REG_RIP] += 2;
    disturb();
}

static void tick(int signal)
{
    (void)signal;
    ticks++;
    disturb();
}

static void *take_turns(void *unused)
{
    for (;; turns++) {
        disturb();
        usleep(200);
    }
    return unused;
}

static void start_disturbing(void)
{
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    pthread_t thread;
    pthread_create(&thread, NULL, take_turns, NULL);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_ONSTACK | SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
}

int main(int count, char **arguments)
{
    (void)arguments;
    /* Handlers have a stack of their own, so that all memory under the programs' stack pointer is theirs. */
    static char signal_stack[1 << 17];
    sigaltstack(&(stack_t){signal_stack, 0, sizeof signal_stack}, NULL);
    static const int repaired[] = {SIGSEGV, SIGFPE, SIGILL, SIGTRAP, SIGUSR1};
    for (size_t i = FAULTS ? 0 : 2; i < sizeof repaired / sizeof *repaired; i++)
        sigaction(repaired[i],
                  &(struct sigaction){.sa_sigaction = repair, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
    process = getpid();
    memset(junk, 0x5a, sizeof junk);
    if (count > 1)
        start_disturbing();

    uint64_t state = 1;
    for (int i = 0; programs[i]; i++) {
        for (size_t j = 0; j < sizeof scratch; j++)
            scratch[j] = (state = state * 6364136223846793005U + 1) >> 56;
        next_snapshot = snapshots[0];
        run_program(programs[i]);
        size_t kept = (next_snapshot - snapshots[0]) / WORDS + (next_snapshot == last_snapshot);
        fwrite(snapshots, SNAPSHOT_SIZE, kept, stdout);
    }
    if (count > 1)
        fprintf(stderr, "%d ticks, %d turns\n", ticks, turns);
    return 0;
}
