/* Usage: load_library HOW LIBRARY [OTHER]
 * Loads a build of work.c in an awkward way, and calls its `work`. */
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

static void copy(int to, const char *from)
{
    assert(sendfile(to, open(from, O_RDONLY), NULL, 1 << 30) > 0);
}

static void *load_and_call(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    ((void (*)(long))dlsym(library, name))(1000000);
    return library;
}

int main(int count, char **arguments)
{
    assert(count > 2);
    const char *how = arguments[1], *path = arguments[2];
    if (strcmp(how, "memfd") == 0) {
        char name[64];
        int file = memfd_create("plugin", 0);
        copy(file, path);
        sprintf(name, "/proc/self/fd/%d", file);
        load_and_call(name, "work");
        close(file);
    } else if (strcmp(how, "unlink") == 0) {
        load_and_call(path, "work");
        unlink(path);
    } else {
        dlclose(load_and_call(path, "work"));
        copy(open(path, O_WRONLY | O_TRUNC), arguments[3]);
        load_and_call(path, "other");
    }
}
