/* Five threads call pthread_exit under two cleanup handlers, which plain C reaches by longjmp.
 * True tree: worker;outer;inner;stop, inner;release_inner and outer;release_outer. */
#include <pthread.h>
#include "case.h"

FRAME void release_inner(void *unused) { burn(1000); }
FRAME void release_outer(void *unused) { burn(2000); }
FRAME void stop(void) { pthread_exit(NULL); }

FRAME void inner(void)
{
    pthread_cleanup_push(release_inner, NULL);
    stop();
    pthread_cleanup_pop(0);
}

FRAME void outer(void)
{
    pthread_cleanup_push(release_outer, NULL);
    inner();
    pthread_cleanup_pop(0);
}

FRAME void *worker(void *unused)
{
    outer();
    return unused;
}

int main(void)
{
    for (int i = 0; i < 5; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, worker, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
    CHECK(burned == 15000);
    return 0;
}
