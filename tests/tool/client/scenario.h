/* What the programs of this folder share. Each runs the scenarios that its arguments name. */
#define _GNU_SOURCE
#include <ctrace.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#ifdef __clang__
#define KEEP __attribute__((noinline, weak))
#else
#define KEEP __attribute__((noipa))
#endif
#define UNUSED __attribute__((unused))
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")
#define COUNT(array) ((long)(sizeof(array) / sizeof *(array)))
#define BAD ((void *)16)

#define EXPECT(value, wanted)                                                                                \
    do {                                                                                                     \
        long long got_ = (intptr_t)(value), wanted_ = (intptr_t)(wanted);                                    \
        if (got_ != wanted_) {                                                                               \
            fprintf(stderr, "line %d: %s is %lld, not %lld\n", __LINE__, #value, got_, wanted_);             \
            _exit(1);                                                                                        \
        }                                                                                                    \
    } while (0)

#define EXPECT_TEXT(value, wanted)                                                                           \
    do {                                                                                                     \
        const char *got_ = (value);                                                                          \
        if (strcmp(got_, wanted) != 0) {                                                                     \
            fprintf(stderr, "line %d: %s is %s, not %s\n", __LINE__, #value, got_, wanted);                  \
            _exit(1);                                                                                        \
        }                                                                                                    \
    } while (0)

#define SCENARIO(name)                                                                                       \
    for (int i = 1; i < argc; i++)                                                                           \
        if (strcmp(argv[i], #name) == 0)                                                                     \
    name()

KEEP void leaf(void)
{
    NO_TAIL_CALL();
}

/* `next` is resumed when `body` returns. */
static inline void make_coroutine(ucontext_t *context, void (*body)(void), ucontext_t *next)
{
    getcontext(context);
    context->uc_stack.ss_size = 1 << 16;
    context->uc_stack.ss_sp = malloc(context->uc_stack.ss_size);
    context->uc_link = next;
    makecontext(context, body, 0);
}

static inline pthread_t start_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, body, argument), 0);
    return thread;
}

/* Where a file ends, in a mapping that goes on. The page before is usable, and the one after raises SIGBUS.
 */
static inline unsigned char *end_of_file(void)
{
    int file = memfd_create("short", 0), page = getpagesize();
    EXPECT(ftruncate(file, page), 0);
    return (unsigned char *)mmap(NULL, 2 * page, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_SHARED, file, 0) +
           page;
}
