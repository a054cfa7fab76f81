/* Limits its own address space to 256 MB, and prints what it can then do. It goes on to run its arguments. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MB = 1 << 20 };

static void show(const struct rlimit *limit)
{
    printf("%lu/%lu ", limit->rlim_cur / MB, limit->rlim_max / MB);
}

static void *allocate(void *megabytes)
{
    void *volatile block = malloc((size_t)megabytes * MB);
    printf("%s ", block ? "yes" : "no");
    free(block);
    return NULL;
}

int main(int count, char **arguments)
{
    struct rlimit limit = {300 * MB, 400 * MB};
    if (syscall(SYS_setrlimit, RLIMIT_AS, &limit) != 0)
        abort();
    show(&limit);
    limit.rlim_cur = 256 * MB;
    if (prlimit(0, RLIMIT_AS, &limit, &limit) != 0)
        abort();
    show(&limit);
    getrlimit(RLIMIT_AS, &limit);
    show(&limit);

    execl("/", "/", NULL); /* fails */
    allocate((void *)200);
    allocate((void *)270);
    pthread_t thread;
    if (pthread_create(&thread, NULL, allocate, (void *)1) != 0)
        abort();
    pthread_join(thread, NULL);
    fflush(stdout);
    return count > 1 ? execvp(arguments[1], arguments + 1) : 0;
}
