// Five threads end in two frames that have destructors to run: by pthread_exit, by cancellation at a blocking
// call, or by cancellation in mid-loop, which unwinds out of a signal handler.
// True tree: worker;outer;inner;stop, with inner;release_inner and outer;release_outer called from their own
// frames, and the thread's key destructor outside worker.
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include "case.h"

template <void (*release)()> struct Guard {
    __attribute__((always_inline)) ~Guard() { release(); }
};

static const char *how;
static sem_t ready;
static pthread_key_t key;

FRAME void release_inner() { burn(1000); }
FRAME void release_outer() { burn(1000); }
FRAME void release_key(void *) { burn(1000); }
FRAME void afterwards() { burn(1000); }

FRAME void stop()
{
    if (!strcmp(how, "exit"))
        pthread_exit(PTHREAD_CANCELED);
    bool spin = !strcmp(how, "async");
    pthread_setcanceltype(spin ? PTHREAD_CANCEL_ASYNCHRONOUS : PTHREAD_CANCEL_DEFERRED, nullptr);
    sem_post(&ready);
    for (volatile bool forever = true; forever;)
        if (!spin)
            pause();
}

FRAME void inner()
{
    Guard<release_inner> guard;
    stop();
}

FRAME void outer()
{
    Guard<release_outer> guard;
    inner();
}

FRAME void *worker(void *)
{
    pthread_setspecific(key, &key);
    outer();
    return nullptr;
}

int main(int, char **argv)
{
    how = argv[1];
    CHECK(sem_init(&ready, 0, 0) == 0 && pthread_key_create(&key, release_key) == 0);
    for (int i = 0; i < 5; i++) {
        pthread_t thread;
        void *result;
        CHECK(pthread_create(&thread, nullptr, worker, nullptr) == 0);
        if (strcmp(how, "exit"))
            CHECK(sem_wait(&ready) == 0 && pthread_cancel(thread) == 0);
        CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
        afterwards();
    }
    CHECK(burned == 20000);
}
