/* The model's surroundings in the unit tests: libc. */
#include "model/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

void *host_allocate(size_t size)
{
    return calloc(1, size);
}

void *host_resize(void *memory, size_t size)
{
    return realloc(memory, size);
}

void host_release(void *memory)
{
    free(memory);
}

void *host_reserve(size_t size, PageUse use)
{
    (void)use;
    void *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(pages != MAP_FAILED);
    return pages;
}

void host_unreserve(void *pages, size_t size)
{
    munmap(pages, size);
}

_Noreturn void host_fail(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    abort();
}

/* The model keeps much for the whole run, and reaches it from pages that the leak checker does not scan. */
const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}
