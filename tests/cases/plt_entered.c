/* In a program that is not position-independent, the address of a library's function is that of its PLT stub. Here
 * a signal handler starts at such an address, so no call site leads to the stub.
 * True tree: <signal SIGUSR1>;srand (3 calls). */
#include <signal.h>
#include <stdlib.h>
#include "case.h"

int main(void)
{
    signal(SIGUSR1, (void (*)(int))srand);
    for (int i = 0; i < 3; i++)
        raise(SIGUSR1);
    return 0;
}
