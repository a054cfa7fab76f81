/* Usage: load KIND SIZE
 * Each kind strains one part of the recorder, and calls `unit` SIZE times. */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <valgrind/callgrind.h>
#include "../../cases/case.h"

static long size, units;
static pthread_attr_t small_stack;
static pthread_barrier_t barrier;
static sigjmp_buf escape;

FRAME void unit(void) { units++; }
FRAME void *thread_unit(void *unused) { unit(); return unused; }
FRAME void *waiting_thread(void *unused) { pthread_barrier_wait(&barrier); unit(); return unused; }

FRAME void live_threads(void)
{
    pthread_t *threads = calloc(size, sizeof *threads);
    CHECK(pthread_barrier_init(&barrier, NULL, size) == 0);
    for (long i = 0; i < size; i++)
        CHECK(pthread_create(&threads[i], &small_stack, waiting_thread, NULL) == 0);
    for (long i = 0; i < size; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

FRAME void threads_in_turn(void)
{
    pthread_t thread;
    while (units < size)
        CHECK(pthread_create(&thread, &small_stack, thread_unit, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

/* The compiler's own setjmp is used for speed: swapcontext makes a system call. */
enum { COROUTINE_STACK = 512 };
static void *home_place[5], **coroutine_place;

FRAME void jump(void **place) { __builtin_longjmp(place, 1); }

FRAME void transfer(void **from, void **to)
{
    if (!__builtin_setjmp(from))
        jump(to);
}

FRAME void coroutine(void)
{
    void **place = coroutine_place;
    transfer(place, home_place);
    unit();
    transfer(place, home_place);
}

/* __builtin_setjmp saves the frame pointer, the address and the stack pointer, in that order. */
FRAME void start_coroutine(void **place, char *stack)
{
    place[1] = (void *)coroutine;
    place[2] = stack + COROUTINE_STACK - sizeof(void *);
    transfer(home_place, coroutine_place = place);
}

FRAME void with_parked_coroutines(void (*meanwhile)(void))
{
    void *(*places)[5] = calloc(size, sizeof *places);
    char *stacks = malloc(size * COROUTINE_STACK);
    for (long i = 0; i < size; i++)
        start_coroutine(places[i], stacks + i * COROUTINE_STACK);
    meanwhile();
    for (long i = 0; i < size; i++)
        transfer(home_place, places[i * 7919 % size]);
}

FRAME void nothing(void) {}
FRAME void live_coroutines(void) { with_parked_coroutines(nothing); }

/* Runs a copy of `nothing` from a page of its own, and unmaps it. */
FRAME void unmap_code(void)
{
    void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    ((void (*)(void))memcpy(code, (void *)nothing, 16))();
    CHECK(munmap(code, 4096) == 0);
}

FRAME void unmap_often(void) { for (long i = 0; i < size / 4; i++) unmap_code(); }
FRAME void parked_unmaps(void) { with_parked_coroutines(unmap_often); }

FRAME void branch(long count)
{
    if (count > 1) {
        branch(count / 2);
        branch(count - count / 2);
    }
    burned = 0;
}

/* For a small --max-contexts. */
FRAME void branch_widely(void) { branch(20 * size); }
FRAME void parked_folds(void) { with_parked_coroutines(branch_widely); }

/* The stacks are cut from one area, at 65,536 places that overlap. */
FRAME void short_coroutines(void)
{
    static _Alignas(16) char area[(16 << 16) + COROUTINE_STACK];
    void *place[5];
    for (long i = 0; i < size; i++) {
        start_coroutine(place, area + i * 7919 % (1 << 16) * 16);
        transfer(home_place, place);
    }
}

FRAME void descend(void)
{
    unit();
    if (units < size)
        descend();
    burned = 0;
}

FRAME void *deep_thread(void *unused) { descend(); return unused; }

FRAME void recursion(void)
{
    pthread_t thread;
    CHECK(pthread_attr_setstacksize(&small_stack, 64 * size + 65536) == 0);
    CHECK(pthread_create(&thread, &small_stack, deep_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

FRAME void tail_odd(void);
FRAME void tail_calls(void) { unit(); tail_odd(); }
FRAME void tail_odd(void) { if (units < size) tail_calls(); }

FRAME void returning_handler(int signo) { unit(); }
FRAME void jumping_handler(int signo) { unit(); siglongjmp(escape, 1); }

/* A trap needs no system call, and is several times as quick as `raise`. */
FRAME void signals_left(void)
{
    struct sigaction action = { .sa_handler = jumping_handler, .sa_flags = SA_NODEFER };
    CHECK(sigaction(SIGTRAP, &action, NULL) == 0);
    sigsetjmp(escape, 0);
    if (units < size)
        __asm__ volatile("int3");
}

FRAME void signals(void)
{
    signal(SIGTRAP, returning_handler);
    while (units < size)
        __asm__ volatile("int3" : : : "memory");
}

FRAME void dumps(void)
{
    while (units < size) {
        unit();
        CALLGRIND_DUMP_STATS;
    }
}

FRAME void libraries(void)
{
    while (units < size) {
        void *library = dlopen("./plugin.so", RTLD_NOW);
        CHECK(library && ((unsigned long (*)(void))dlsym(library, "entry"))() == 1000 && dlclose(library) == 0);
        unit();
    }
}

/* Each call is in a context of its own. */
FRAME void split(long count)
{
    if (count > 1) {
        split(count / 2);
        split(count - count / 2);
    } else {
        unit();
    }
    burned = 0;
}

FRAME void contexts(void) { split(size); }

int main(int argc, char **argv)
{
#define KIND(name) { #name, name }
    static const struct { const char *name; void (*run)(void); } kinds[] = {
        KIND(live_threads), KIND(threads_in_turn), KIND(live_coroutines), KIND(short_coroutines), KIND(recursion),
        KIND(tail_calls), KIND(signals), KIND(signals_left), KIND(dumps), KIND(libraries), KIND(contexts),
        KIND(parked_unmaps), KIND(parked_folds),
    };
    size = atol(argv[2]);
    CHECK(pthread_attr_init(&small_stack) == 0 && pthread_attr_setstacksize(&small_stack, 128 * 1024) == 0);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (!strcmp(argv[1], kinds[i].name))
            kinds[i].run();
    CHECK(units == size);
    return 0;
}
