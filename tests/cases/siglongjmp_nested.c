/* Three handlers nest. The innermost jumps into the outermost, which then returns or jumps out in turn, 10 times
 * for each placement of the alternate stack.
 * True tree: <signal SIGUSR1>;first;caught, roots for second and third, and worker;attempt;provoke;resumed or
 * worker;attempt;recovered. */
#include <setjmp.h>
#include "parts/signal_stacks.h"

static sigjmp_buf into_first, into_attempt;
static int rounds;

FRAME void caught(void) { burn(100); }
FRAME void resumed(void) { burn(200); }
FRAME void recovered(void) { burn(400); }
FRAME void third(int signo) { siglongjmp(into_first, signo); }
FRAME void second(int signo) { raise(SIGHUP); }

FRAME void first(int signo)
{
    if (sigsetjmp(into_first, 1) == 0)
        raise(SIGUSR2);
    caught();
    if (rounds++ % 2)
        siglongjmp(into_attempt, signo);
}

FRAME void provoke(void)
{
    raise(SIGUSR1);
    resumed();
}

FRAME void attempt(void)
{
    if (sigsetjmp(into_attempt, 1) == 0)
        provoke();
    else
        recovered();
}

int main(void)
{
    CHECK(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = first, .sa_flags = SA_ONSTACK }, NULL) == 0);
    CHECK(sigaction(SIGUSR2, &(struct sigaction){ .sa_handler = second, .sa_flags = SA_ONSTACK }, NULL) == 0);
    CHECK(sigaction(SIGHUP, &(struct sigaction){ .sa_handler = third, .sa_flags = SA_ONSTACK }, NULL) == 0);
    run_worker(attempt);
    CHECK(burned == 16000);
    return 0;
}
