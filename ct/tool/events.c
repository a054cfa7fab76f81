#include "tool/events.h"

#include "tool/core.h"

static struct {
    const char *names[MAX_EVENTS];
    uint32_t count;
} events = {{"Ir"}, 1};

uint32_t events_add(const char *name)
{
    REQUIRE(events.count < MAX_EVENTS);
    events.names[events.count] = name;
    return events.count++;
}

uint32_t events_count(void)
{
    return events.count;
}

const char *events_name(uint32_t event)
{
    return events.names[event];
}

void events_print_summary(const uint64_t *totals)
{
    VG_(umsg)("Events    :");
    for (uint32_t event = 0; event < events.count; event++)
        VG_(umsg)(" %s", events.names[event]);
    VG_(umsg)("\nCollected :");
    for (uint32_t event = 0; event < events.count; event++)
        VG_(umsg)(" %llu", (ULong)totals[event]);
    VG_(umsg)("\n\nI   refs:      %'llu\n", (ULong)totals[0]);
}
