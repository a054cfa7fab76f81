#include "profile/dwarf/ranges.h"

struct range {
    uint64_t start, end;
    uint64_t reach; /* the highest end of this range and of those before it */
    guint owner;
};

GArray *ranges_new(void)
{
    return g_array_new(false, false, sizeof(struct range));
}

bool ranges_add(GArray *ranges, uint64_t start, uint64_t end, guint owner)
{
    struct range range = {start, end, .owner = owner};
    return RANGES_LOWEST_OFFSET <= start && start < end && g_array_append_val(ranges, range);
}

static int compare_ranges(const void *left, const void *right)
{
    const struct range *first = left, *second = right;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return (first->owner > second->owner) - (first->owner < second->owner);
}

/* Of equal ranges only the first is kept, so that a search never has to step over thousands. */
void ranges_sort(GArray *ranges)
{
    g_array_sort(ranges, compare_ranges);
    struct range *all = (struct range *)ranges->data;
    guint kept = 0;
    for (guint index = 0; index < ranges->len; index++) {
        struct range range = all[index], *last = kept ? &all[kept - 1] : NULL;
        range.reach = MAX(range.end, last ? last->reach : 0);
        if (!last || last->start != range.start || last->end != range.end)
            all[kept++] = range;
    }
    g_array_set_size(ranges, kept);
}

bool ranges_find(const GArray *ranges, uint64_t offset, guint *owner)
{
    const struct range *all = (const struct range *)ranges->data;
    guint low = 0;
    for (guint high = ranges->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (all[middle].start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    *owner = G_MAXUINT;
    for (; low > 0 && all[low - 1].reach > offset; low--)
        if (all[low - 1].end > offset)
            *owner = MIN(*owner, all[low - 1].owner);
    return *owner != G_MAXUINT;
}
