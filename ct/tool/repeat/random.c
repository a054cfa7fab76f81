#include "tool/repeat/random.h"

#include "tool/valgrind/core.h"

static uint64_t states[RANDOM_SCHEDULE + 1], first_of_schedule;

/* This is the SplitMix64 generator. */
uint64_t random_next(RandomStream stream)
{
    uint64_t value = states[stream] += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

void random_seed(uint64_t seed)
{
    states[RANDOM_PROGRAM] = seed;
    states[RANDOM_SCHEDULE] = first_of_schedule = random_next(RANDOM_PROGRAM);
}

void random_rewind_schedule(void)
{
    states[RANDOM_SCHEDULE] = first_of_schedule;
}

void random_fill(void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t value = random_next(RANDOM_PROGRAM);
        VG_(memcpy)((char *)bytes + done, &value, VG_MIN(size - done, sizeof value));
    }
}
