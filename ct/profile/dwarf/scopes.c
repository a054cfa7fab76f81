/* Each unit that covers any of the places is walked once, and each DIE claims the places in its ranges from
 * its parent, so that the innermost inlined call has the last word. */
#include "profile/dwarf/scopes.h"

#include <dwarf.h>

#include "profile/dwarf/ranges.h"

struct pending_die {
    Dwarf_Die die;
    uint32_t function_serial, parent_call;
};

struct walk {
    struct debug_file *file;
    struct place *places;
    uint32_t count, serial;
    struct scopes scopes;
    GHashTable *functions; /* their numbers, by libdw's pointer to the abstract DIE */
    GArray *pending;
    struct die_names *names;
};

static uint32_t first_at(const struct walk *walk, uint64_t offset)
{
    uint32_t low = 0, high = walk->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (walk->places[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Visits the places in a DIE's ranges. Start with all but `die` zero. */
struct cursor {
    Dwarf_Die *die;
    ptrdiff_t range;
    Dwarf_Addr base, end;
    uint32_t index;
};

static struct place *next_place(const struct walk *walk, struct cursor *cursor)
{
    while (cursor->index == walk->count || walk->places[cursor->index].offset >= cursor->end) {
        Dwarf_Addr start;
        cursor->range = dwarf_ranges(cursor->die, cursor->range, &cursor->base, &start, &cursor->end);
        if (cursor->range <= 0)
            return NULL;
        cursor->index = start < RANGES_LOWEST_OFFSET ? walk->count : first_at(walk, start);
    }
    return &walk->places[cursor->index++];
}

/* The line that two attributes of a DIE give. The file is an index into the table of the attribute's unit. */
static struct source_line line_of(struct walk *walk, Dwarf_Die *die, unsigned file_name, unsigned line_name)
{
    struct source_line line = {0};
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, line_name, &attribute), &number) == 0)
        line.line = number;
    if (dwarf_formudata(dwarf_attr_integrate(die, file_name, &attribute), &number) == 0 &&
        dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) &&
        dwarf_getsrcfiles(&unit, &files, NULL) == 0)
        line.path = units_path(walk->file->units, &unit, dwarf_filesrc(files, number, NULL, NULL));
    return line;
}

static struct die_name name_of(struct walk *walk, Dwarf_Die *function)
{
    struct die_name name = die_names_function(walk->names, function);
    return (struct die_name){g_string_chunk_insert(walk->scopes.texts, name.readable),
                             name.plain ? g_string_chunk_insert(walk->scopes.texts, name.plain) : NULL};
}

static uint32_t inlined_function(struct walk *walk, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin = *call;
    dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), &origin);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(walk->functions, origin.addr));
    if (number)
        return number;
    struct inlined_function function = {.name = name_of(walk, &origin),
                                        .definition =
                                            line_of(walk, &origin, DW_AT_decl_file, DW_AT_decl_line)};
    g_autofree char *file_name =
        g_path_get_basename(function.definition.path ? function.definition.path : "");
    function.key = (uint64_t)g_str_hash(file_name) << 32 | function.definition.line;
    number = walk->scopes.functions->len;
    g_array_append_val(walk->scopes.functions, function);
    g_hash_table_insert(walk->functions, origin.addr, GUINT_TO_POINTER(number));
    return number;
}

static uint32_t inlined_call(struct walk *walk, Dwarf_Die *die, uint32_t parent)
{
    struct inlined_call call = {parent, inlined_function(walk, die),
                                line_of(walk, die, DW_AT_call_file, DW_AT_call_line)};
    return g_array_append_val(walk->scopes.calls, call)->len - 1;
}

/* Makes `entry` describe the DIE as a parent, and returns whether it claimed anything. */
static bool claim(struct walk *walk, struct pending_die *entry, bool is_inlined)
{
    uint32_t serial = ++walk->serial, call = 0;
    uint32_t from = is_inlined ? entry->function_serial : 0;
    bool has_claimed = false;
    struct cursor cursor = {.die = &entry->die};
    for (struct place *place; (place = next_place(walk, &cursor));) {
        /* DIEs are numbered in preorder, so a number from the real function's on is of a frame inside it. */
        if (is_inlined ? place->claimant < from : place->claimant != 0)
            continue;
        if (is_inlined && !call)
            call = inlined_call(walk, &entry->die, entry->parent_call);
        if (!is_inlined && place->wants_name)
            place->name = name_of(walk, &entry->die).readable;
        place->claimant = serial;
        place->call = call;
        has_claimed = true;
    }
    if (!is_inlined)
        entry->function_serial = has_claimed ? serial : 0;
    entry->parent_call = call;
    return has_claimed;
}

static bool may_hold_code(int tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module ||
           tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* Takes the status of a step from one DIE to another, and returns whether there was one. */
static bool has_stepped(struct walk *walk, int status)
{
    if (status < 0)
        units_note_failure(walk->file->units);
    return status == 0;
}

static void walk_unit(struct walk *walk, Dwarf_Die *unit)
{
    GArray *pending = walk->pending;
    struct pending_die entry = {0};
    if (has_stepped(walk, dwarf_child(unit, &entry.die)))
        g_array_append_val(pending, entry);
    while (pending->len > 0) {
        struct pending_die *top = &g_array_index(pending, struct pending_die, pending->len - 1);
        entry = *top;
        if (!has_stepped(walk, dwarf_siblingof(&entry.die, &top->die)))
            pending->len--;
        int tag = dwarf_tag(&entry.die);
        bool descends = may_hold_code(tag);
        if (tag == DW_TAG_inlined_subroutine) {
            descends = entry.function_serial && claim(walk, &entry, true);
        } else if (tag == DW_TAG_subprogram) {
            /* Even a function that never ran may hold a lambda that did. */
            descends = !dwarf_hasattr(&entry.die, DW_AT_declaration);
            if (descends)
                claim(walk, &entry, false);
        }
        Dwarf_Die parent = entry.die;
        if (descends && has_stepped(walk, dwarf_child(&parent, &entry.die)))
            g_array_append_val(pending, entry);
    }
}

static int compare_units(const void *left, const void *right)
{
    const Dwarf_Die *first = *(Dwarf_Die *const *)left, *second = *(Dwarf_Die *const *)right;
    return (first > second) - (first < second);
}

/* The units that cover the places, in the file's order. One may be listed several times in a row. */
static GPtrArray *list_units(const struct walk *walk)
{
    GPtrArray *units = g_ptr_array_new();
    Dwarf_Die *last = NULL;
    for (uint32_t index = 0; index < walk->count; index++) {
        Dwarf_Die *unit = units_find(walk->file->units, walk->places[index].offset);
        if (unit && unit != last)
            g_ptr_array_add(units, last = unit);
    }
    g_ptr_array_sort(units, compare_units);
    return units;
}

struct scopes scopes_find(struct debug_file *file, struct place *places, uint32_t count)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(struct pending_die));
    struct walk walk = {file, places, count, .functions = functions, .pending = pending};
    walk.names = die_names_new();
    walk.scopes.functions = g_array_set_size(g_array_new(false, true, sizeof(struct inlined_function)), 1);
    walk.scopes.calls = g_array_set_size(g_array_new(false, true, sizeof(struct inlined_call)), 1);
    walk.scopes.texts = g_string_chunk_new(1 << 16);
    g_autoptr(GPtrArray) units = list_units(&walk);
    for (guint index = 0; index < units->len; index++) {
        Dwarf_Die entries;
        if ((index == 0 || units->pdata[index] != units->pdata[index - 1]) &&
            debug_file_entries(file, units->pdata[index], &entries))
            walk_unit(&walk, &entries);
    }
    die_names_free(walk.names);
    return walk.scopes;
}

void scopes_clear(struct scopes *scopes)
{
    g_array_unref(scopes->functions);
    g_array_unref(scopes->calls);
    g_string_chunk_free(scopes->texts);
}
