/* Starts itself again with posix_spawn, which shares the parent's memory until the exec.
 * True tree: main;spawn;afterwards;burn in the parent, main;spawned;burn in the new image. */
#include <spawn.h>
#include <sys/wait.h>
#include "case.h"

extern char **environ;

FRAME void spawned(void) { burn(1000); }
FRAME void afterwards(void) { burn(1000); }

FRAME void spawn(char *path)
{
    pid_t child;
    int status;
    CHECK(posix_spawn(&child, path, NULL, NULL, (char *[]){ path, "again", NULL }, environ) == 0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    afterwards();
}

int main(int argc, char **argv)
{
    if (argc > 1)
        spawned();
    else
        spawn(argv[0]);
    return 0;
}
