/* Files with one pid and command are of one process, unless two of them cover the same instructions. They
 * are then from different runs, as happens in containers and in repeatable runs, and all stay apart. */
#include "profile/analysis/processes.h"

#include <stdlib.h>
#include <string.h>

/* The clock that one file covers. */
struct extent {
    const struct input *file;
    uint32_t input, thread;
    uint64_t begin, end;
};

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_owners(const struct extent *a, const struct extent *b)
{
    int order = compare_numbers(a->file->pid, b->file->pid);
    return order ? order : strcmp(a->file->command, b->file->command);
}

static int compare_extents(const void *left, const void *right)
{
    const struct extent *a = left, *b = right;
    int order = compare_owners(a, b);
    order = order ? order : compare_numbers(a->begin, b->begin);
    order = order ? order : compare_numbers(a->end, b->end);
    return order ? order : compare_numbers(a->thread, b->thread);
}

static bool can_follow(const struct extent *earlier, const struct extent *later)
{
    bool is_other_thread = earlier->thread && earlier->thread != later->thread &&
                           earlier->begin == later->begin && earlier->end == later->end;
    return earlier->end && (later->begin >= earlier->end || is_other_thread);
}

uint32_t *processes_by_input(const struct profile *profile)
{
    uint32_t end = profile->inputs.end;
    g_autofree struct extent *extents = g_new0(struct extent, end);
    for (uint32_t id = 1; id < end; id++)
        extents[id] = (struct extent){profile_input(profile, id), id, .begin = UINT64_MAX};
    for (uint32_t id = 1; id < profile->parts.end; id++) {
        const struct part *part = profile_part(profile, id);
        struct extent *extent = &extents[part->input];
        extent->thread = part->thread;
        extent->begin = MIN(extent->begin, part->clock_begin);
        extent->end = MAX(extent->end, part->clock_end);
    }
    qsort(extents + 1, end - 1, sizeof *extents, compare_extents);

    uint32_t *processes = g_new0(uint32_t, end);
    for (uint32_t first = 1, next; first < end; first = next) {
        bool is_one = true;
        for (next = first + 1; next < end && compare_owners(&extents[first], &extents[next]) == 0; next++)
            is_one &= can_follow(&extents[next - 1], &extents[next]);
        for (uint32_t i = first; i < next; i++)
            processes[extents[i].input] = extents[is_one ? first : i].input;
    }
    return processes;
}

static gint compare_periods(gconstpointer left, gconstpointer right)
{
    const struct period *a = left, *b = right;
    int order = compare_numbers(a->process, b->process);
    order = order ? order : compare_numbers(a->begin, b->begin);
    return order ? order : compare_numbers(a->number, b->number);
}

GArray *processes_periods(const struct profile *profile)
{
    g_autofree uint32_t *processes = processes_by_input(profile);
    GArray *periods = g_array_new(false, false, sizeof(struct period));
    for (uint32_t id = 1; id < profile->parts.end; id++) {
        const struct part *part = profile_part(profile, id);
        struct period period = {.process = processes[part->input],
                                .number = MAX(part->number, 1),
                                .begin = part->clock_begin,
                                .end = MAX(part->clock_begin, part->clock_end),
                                .cost = part->totals[0],
                                .is_by_thread = part->thread != 0};
        if (part->clock_end)
            g_array_append_val(periods, period);
    }
    g_array_sort(periods, compare_periods);
    guint count = 0;
    struct period *all = (struct period *)periods->data;
    for (guint i = 0; i < periods->len; i++) {
        if (count && compare_periods(&all[count - 1], &all[i]) == 0)
            all[count - 1].cost += all[i].cost;
        else
            all[count++] = all[i];
    }
    return g_array_set_size(periods, count);
}
