/* What the model needs from its *host*, the program that it is linked into. The tool answers with Valgrind's
 * core and the unit tests with libc. None of these returns failure: running out of memory ends the run with a
 * message. */
#ifndef MODEL_HOST_H
#define MODEL_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed memory, to be given back with host_release, which also takes NULL. */
void *host_allocate(size_t size);
void *host_resize(void *memory, size_t size);
void host_release(void *memory);

enum { HOST_HUGE_PAGE = 2 << 20 };

typedef enum {
    PAGES_SPARSE, /* most will never be touched */
    PAGES_DENSE,  /* filled from the start, and worth huge pages once many are in use */
    PAGES_HOT,    /* read all over and all the time, so in whole huge pages from the start */
} PageUse;

/* Zeroed pages that cost memory only once touched. */
void *host_reserve(size_t size, PageUse use);
void host_unreserve(void *pages, size_t size);

_Noreturn void host_fail(const char *reason);

#define LIKELY_TRUE(condition) __builtin_expect(!!(condition), 1)
#define LIKELY_FALSE(condition) __builtin_expect(!!(condition), 0)
#define REQUIRE(condition) (LIKELY_TRUE(condition) ? (void)0 : host_fail("broken invariant: " #condition))

#endif
