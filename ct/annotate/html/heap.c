#include "annotate/html/heap.h"

#include "profile/heap.h"

/* A run of many dumps has more sizes than any screen has pixels, so those in one such share of it are joined.
 */
enum { INTERVALS = 4096 };

static void join_close_sizes(GArray *sizes)
{
    struct heap_size *all = &g_array_index(sizes, struct heap_size, 0), *kept = all;
    uint64_t interval = (all[sizes->len - 1].clock - all[0].clock) / INTERVALS;
    for (guint index = 1; index < sizes->len; index++) {
        if (all[index].clock - kept->clock >= interval || index == sizes->len - 1) {
            *++kept = all[index];
        } else {
            kept->highest = MAX(kept->highest, all[index].highest);
            kept->last = all[index].last;
        }
    }
    g_array_set_size(sizes, kept - all + 1);
}

static void write_column(struct page *page, const char *name, const GArray *sizes, size_t offset)
{
    json_array(page->json, name);
    for (guint index = 0; index < sizes->len; index++)
        json_number(page->json, NULL,
                    G_STRUCT_MEMBER(uint64_t, &g_array_index(sizes, struct heap_size, index), offset));
    json_close(page->json);
}

void html_write_heap(struct page *page)
{
    const struct profile *profile = page->profiles[SIDE_NEW];
    const struct heap_dump *peak = heap_dump(profile, heap_level_dump(profile, LEVEL_PEAK));
    uint64_t peak_clock;
    g_autoptr(GArray) sizes = heap_history(profile, &peak_clock);
    if (!sizes->len || !peak->peak) {
        json_null(page->json, "heap");
        return;
    }
    join_close_sizes(sizes);
    json_object(page->json, "heap");
    json_number(page->json, "process", heap_has_several_processes(profile) ? peak->pid : 0);
    json_number(page->json, "peak", peak->peak);
    json_number(page->json, "peakClock", peak_clock);
    write_column(page, "clock", sizes, offsetof(struct heap_size, clock));
    write_column(page, "highest", sizes, offsetof(struct heap_size, highest));
    write_column(page, "last", sizes, offsetof(struct heap_size, last));
    json_close(page->json);
}
