/* Does what its arguments say, in turn. `work` is one call of the function of that name, so a profile's calls of
 * it tell which stretches of the run it covers. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <valgrind/callgrind.h>
#include "../../cases/case.h"

enum { NOBODY = 65534 };

FRAME void work(void) { burn(100000); }

/* Lets the test act, and goes on when it says so. */
static void wait_for_test(void)
{
    char byte;
    CHECK(write(1, "\n", 1) == 1 && read(0, &byte, 1) == 1);
}

/* Every descriptor that the tool might hold is closed, and the low ones are used again. */
static void replace_descriptors(void)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    for (int fd = 0; fd < 1024; fd++)
        close(fd);
    for (int fd = 0; fd < 20; fd++)
        CHECK(open("mine", O_WRONLY | O_CREAT, 0600) == fd);
}

static void set_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    CHECK(getrlimit(resource, &limit) == 0);
    limit.rlim_cur = value ? value : limit.rlim_max;
    CHECK(setrlimit(resource, &limit) == 0);
}

int main(int argc, char **argv)
{
    for (char **word = argv + 1; *word; word++) {
        if (!strcmp(*word, "work"))
            work();
        else if (!strcmp(*word, "wait"))
            wait_for_test();
        else if (!strcmp(*word, "dump"))
            CALLGRIND_DUMP_STATS;
        else if (!strcmp(*word, "close"))
            replace_descriptors();
        else if (!strcmp(*word, "exhaust"))
            while (dup(0) >= 0) {}
        else if (!strcmp(*word, "chdir"))
            CHECK(chdir(*++word) == 0);
        else if (!strcmp(*word, "limit"))
            set_limit(RLIMIT_FSIZE, atoi(*++word));
        else if (!strcmp(*word, "drop"))
            CHECK(getuid() != 0 || (setgid(NOBODY) == 0 && setuid(NOBODY) == 0));
        else
            CHECK(!"a known word");
    }
    return 0;
}
