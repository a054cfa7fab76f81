/* Preloaded, it gives LuaJIT the same seed in every run. LuaJIT uses `syscall` for nothing else. */
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

long syscall(long number, void *buffer, size_t size)
{
    if (number != SYS_getrandom)
        abort();
    memset(buffer, 0x5a, size);
    return size;
}
