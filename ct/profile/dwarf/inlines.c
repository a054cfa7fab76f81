/* An object's executed offsets are sorted once. Each unit that covers any of them is walked once, and each
 * DIE claims the offsets in its ranges from its parent, so that the innermost inlined call has the last word.
 *
 * Lines are read again from the same DWARF. Valgrind keeps only the rows of a line table that begin a
 * statement, and those can belong to another inlined function than the instruction does. */
#include "profile/dwarf/inlines.h"

#include <dwarf.h>
#include <stdlib.h>

#include "profile/dwarf/debug_file.h"
#include "profile/dwarf/die_names.h"

/* Something in the profile that has an offset. Until its object proves to have DWARF, a counter stands for
 * all its items. */
struct use {
    uint32_t object;
    enum use_kind { USE_COUNTER, USE_ITEM, USE_EDGE, USE_ENTRY } kind;
    uint32_t id, address;
    uint64_t offset;
};

struct address {
    uint64_t offset;
    uint32_t claimant; /* the serial number of the innermost DIE so far, or 0 */
    uint32_t scope, position;
    uint32_t nameless; /* a function that starts here and had no symbol, or 0 */
    bool has_unit;
};

struct pending_die {
    Dwarf_Die die;
    uint32_t function_serial, parent_scope;
};

struct resolver {
    struct profile *profile;
    uint32_t object;
    struct address *addresses;
    uint32_t address_count, serial;
    GHashTable *files, *functions; /* by libdw's pointer to the path, and to the abstract DIE */
    GArray *pending;
    struct die_names *names;
};

static uint32_t first_at(const struct resolver *resolver, uint64_t offset)
{
    uint32_t low = 0, high = resolver->address_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (resolver->addresses[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Visits the addresses in a DIE's ranges. Start with all but `die` zero. */
struct cursor {
    Dwarf_Die *die;
    ptrdiff_t range;
    Dwarf_Addr base, end;
    uint32_t index;
};

static struct address *next_address(const struct resolver *resolver, struct cursor *cursor)
{
    while (cursor->index == resolver->address_count ||
           resolver->addresses[cursor->index].offset >= cursor->end) {
        Dwarf_Addr start;
        cursor->range = dwarf_ranges(cursor->die, cursor->range, &cursor->base, &start, &cursor->end);
        if (cursor->range <= 0)
            return NULL;
        /* Linkers move the ranges of the code that they discard to 0 or 1. */
        cursor->index = start <= 1 ? resolver->address_count : first_at(resolver, start);
    }
    return &resolver->addresses[cursor->index++];
}

static uint32_t intern_path(struct resolver *resolver, Dwarf_Die *unit, const char *path)
{
    void *known;
    if (!path)
        return 0;
    if (g_hash_table_lookup_extended(resolver->files, path, NULL, &known))
        return GPOINTER_TO_UINT(known);
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    bool is_whole =
        *path == '/' || !folder || (g_str_has_prefix(path, folder) && path[strlen(folder)] == '/');
    g_autofree char *whole = is_whole ? g_strdup(path) : g_build_filename(folder, path, NULL);
    uint32_t file = profile_intern_file(resolver->profile, whole);
    g_hash_table_insert(resolver->files, (void *)path, GUINT_TO_POINTER(file));
    return file;
}

/* The file that an attribute gives as an index into its own unit's table. */
static uint32_t file_of(struct resolver *resolver, Dwarf_Attribute *attribute)
{
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(attribute, &index) != 0 ||
        !dwarf_cu_die(attribute->cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return 0;
    return intern_path(resolver, &unit, dwarf_filesrc(files, index, NULL, NULL));
}

static uint32_t number_of(Dwarf_Attribute *attribute)
{
    Dwarf_Word number;
    return dwarf_formudata(attribute, &number) == 0 ? number : 0;
}

static const char *name_of(struct resolver *resolver, Dwarf_Die *function)
{
    return profile_text(resolver->profile, die_names_function(resolver->names, function));
}

static uint32_t inlined_function(struct resolver *resolver, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin = *call;
    dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), &origin);
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(resolver->functions, origin.addr));
    if (id)
        return id;
    struct function function = {
        .name = name_of(resolver, &origin), .object = resolver->object, .kind = FUNCTION_INLINED};
    function.file = file_of(resolver, dwarf_attr_integrate(&origin, DW_AT_decl_file, &attribute));
    function.line = number_of(dwarf_attr_integrate(&origin, DW_AT_decl_line, &attribute));
    /* It has no entry, so the place of its definition tells it from others of the same name. */
    g_autofree char *file_name = g_path_get_basename(profile_file(resolver->profile, function.file));
    function.offset = (uint64_t)g_str_hash(file_name) << 32 | function.line;
    id = profile_intern_function(resolver->profile, &function);
    g_hash_table_insert(resolver->functions, origin.addr, GUINT_TO_POINTER(id));
    return id;
}

static uint32_t inlined_scope(struct resolver *resolver, Dwarf_Die *call, uint32_t parent)
{
    Dwarf_Attribute attribute;
    struct scope scope = {.parent = parent, .function = inlined_function(resolver, call)};
    uint32_t file = file_of(resolver, dwarf_attr(call, DW_AT_call_file, &attribute));
    scope.position = profile_intern_position(resolver->profile, file,
                                             number_of(dwarf_attr(call, DW_AT_call_line, &attribute)));
    return rows_intern(&resolver->profile->scopes, &scope);
}

/* Makes `entry` describe the DIE as a parent, and returns whether it claimed anything. */
static bool claim(struct resolver *resolver, struct pending_die *entry, bool is_inlined)
{
    uint32_t serial = ++resolver->serial, scope = 0;
    uint32_t from = is_inlined ? entry->function_serial : 0;
    bool has_claimed = false;
    struct cursor cursor = {.die = &entry->die};
    for (struct address *address; (address = next_address(resolver, &cursor));) {
        /* DIEs are numbered in preorder, so a number from the real function's on is of a frame inside it. */
        if (is_inlined ? address->claimant < from : address->claimant != 0)
            continue;
        if (is_inlined && !scope)
            scope = inlined_scope(resolver, &entry->die, entry->parent_scope);
        if (!is_inlined && address->nameless)
            profile_function(resolver->profile, address->nameless)->name = name_of(resolver, &entry->die);
        address->claimant = serial;
        address->scope = scope;
        has_claimed = true;
    }
    if (!is_inlined)
        entry->function_serial = has_claimed ? serial : 0;
    entry->parent_scope = scope;
    return has_claimed;
}

static bool may_hold_code(int tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module ||
           tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static void walk_unit(struct resolver *resolver, Dwarf_Die *unit)
{
    GArray *pending = resolver->pending;
    struct pending_die entry = {0};
    if (dwarf_child(unit, &entry.die) == 0)
        g_array_append_val(pending, entry);
    while (pending->len > 0) {
        struct pending_die *top = &g_array_index(pending, struct pending_die, pending->len - 1);
        entry = *top;
        if (dwarf_siblingof(&entry.die, &top->die) != 0)
            pending->len--;
        int tag = dwarf_tag(&entry.die);
        bool descends = may_hold_code(tag);
        if (tag == DW_TAG_inlined_subroutine) {
            descends = entry.function_serial && claim(resolver, &entry, true);
        } else if (tag == DW_TAG_subprogram) {
            /* Even a function that never ran may hold a lambda that did. */
            descends = !dwarf_hasattr(&entry.die, DW_AT_declaration);
            if (descends)
                claim(resolver, &entry, false);
        }
        Dwarf_Die parent = entry.die;
        if (descends && dwarf_child(&parent, &entry.die) == 0)
            g_array_append_val(pending, entry);
    }
}

/* Returns whether the unit covers any address that no earlier unit did. */
static bool read_lines(struct resolver *resolver, Dwarf_Die *unit)
{
    bool is_needed = false;
    struct cursor cursor = {.die = unit};
    for (struct address *address; (address = next_address(resolver, &cursor));) {
        if (address->has_unit)
            continue;
        address->has_unit = is_needed = true;
        Dwarf_Line *row = dwarf_getsrc_die(unit, address->offset);
        int line;
        if (row && dwarf_lineno(row, &line) == 0)
            address->position = profile_intern_position(
                resolver->profile, intern_path(resolver, unit, dwarf_linesrc(row, NULL, NULL)), line);
    }
    return is_needed;
}

static void read_units(struct resolver *resolver, Dwarf *dwarf)
{
    Dwarf_Die unit, split;
    uint8_t type;
    for (Dwarf_CU *handle = NULL; dwarf_get_units(dwarf, handle, &handle, NULL, &type, &unit, NULL) == 0;) {
        if ((type != DW_UT_compile && type != DW_UT_skeleton) || !read_lines(resolver, &unit))
            continue;
        if (type == DW_UT_compile)
            walk_unit(resolver, &unit);
        else if (dwarf_cu_info(handle, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0 && split.addr)
            walk_unit(resolver, &split);
        else
            profile_warn(resolver->profile,
                         "a .dwo file of %s is missing, so some inlined functions are not shown",
                         profile_object(resolver->profile, resolver->object)->path);
    }
}

static void apply(struct profile *profile, const struct use *use, const struct address *address)
{
    if (!address->has_unit)
        return;
    if (use->kind == USE_ITEM) {
        profile_item(profile, use->id)->scope = address->scope;
        profile_item(profile, use->id)->position = address->position;
    } else if (use->kind == USE_EDGE) {
        profile_edge(profile, use->id)->scope = address->scope;
        profile_edge(profile, use->id)->position = address->position;
    } else {
        uint32_t position = address->position;
        for (uint32_t scope = address->scope; scope; scope = profile_scope(profile, scope)->parent)
            position = profile_scope(profile, scope)->position;
        if (position) {
            profile_function(profile, use->id)->file = profile_position(profile, position)->file;
            profile_function(profile, use->id)->line = profile_position(profile, position)->line;
        }
    }
}

static int compare_uses(const void *left, const void *right)
{
    uint64_t first = ((const struct use *)left)->offset, second = ((const struct use *)right)->offset;
    return (first > second) - (first < second);
}

static void resolve_uses(struct profile *profile, Dwarf *dwarf, struct use *uses, uint32_t count)
{
    g_autofree struct address *addresses = rows_allocate(count, sizeof *addresses);
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL), functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(struct pending_die));
    struct resolver resolver = {.profile = profile,
                                .object = uses->object,
                                .addresses = addresses,
                                .files = files,
                                .functions = functions,
                                .pending = pending,
                                .names = die_names_new()};
    qsort(uses, count, sizeof *uses, compare_uses);
    for (uint32_t index = 0; index < count; index++) {
        if (index == 0 || uses[index].offset != uses[index - 1].offset)
            addresses[resolver.address_count++].offset = uses[index].offset;
        uses[index].address = resolver.address_count - 1;
        if (uses[index].kind == USE_ENTRY && profile_is_nameless(profile, uses[index].id))
            addresses[uses[index].address].nameless = uses[index].id;
    }
    read_units(&resolver, dwarf);
    for (uint32_t index = 0; index < count; index++)
        apply(profile, &uses[index], &addresses[uses[index].address]);
    die_names_free(resolver.names);
}

static void resolve_object(struct profile *profile, Dwarf *dwarf, const struct use *listed, uint32_t count)
{
    struct rows uses;
    rows_init(&uses, sizeof(struct use), 0);
    for (const struct use *use = listed; use < listed + count; use++) {
        if (use->kind != USE_COUNTER) {
            *(struct use *)rows_add(&uses) = *use;
            continue;
        }
        const struct counter *counter = profile_counter(profile, use->id);
        for (uint32_t item = counter->first_item; item < counter->first_item + counter->item_count; item++)
            *(struct use *)rows_add(&uses) =
                (struct use){use->object, USE_ITEM, item, 0, profile_item(profile, item)->offset};
    }
    if (uses.end > 1)
        resolve_uses(profile, dwarf, rows_at(&uses, 1), uses.end - 1);
    rows_clear(&uses);
}

static void list_use(const struct profile *profile, struct rows *uses, uint32_t function_id,
                     enum use_kind kind, uint32_t id, uint64_t offset)
{
    const struct function *function = profile_function(profile, function_id);
    if (function->kind == FUNCTION_CODE && !profile_object(profile, function->object)->resolved)
        *(struct use *)rows_add(uses) = (struct use){function->object, kind, id, 0, offset};
}

static void list_uses(const struct profile *profile, struct rows *uses)
{
    for (uint32_t id = 1; id < profile->functions.end; id++)
        list_use(profile, uses, id, USE_ENTRY, id, profile_function(profile, id)->offset);
    for (uint32_t id = 1; id < profile->edges.end; id++) {
        const struct edge *edge = profile_edge(profile, id);
        if (edge->site)
            list_use(profile, uses, edge->caller, USE_EDGE, id, edge->site);
    }
    for (uint32_t id = 1; id < profile->counters.end; id++)
        list_use(profile, uses, profile_counter(profile, id)->function, USE_COUNTER, id, 0);
}

void inlines_resolve(struct profile *profile, char *const *folders)
{
    if (!profile->has_paths)
        return;
    struct rows uses;
    rows_init(&uses, sizeof(struct use), 0);
    list_uses(profile, &uses);
    g_autofree uint32_t *starts = rows_group(&uses, offsetof(struct use, object), profile->objects.end);
    for (uint32_t id = 1; id < profile->objects.end; id++) {
        struct object *object = profile_object(profile, id);
        if (object->resolved || *object->path == '<')
            continue;
        struct debug_file file;
        g_autoptr(GError) error = NULL;
        object->resolved = debug_file_open(&file, object, folders, &error);
        if (error)
            profile_warn(profile, "%s, so its inlined functions are not shown", error->message);
        if (file.dwarf)
            resolve_object(profile, file.dwarf, rows_at(&uses, starts[id]), starts[id + 1] - starts[id]);
        debug_file_close(&file);
    }
    rows_clear(&uses);
    rows_rekey(&profile->edges);
    rows_rekey(&profile->functions);
}
