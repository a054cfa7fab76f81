#include "profile/dwarf/units.h"

#include <dwarf.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>

struct range {
    uint64_t start, end;
    uint64_t reach; /* the highest end of this range and of those before it */
    guint unit;
};

struct units {
    GArray *dies;      /* of Dwarf_Die */
    GArray *ranges;    /* by start */
    GHashTable *paths; /* by libdw's pointer to the path */
    const char *failure;
};

void units_note_failure(struct units *units)
{
    if (!units->failure)
        units->failure = dwarf_errmsg(-1);
}

static int compare_ranges(const void *left, const void *right)
{
    const struct range *first = left, *second = right;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return (first->unit > second->unit) - (first->unit < second->unit);
}

static void add_unit(struct units *units, Dwarf_Die *die)
{
    struct range range = {.unit = units->dies->len};
    Dwarf_Addr base;
    ptrdiff_t next = 0;
    while ((next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0)
        if (UNITS_LOWEST_OFFSET <= range.start && range.start < range.end)
            g_array_append_val(units->ranges, range);
    if (next < 0 || dwarf_tag(die) == DW_TAG_invalid)
        units_note_failure(units);
    g_array_append_val(units->dies, *die);
}

/* Sorts the ranges. Of equal ones, as every unit that uses an inline function may have, the first is kept. */
static void sort_ranges(GArray *array)
{
    g_array_sort(array, compare_ranges);
    struct range *ranges = (struct range *)array->data;
    guint kept = 0;
    for (guint index = 0; index < array->len; index++) {
        struct range range = ranges[index], *last = kept ? &ranges[kept - 1] : NULL;
        range.reach = MAX(range.end, last ? last->reach : 0);
        if (!last || last->start != range.start || last->end != range.end)
            ranges[kept++] = range;
    }
    g_array_set_size(array, kept);
}

struct units *units_new(Dwarf *dwarf)
{
    struct units *units = g_new0(struct units, 1);
    units->dies = g_array_new(false, false, sizeof(Dwarf_Die));
    units->ranges = g_array_new(false, false, sizeof(struct range));
    units->paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Dwarf_CU *handle = NULL;
    Dwarf_Die die;
    uint8_t type;
    int status;
    while ((status = dwarf_get_units(dwarf, handle, &handle, NULL, &type, &die, NULL)) == 0)
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            add_unit(units, &die);
    if (status < 0)
        units_note_failure(units);
    sort_ranges(units->ranges);
    return units;
}

void units_free(struct units *units)
{
    g_array_unref(units->dies);
    g_array_unref(units->ranges);
    g_hash_table_unref(units->paths);
    g_free(units);
}

Dwarf_Die *units_find(struct units *units, uint64_t offset)
{
    const struct range *ranges = (const struct range *)units->ranges->data;
    guint low = 0, first = G_MAXUINT;
    for (guint high = units->ranges->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (ranges[middle].start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low > 0 && ranges[low - 1].reach > offset; low--)
        if (ranges[low - 1].end > offset)
            first = MIN(first, ranges[low - 1].unit);
    return first == G_MAXUINT ? NULL : &g_array_index(units->dies, Dwarf_Die, first);
}

const char *units_path(struct units *units, Dwarf_Die *unit, const char *path)
{
    char *whole = path ? g_hash_table_lookup(units->paths, path) : NULL;
    if (whole || !path)
        return whole;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    bool is_whole =
        *path == '/' || !folder || (g_str_has_prefix(path, folder) && path[strlen(folder)] == '/');
    whole = is_whole ? g_strdup(path) : g_build_filename(folder, path, NULL);
    g_hash_table_insert(units->paths, (void *)path, whole);
    return whole;
}

struct source_line units_line(struct units *units, uint64_t offset)
{
    Dwarf_Die *unit = units_find(units, offset);
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, offset) : NULL;
    int line;
    if (row && dwarf_lineno(row, &line) == 0)
        return (struct source_line){units_path(units, unit, dwarf_linesrc(row, NULL, NULL)), line};
    Dwarf_Lines *rows;
    size_t count;
    if (unit && dwarf_hasattr(unit, DW_AT_stmt_list) && dwarf_getsrclines(unit, &rows, &count) != 0)
        units_note_failure(units);
    return (struct source_line){0};
}

const char *units_failure(const struct units *units)
{
    return units->failure;
}
