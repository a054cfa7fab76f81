/* An object's executed offsets are sorted once, and given to scopes_find. Their lines are read again too,
 * since the profile may have been recorded where the debug file was not at hand. */
#include "profile/dwarf/inlines.h"

#include <stdlib.h>

#include "profile/dwarf/scopes.h"

/* Something in the profile that has an offset. Until its object proves to have DWARF, a counter stands for
 * all its items. */
struct use {
    uint32_t object;
    enum use_kind { USE_COUNTER, USE_ITEM, USE_EDGE, USE_ENTRY } kind;
    uint32_t id, place;
    uint64_t offset;
};

struct resolver {
    struct profile *profile;
    uint32_t object;
    GHashTable *files; /* their ids, by the pointer to the path */
};

static uint32_t intern_file(struct resolver *resolver, const char *path)
{
    uint32_t file = GPOINTER_TO_UINT(g_hash_table_lookup(resolver->files, path));
    if (path && !file) {
        file = profile_intern_file(resolver->profile, path);
        g_hash_table_insert(resolver->files, (void *)path, GUINT_TO_POINTER(file));
    }
    return file;
}

static uint32_t intern_position(struct resolver *resolver, struct source_line line)
{
    return profile_intern_position(resolver->profile, intern_file(resolver, line.path), line.line);
}

static uint32_t intern_function(struct resolver *resolver, const struct inlined_function *inlined)
{
    struct function function = {.name = profile_text(resolver->profile, inlined->name.readable),
                                .offset = inlined->key,
                                .object = resolver->object,
                                .kind = FUNCTION_INLINED,
                                .file = intern_file(resolver, inlined->definition.path),
                                .line = inlined->definition.line};
    return profile_intern_function(resolver->profile, &function);
}

/* The instances of a generic Rust function are one function, which has the plain name of each as an alias. */
static void set_aliases(struct profile *profile, const struct scopes *scopes, const uint32_t *functions)
{
    g_autoptr(GHashTable) sets = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    for (uint32_t number = 1; number < scopes->functions->len; number++) {
        const char *plain = scopes_function(scopes, number)->name.plain;
        GHashTable *names = g_hash_table_lookup(sets, GUINT_TO_POINTER(functions[number]));
        if (plain && !names)
            g_hash_table_insert(sets, GUINT_TO_POINTER(functions[number]),
                                names = g_hash_table_new(g_str_hash, g_str_equal));
        if (plain)
            g_hash_table_add(names, (char *)plain);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, sets);
    for (void *function, *names; g_hash_table_iter_next(&each, &function, &names);) {
        g_autofree char **list = (char **)g_hash_table_get_keys_as_array(names, NULL);
        g_autofree char *text = g_strjoinv("\n", list);
        profile_function(profile, GPOINTER_TO_UINT(function))->aliases = profile_text(profile, text);
    }
}

/* Returns the profile's scope for each inlined call. */
static uint32_t *intern_scopes(struct resolver *resolver, const struct scopes *scopes)
{
    g_autofree uint32_t *functions = g_new0(uint32_t, scopes->functions->len);
    for (uint32_t number = 1; number < scopes->functions->len; number++)
        functions[number] = intern_function(resolver, scopes_function(scopes, number));
    set_aliases(resolver->profile, scopes, functions);
    uint32_t *ids = g_new0(uint32_t, scopes->calls->len);
    for (uint32_t number = 1; number < scopes->calls->len; number++) {
        const struct inlined_call *call = scopes_call(scopes, number);
        struct scope scope = {ids[call->parent], functions[call->function],
                              intern_position(resolver, call->site)};
        ids[number] = rows_intern(&resolver->profile->scopes, &scope);
    }
    return ids;
}

static void apply(struct profile *profile, const struct use *use, uint32_t scope, uint32_t position)
{
    if (use->kind == USE_ITEM) {
        profile_item(profile, use->id)->scope = scope;
        profile_item(profile, use->id)->position = position;
    } else if (use->kind == USE_EDGE) {
        profile_edge(profile, use->id)->scope = scope;
        profile_edge(profile, use->id)->position = position;
    } else {
        for (; scope; scope = profile_scope(profile, scope)->parent)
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

static void resolve_uses(struct profile *profile, struct debug_file *file, struct use *uses, uint32_t count)
{
    g_autofree struct place *places = rows_allocate(count, sizeof *places);
    uint32_t place_count = 0;
    qsort(uses, count, sizeof *uses, compare_uses);
    for (uint32_t index = 0; index < count; index++) {
        if (index == 0 || uses[index].offset != uses[index - 1].offset)
            places[place_count++].offset = uses[index].offset;
        uses[index].place = place_count - 1;
        if (uses[index].kind == USE_ENTRY && profile_is_nameless(profile, uses[index].id))
            places[place_count - 1].wants_name = true;
    }
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    struct resolver resolver = {profile, uses->object, files};
    struct scopes scopes = scopes_find(file, places, place_count);
    g_autofree uint32_t *scope_ids = intern_scopes(&resolver, &scopes);
    for (const struct use *use = uses; use < uses + count; use++) {
        const struct place *place = &places[use->place];
        struct source_line line = debug_file_line(file, use->offset);
        if (use->kind == USE_ENTRY && place->name && profile_is_nameless(profile, use->id))
            profile_function(profile, use->id)->name = profile_text(profile, place->name);
        if (line.path || place->call)
            apply(profile, use, scope_ids[place->call], intern_position(&resolver, line));
    }
    scopes_clear(&scopes);
    debug_file_warn_of_damage(file);
}

static void resolve_object(struct profile *profile, struct debug_file *file, const struct use *listed,
                           uint32_t count)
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
        resolve_uses(profile, file, rows_at(&uses, 1), uses.end - 1);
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

static void warn(void *profile, const char *message)
{
    profile_warn(profile, "%s", message);
}

void inlines_resolve(struct profile *profile, struct debug_search search, struct kept_files *kept)
{
    search.warn = warn;
    search.data = profile;
    if (!profile->has_paths)
        return;
    struct kept_files *own = kept ? NULL : kept_files_new(1);
    struct rows uses;
    rows_init(&uses, sizeof(struct use), 0);
    list_uses(profile, &uses);
    g_autofree uint32_t *starts = rows_group(&uses, offsetof(struct use, object), profile->objects.end);
    for (uint32_t id = 1; id < profile->objects.end; id++) {
        struct object *object = profile_object(profile, id);
        if (object->resolved || *object->path == '<')
            continue;
        g_autoptr(GError) error = NULL;
        struct debug_file *file = kept_files_open(kept ? kept : own, object, &search, &error);
        object->resolved = file;
        if (error)
            profile_warn(profile, "%s, so its inlined functions are not shown", error->message);
        if (file && file->dwarf)
            resolve_object(profile, file, rows_at(&uses, starts[id]), starts[id + 1] - starts[id]);
    }
    g_clear_pointer(&own, kept_files_free);
    rows_clear(&uses);
    rows_rekey(&profile->edges);
    rows_rekey(&profile->functions);
}
