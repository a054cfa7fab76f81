/* Runs a function in a thread whose alternate signal stack is absent, then below its own stack, then above it,
 * then inside one of its frames. */
#include <pthread.h>
#include <signal.h>
#include "../case.h"

enum { STACK_SIZE = 256 * 1024, PLACEMENTS = 4 };
static char stacks[3][STACK_SIZE] __attribute__((aligned(4096)));

FRAME void *worker(void *body)
{
    char local[STACK_SIZE / 4];
    stack_t placements[PLACEMENTS] = {
        { .ss_flags = SS_DISABLE },
        { .ss_sp = stacks[0], .ss_size = STACK_SIZE },
        { .ss_sp = stacks[2], .ss_size = STACK_SIZE },
        { .ss_sp = local, .ss_size = sizeof local },
    };
    for (int i = 0; i < PLACEMENTS; i++) {
        CHECK(sigaltstack(&placements[i], NULL) == 0);
        for (int round = 0; round < 10; round++)
            ((void (*)(void))body)();
    }
    return NULL;
}

FRAME void run_worker(void (*body)(void))
{
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstack(&attributes, stacks[1], STACK_SIZE) == 0);
    CHECK(pthread_create(&thread, &attributes, worker, (void *)body) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}
