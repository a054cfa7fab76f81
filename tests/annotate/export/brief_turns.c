/* Sets markers in turns of a few instructions, and leaves two coroutines behind. Compile without optimisation. */
#include <ctrace.h>
#include <signal.h>
#include <ucontext.h>

static ucontext_t home, coroutine;

static void t_spin(void)
{
    for (volatile int i = 0; i < 1000; i++) {
    }
}

static void t_body(void)
{
    t_spin();
    swapcontext(&coroutine, &home);
    CTRACE_MARK("resumed", "");
    swapcontext(&coroutine, &home);
    t_spin();
}

static void t_run(char *stack, size_t size, int turns)
{
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    coroutine.uc_link = &home;
    makecontext(&coroutine, t_body, 0);
    while (turns--) {
        swapcontext(&home, &coroutine);
        t_spin();
    }
}

static void t_handler(int signal)
{
    (void)signal;
    CTRACE_MARK("handled", "");
}

static void t_after(void)
{
    t_spin();
}

int main(void)
{
    static char stacks[2][1 << 16];
    t_run(stacks[0], sizeof stacks[0], 3);
    t_run(stacks[1], sizeof stacks[1], 1);
    t_after();
    signal(SIGUSR1, t_handler);
    raise(SIGUSR1);
    CTRACE_MARK("done", "");
    return 0;
}
