// A handler throws, 10 times for each placement of the alternate stack.
// True tree: <signal SIGUSR1>;handler;release_handler, worker;attempt;provoke;release_provoke and
// worker;attempt;recovered.
#include "parts/signal_stacks.h"

template <void (*release)()> struct Guard {
    __attribute__((always_inline)) ~Guard() { release(); }
};

// raise is declared not to throw.
static int (*volatile send_signal)(int) = raise;

FRAME void release_handler() { burn(100); }
FRAME void release_provoke() { burn(200); }
FRAME void recovered() { burn(700); }

FRAME void handler(int)
{
    Guard<release_handler> guard;
    throw 7;
}

FRAME void provoke()
{
    Guard<release_provoke> guard;
    send_signal(SIGUSR1);
}

FRAME void attempt()
{
    try {
        provoke();
    } catch (int) {
        recovered();
    }
}

int main()
{
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_ONSTACK | SA_NODEFER;
    CHECK(sigaction(SIGUSR1, &action, nullptr) == 0);
    run_worker(attempt);
    CHECK(burned == 40000);
}
