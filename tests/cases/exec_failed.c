/* An exec fails twice, and the program goes on.
 * True tree: main;before;burn, main;try_exec and main;afterwards;burn, all in one profile. */
#include "case.h"

FRAME void before(void) { burn(100000); }
FRAME void afterwards(void) { burn(100000); }
FRAME void try_exec(const char *path) { CHECK(execl(path, path, (char *)NULL) == -1); }

int main(void)
{
    before();
    try_exec("no-such-program");
    try_exec("/etc/passwd");
    afterwards();
    return 0;
}
