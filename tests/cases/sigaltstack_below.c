/* A thread takes ten signals on an alternate stack that lies below its own.
 * True tree: <signal SIGUSR1>;handler;handler_work;burn as its own root, and
 * worker;interrupted;resumed;burn. */
#include "parts/altstack_thread.h"

int main(void)
{
    run_worker(UPPER, LOWER);
    return 0;
}
