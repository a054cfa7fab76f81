#include "profile/dwarf/units.h"

#include <dwarf.h>

#include "profile/dwarf/ranges.h"

struct units {
    GArray *dies;      /* of Dwarf_Die */
    GArray *ranges;    /* owned by units */
    GHashTable *paths; /* by the pointer to the path as it was given */
    const char *failure;
};

void units_note_failure(struct units *units)
{
    if (!units->failure)
        units->failure = dwarf_errmsg(-1);
}

static void add_unit(struct units *units, Dwarf_Die *die)
{
    Dwarf_Addr base, start, end;
    ptrdiff_t next = 0;
    while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0)
        ranges_add(units->ranges, start, end, units->dies->len);
    if (next < 0 || dwarf_tag(die) == DW_TAG_invalid)
        units_note_failure(units);
    g_array_append_val(units->dies, *die);
}

struct units *units_new(Dwarf *dwarf, const struct elf_file *file)
{
    enum { BYTES_HELD = 4 << 20 };
    struct units *units = g_new0(struct units, 1);
    units->dies = g_array_new(false, false, sizeof(Dwarf_Die));
    units->ranges = ranges_new();
    units->paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Dwarf_CU *handle = NULL;
    Dwarf_Die die;
    uint8_t type;
    int status;
    for (Dwarf_Off held = 0;
         (status = dwarf_get_units(dwarf, handle, &handle, NULL, &type, &die, NULL)) == 0;) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        add_unit(units, &die);
        if (dwarf_dieoffset(&die) - held > BYTES_HELD) {
            elf_file_let_go(file);
            held = dwarf_dieoffset(&die);
        }
    }
    if (status < 0)
        units_note_failure(units);
    ranges_sort(units->ranges);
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
    guint number;
    return ranges_find(units->ranges, offset, &number) ? &g_array_index(units->dies, Dwarf_Die, number)
                                                       : NULL;
}

const char *units_path(struct units *units, Dwarf_Die *unit, const char *path)
{
    char *whole = path ? g_hash_table_lookup(units->paths, path) : NULL;
    if (whole || !path)
        return whole;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    whole = line_tables_whole_path(folder, path);
    g_hash_table_insert(units->paths, (void *)path, whole);
    return whole;
}

const char *units_failure(const struct units *units)
{
    return units->failure;
}
