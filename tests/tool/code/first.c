/* An entry point for work.c, so that a function with a size is the first to run. */
void work(long steps);

void first(void)
{
    work(1000000);
    __asm__ volatile("syscall" : : "a"(231), "D"(0));
}
