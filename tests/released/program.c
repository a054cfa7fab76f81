/* The program of the profiles in this folder, for amd64. It uses the ctrace.h beside it. */
#include "ctrace.h"

#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <valgrind/callgrind.h>

/* Each call runs two instructions, and both read memory. */
__attribute__((naked, noipa)) static void leaf(void)
{
    __asm__("mov (%rsp), %rax; ret");
}

static inline __attribute__((always_inline)) void repeat(int times)
{
    while (times--)
        leaf();
}

static void *worker(void *unused)
{
    CTRACE_LABEL_SCOPE("job");
    repeat(5);
    CTRACE_MARK("done", 0);
    return unused;
}

static void handler(int signal)
{
    (void)signal;
    CtraceFrame frames[2];
    CtraceSymbol symbol;
    assert(CTRACE_GET_CALL_TRACE(frames, 2, CTRACE_TRACE_CURRENT) == 2);
    assert(frames[0].kind == CTRACE_FRAME_RUNNING && frames[1].kind == CTRACE_FRAME_ROOT);
    assert(CTRACE_DESCRIBE_FRAME(&frames[0], &symbol, 1) == 1 && strcmp(symbol.function, "handler") == 0);
    repeat(7);
}

int main(void)
{
    unsigned char *code =
        mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *code = 0xc3; /* ret */
    signal(SIGUSR1, handler);
    assert(CTRACE_LABEL_POP() == CTRACE_ERROR_OFF);

    CALLGRIND_START_INSTRUMENTATION;
    repeat(3);
    CTRACE_MARK("ready", "a b");
    CALLGRIND_DUMP_STATS_AT("set up");

    pthread_t thread;
    pthread_create(&thread, 0, worker, 0);
    pthread_join(thread, 0);
    raise(SIGUSR1);
    CTRACE_NAME_CODE(code, 1, "compiled");
    ((void (*)(void))code)();
    CTRACE_THREAD_SLEEP();
    repeat(2);
    CTRACE_THREAD_WAKE();
    assert(CTRACE_GET_COST() > 0);
    CALLGRIND_TOGGLE_COLLECT;
}
