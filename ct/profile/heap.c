#include "profile/heap.h"

static const char *const level_events[] = {[LEVEL_PEAK] = "PeakBytes", [LEVEL_LEAK] = "LeakBytes", NULL};

bool heap_is_level(const char *event)
{
    return g_strv_contains(level_events, event);
}

int heap_level_event(const struct profile *profile, enum level level)
{
    return profile_find_event(profile, level_events[level]);
}

uint32_t heap_level_dump(const struct profile *profile, enum level level)
{
    uint32_t id = profile->heap_dumps.end - 1;
    while (id && !(heap_dump(profile, id)->flags & heap_level_flag(level)))
        id--;
    return id;
}

bool heap_has_several_processes(const struct profile *profile)
{
    /* Processes in different containers can have one pid, but each has only one last dump. */
    uint32_t finals = 0;
    for (uint32_t id = 1; id < profile->heap_dumps.end; id++) {
        finals += !!(heap_dump(profile, id)->flags & HEAP_FINAL);
        if (finals > 1 || heap_dump(profile, id)->pid != heap_dump(profile, 1)->pid)
            return true;
    }
    return false;
}

static gint compare_sizes(gconstpointer left, gconstpointer right, gpointer profile)
{
    uint64_t a = heap_dump(profile, ((const struct heap_size *)left)->dump)->part;
    uint64_t b = heap_dump(profile, ((const struct heap_size *)right)->dump)->part;
    return (a > b) - (a < b);
}

GArray *heap_history(const struct profile *profile, uint64_t *peak_clock)
{
    const struct heap_dump *peak = heap_dump(profile, heap_level_dump(profile, LEVEL_PEAK));
    GArray *sizes = g_array_new(false, false, sizeof(struct heap_size));
    for (uint32_t id = 1; id < profile->heap_sizes.end; id++) {
        const struct heap_size *size = rows_at(&profile->heap_sizes, id);
        const struct heap_dump *dump = heap_dump(profile, size->dump);
        if (dump == peak || (dump->pid == peak->pid && dump->part != peak->part))
            g_array_append_val(sizes, *size);
    }
    g_array_sort_with_data(sizes, compare_sizes, (void *)profile); /* it is stable */
    *peak_clock = peak->peak_clock;
    uint64_t last = 0, start = 0;
    for (guint index = 0; index < sizes->len; index++) {
        struct heap_size *size = &g_array_index(sizes, struct heap_size, index);
        if (start + size->clock < last)
            start = last;
        if (heap_dump(profile, size->dump) == peak)
            *peak_clock = start + peak->peak_clock;
        last = size->clock += start;
    }
    return sizes;
}
