#include "scenario.h"

KEEP void first(void)
{
    CTRACE_LABEL_SCOPE("label");
    EXPECT(CTRACE_MARK("loaded", "3 files"), CTRACE_OK);
}

KEEP void *second(void *unused)
{
    EXPECT(CTRACE_MARK("in thread", NULL), CTRACE_OK);
    return unused;
}

KEEP void stamped(void)
{
    first();
    pthread_join(start_thread(second, NULL), NULL);
    NO_TAIL_CALL();
}

/* Two instructions a round. */
KEEP void spin(long rounds)
{
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(rounds) : : "cc");
#else
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
#endif
}

KEEP void *spin_long(void *unused)
{
    spin(1000000);
    return unused;
}

KEEP uint64_t cost_of(long rounds)
{
    uint64_t before = CTRACE_GET_COST();
    CTRACE_MARK("begin", NULL);
    spin(rounds);
    CALLGRIND_ZERO_STATS;
    CTRACE_MARK("begin", NULL);
    spin(rounds);
    CTRACE_MARK("end", NULL);
    return CTRACE_GET_COST() - before;
}

KEEP void budget(void)
{
    EXPECT(cost_of(5001) - cost_of(1), 20000);
    CALLGRIND_TOGGLE_COLLECT;
    EXPECT(cost_of(5001) - cost_of(1), 20000);
    CALLGRIND_TOGGLE_COLLECT;
    uint64_t before = CTRACE_GET_COST();
    pthread_join(start_thread(spin_long, NULL), NULL);
    EXPECT(CTRACE_GET_COST() - before < 100000, 1);
    cost_of(7000);
}

KEEP void branch(int depth)
{
    if (depth) {
        branch(depth - 1);
        spin(100);
        branch(depth - 1);
    }
    NO_TAIL_CALL();
}

KEEP void folding(void)
{
    first();
    branch(10);
    NO_TAIL_CALL();
}

KEEP void flood(void)
{
    EXPECT(CTRACE_MARK(BAD, NULL), CTRACE_ERROR_POINTER);
    EXPECT(CTRACE_MARK("name", BAD), CTRACE_ERROR_POINTER);
    for (int i = 0; i < CTRACE_MAX_MARKS + 7; i++)
        EXPECT(CTRACE_MARK("tick", NULL), i < CTRACE_MAX_MARKS ? CTRACE_OK : CTRACE_ERROR_LIMIT);
    CALLGRIND_DUMP_STATS;
    EXPECT(CTRACE_MARK("after", NULL), CTRACE_OK);
}

int main(int argc, char **argv)
{
    SCENARIO(stamped);
    SCENARIO(budget);
    SCENARIO(folding);
    SCENARIO(flood);
    return 0;
}
