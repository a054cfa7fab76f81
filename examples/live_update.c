/* A live update. Three threads and a parked coroutine are waiting inside price_old. The program moves them
 * all into price_new, where they go on when their wait returns.
 *
 * The two versions have frames of the same layout, as a compiler that supports updates would see to. */
#include <ctrace.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <ucontext.h>

#define SEPARATE __attribute__((noinline))

enum { THREADS = 3 };

static sem_t waiting, updated;
static ucontext_t main_context, coroutine_context;
static volatile int prices[THREADS + 1];

SEPARATE int tax_old(void)
{
    static volatile int tax = 10;
    return tax;
}

SEPARATE int tax_new(void)
{
    static volatile int tax = 25;
    return tax;
}

SEPARATE int price_old(void (*wait)(void))
{
    wait();
    return 100 + tax_old();
}

SEPARATE int price_new(void (*wait)(void))
{
    wait();
    return 100 + tax_new();
}

/* Calls through these cannot be specialised for their arguments. */
static int (*volatile const old_version)(void (*)(void)) = price_old;
static int (*volatile const new_version)(void (*)(void)) = price_new;

static void wait_in_thread(void)
{
    sem_post(&waiting);
    sem_wait(&updated);
}

static void *thread(void *price)
{
    *(volatile int *)price = old_version(wait_in_thread);
    return NULL;
}

/* The test of the result keeps this from being a tail call. swapcontext does not return through the stack, so
 * ctrace would refuse a frame that waits directly for it. */
static void wait_in_coroutine(void)
{
    if (swapcontext(&coroutine_context, &main_context) != 0)
        perror("swapcontext");
}

static void coroutine(void)
{
    prices[THREADS] = old_version(wait_in_coroutine);
}

static uintptr_t after_wait;

static void note_return_address(void)
{
    after_wait = (uintptr_t)__builtin_return_address(0);
}

static void update(void)
{
    new_version(note_return_address);
    uintptr_t new_offset = after_wait - (uintptr_t)price_new;

    CtraceActiveOffset active;
    long places, moved = 0;
    {
        CTRACE_PAUSE_SCOPE();
        places = CTRACE_GET_ACTIVE_OFFSETS(price_old, &active, 1);
        if (places == 1)
            moved = CTRACE_REPLACE_RETURNS(price_old, active.offset, price_new, new_offset);
    }
    /* A paused thread might have held the lock of stdout. */
    printf("moved %ld of %u frames\n", moved, places == 1 ? active.count : 0);
}

int main(void)
{
    pthread_t threads[THREADS];
    sem_init(&waiting, 0, 0);
    sem_init(&updated, 0, 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, thread, (void *)&prices[i]);
        sem_wait(&waiting);
    }
    static char stack[1 << 16];
    getcontext(&coroutine_context);
    coroutine_context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine_context.uc_link = &main_context;
    makecontext(&coroutine_context, coroutine, 0);
    swapcontext(&main_context, &coroutine_context);

    update();

    swapcontext(&main_context, &coroutine_context);
    for (int i = 0; i < THREADS; i++)
        sem_post(&updated);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("prices: %d %d %d %d\n", prices[0], prices[1], prices[2], prices[3]);
    return 0;
}
