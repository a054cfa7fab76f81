/* Usage: bystander ACTION...
 * Looks for traces of the symbolizer, or makes its life hard. Each argument is one action. */
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

volatile long sink;

__attribute__((noipa)) void work(void)
{
#line 5
    for (long i = 0; i < 1000000; i++) sink = i;
#line 100
}

static void look(void)
{
    struct rlimit limit;
    sigset_t pending;
    assert(wait(NULL) == -1 && errno == ECHILD);
    assert(sigpending(&pending) == 0 && !sigismember(&pending, SIGCHLD));
    assert(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    for (int descriptor = 3; descriptor < (int)limit.rlim_cur && descriptor < 2000; descriptor++)
        assert(fcntl(descriptor, F_GETFD) == -1);
}

int main(int count, char **arguments)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    for (int i = 1; i < count; i++) {
        const char *action = arguments[i];
        if (strcmp(action, "look") == 0) {
            look();
        } else if (strcmp(action, "work") == 0) {
            work();
        } else if (strcmp(action, "nap") == 0) {
            usleep(700000);
        } else if (strcmp(action, "wait") == 0) { /* until the test sends a line */
            assert(write(1, "\n", 1) == 1 && getchar() == '\n');
        } else if (strcmp(action, "daemon") == 0) { /* the child goes on when its parent has gone */
            pid_t parent = getpid();
            if (fork())
                return 0;
            while (getppid() == parent)
                usleep(1000);
        } else if (strcmp(action, "interrupt") == 0) { /* as Ctrl-C does */
            kill(0, SIGINT);
        } else if (strcmp(action, "chroot") == 0) {
            assert(chroot("jail") == 0);
        } else {
            assert(strcmp(action, "exec") == 0);
            arguments[i] = arguments[0];
            execv(arguments[0], arguments + i);
            assert(!"exec failed");
        }
    }
}
