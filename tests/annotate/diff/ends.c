/* Works, and then ends as its argument says. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

volatile long sink;

__attribute__((noipa)) void work(void)
{
    for (long i = 0; i < 100000; i++)
        sink = i;
}

__attribute__((noipa)) void trifle(void)
{
    sink = 0;
}

static void end(const char *how);

static void *in_thread(void *how)
{
    end(how);
    return 0;
}

static void end(const char *how)
{
    pthread_t thread;
    if (!strncmp(how, "thread-", 7)) {
        pthread_create(&thread, 0, in_thread, (void *)(how + 7));
        pause();
    } else if (!strncmp(how, "child-", 6)) {
        if (!fork())
            end(how + 6);
        wait(0);
    } else if (!strncmp(how, "dump-", 5)) {
        CALLGRIND_DUMP_STATS;
        work();
        end(how + 5);
    } else if (!strcmp(how, "abort")) {
        abort();
    } else if (!strcmp(how, "fault")) {
        *(volatile int *)sink = 1;
    } else if (!strcmp(how, "term") || !strcmp(how, "kill")) {
        kill(getpid(), *how == 't' ? SIGTERM : SIGKILL);
    }
    exit(atoi(how));
}

int main(int count, char **arguments)
{
    work();
    trifle();
    end(count > 1 ? arguments[1] : "0");
}
