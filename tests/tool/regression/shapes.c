/* Calls `leaf` along two paths, and then ends as its argument says. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

static void leaf(void) {}

static void twice(void)
{
    leaf();
    leaf();
}

static void thrice(void)
{
    for (int i = 0; i < 3; i++)
        twice();
}

static void handler(int number)
{
    (void)number;
    twice();
}

static void crash(void)
{
    raise(SIGTERM);
}

int main(int argc, char **argv)
{
    const char *ending = argc > 1 ? argv[1] : "";
    twice();
    thrice();
    if (strcmp(ending, "signal") == 0) {
        signal(SIGUSR1, handler);
        raise(SIGUSR1);
    } else if (strcmp(ending, "crash") == 0) {
        crash();
    }
    puts("done");
    return 0;
}
