/* Calls through a null pointer, and overflows a thread's stack, five times each; the handler jumps out.
 * True tree: <signal SIGSEGV>;handler;burn and worker;attempt;recovered. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include "case.h"

static sigjmp_buf escape;
static void (*volatile nowhere)(void);
static char alternate[64 * 1024];

FRAME void recovered(void) { burn(100); }
FRAME void call_null(void) { nowhere(); burn(1); }

FRAME void overflow(void)
{
    volatile char room[512];
    room[0] = 1;
    if (room[0])
        overflow();
    room[1] = 1;
}

FRAME void handler(int signo)
{
    burn(100);
    siglongjmp(escape, signo);
}

FRAME void attempt(void (*body)(void))
{
    if (sigsetjmp(escape, 1) == 0)
        body();
    else
        recovered();
}

FRAME void *worker(void *unused)
{
    CHECK(sigaltstack(&(stack_t){ .ss_sp = alternate, .ss_size = sizeof alternate }, NULL) == 0);
    for (int i = 0; i < 10; i++)
        attempt(i % 2 ? call_null : overflow);
    return unused;
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK }, NULL) == 0);
    CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, 256 * 1024) == 0);
    CHECK(pthread_create(&thread, &attributes, worker, NULL) == 0 && pthread_join(thread, NULL) == 0);
    CHECK(burned == 2000);
    return 0;
}
