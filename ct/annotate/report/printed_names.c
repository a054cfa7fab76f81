/* The functions that have been asked for are sorted by what is printed, so that those alike are neighbours.
 */
#include "annotate/report/printed_names.h"

#include <inttypes.h>

#include "annotate/report/frames.h"
#include "annotate/report/printed_paths.h"
#include "annotate/text/distinguish.h"
#include "profile/paths.h"
#include "profile/scripts.h"

struct entry {
    const struct profile *profile;
    uint32_t function;             /* the end of the key */
    const char *short_text, *text; /* before and after settling */
};

struct printed_names {
    bool full;
    struct rows entries;
    GStringChunk *texts; /* equal texts have one address */
};

struct printed_names *printed_names_new(bool full)
{
    struct printed_names *names = g_new(struct printed_names, 1);
    *names = (struct printed_names){.full = full, .texts = g_string_chunk_new(1 << 14)};
    rows_init(&names->entries, sizeof(struct entry), offsetof(struct entry, function) + sizeof(uint32_t));
    return names;
}

void printed_names_free(struct printed_names *names)
{
    rows_clear(&names->entries);
    g_string_chunk_free(names->texts);
    g_free(names);
}

static const struct function *function_of(const struct entry *entry)
{
    return profile_function(entry->profile, entry->function);
}

const char *printed_name(struct printed_names *names, const struct profile *profile, uint32_t function)
{
    struct entry *entry =
        rows_get(&names->entries, &(struct entry){.profile = profile, .function = function});
    if (!entry->text) {
        g_autofree char *text = frames_name(function_of(entry), names->full);
        entry->text = entry->short_text = g_string_chunk_insert_const(names->texts, text);
    }
    return entry->text;
}

/* Labels and inlined functions have a tag, so each kind is told apart only from its own. */
static int tag_of(const struct entry *entry)
{
    enum function_kind kind = function_of(entry)->kind;
    return kind == FUNCTION_INLINED || kind == FUNCTION_LABEL ? (int)kind : -1;
}

static gint compare_entries(gconstpointer left, gconstpointer right)
{
    const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;
    if (a->text != b->text)
        return strcmp(a->text, b->text);
    return tag_of(a) != tag_of(b) ? tag_of(a) - tag_of(b)
                                  : strcmp(function_of(a)->name, function_of(b)->name);
}

/* Changes the texts of several entries that are printed alike, and returns whether it did. They come in order
 * of their whole names. */
typedef bool group_renamer(struct printed_names *names, struct entry **group, guint count);

static bool rename_groups(struct printed_names *names, group_renamer *rename)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(names->entries.end);
    for (uint32_t id = 1; id < names->entries.end; id++)
        g_ptr_array_add(sorted, rows_at(&names->entries, id));
    g_ptr_array_sort(sorted, compare_entries);
    struct entry **all = (struct entry **)sorted->pdata;
    bool changed = false;
    for (guint first = 0, end = 0; first < sorted->len; first = end) {
        while (end < sorted->len && all[end]->text == all[first]->text &&
               tag_of(all[end]) == tag_of(all[first]))
            end++;
        if (end - first > 1)
            changed |= rename(names, all + first, end - first);
    }
    return changed;
}

static bool add_differences(struct printed_names *names, struct entry **group, guint count)
{
    g_autofree const char **wholes = g_new(const char *, count);
    g_autofree guint *indexes = g_new(guint, count);
    guint distinct = 0, in_python = 0;
    for (guint i = 0; i < count; i++) {
        const char *whole = function_of(group[i])->name;
        if (!distinct || strcmp(whole, wholes[distinct - 1]) != 0)
            wholes[distinct++] = whole;
        indexes[i] = distinct - 1;
        in_python += g_strcmp0(scripts_language(whole), "Python") == 0;
    }
    /* Python's names differ only in their files, which are a report's places. */
    if (distinct == 1 || in_python == count)
        return false;
    g_auto(GStrv) texts = distinguish(wholes, distinct);
    for (guint i = 0; i < count; i++)
        group[i]->text = g_string_chunk_insert_const(names->texts, texts[indexes[i]]);
    return true;
}

/* Where a function is, as far as a column of places shows it. */
struct place {
    uint32_t object, file, line; /* the key */
    uint32_t count;
};

static struct place *find_place(struct rows *places, const struct function *function)
{
    return rows_get(places, &(struct place){function->object, function->file, function->line, 0});
}

/* Rust's legacy names leave out a generic function's arguments, so its instances differ in nothing else. */
static bool add_offsets(struct printed_names *names, struct entry **group, guint count)
{
    struct rows places;
    rows_init(&places, sizeof(struct place), offsetof(struct place, count));
    for (guint i = 0; i < count; i++)
        if (group[i]->profile == group[0]->profile)
            find_place(&places, function_of(group[i]))->count++;
    bool changed = false;
    for (guint i = 0; i < count; i++) {
        const struct function *function = function_of(group[i]);
        if (function->kind != FUNCTION_CODE || !group[i]->profile->has_paths ||
            group[i]->profile != group[0]->profile || find_place(&places, function)->count < 2)
            continue;
        g_autofree char *text = g_strdup_printf("%s (0x%" PRIx64 ")", group[i]->text, function->offset);
        group[i]->text = g_string_chunk_insert_const(names->texts, text);
        changed = true;
    }
    rows_clear(&places);
    return changed;
}

bool printed_names_settle(struct printed_names *names)
{
    /* A report may settle again after asking for more names, and those may collide with the earlier ones. */
    for (uint32_t id = 1; id < names->entries.end; id++) {
        struct entry *entry = rows_at(&names->entries, id);
        entry->text = entry->short_text;
    }
    bool changed = rename_groups(names, add_differences);
    return rename_groups(names, add_offsets) || changed;
}

void printed_names_settle_calls(struct printed_names *names, const struct profile *profile,
                                const struct timeline *timeline)
{
    for (const struct slice *slice = timeline->slices; slice < timeline->slices + timeline->slice_count;
         slice++)
        if (slice->interval.kind == INTERVAL_CALL)
            printed_name(names, profile, slice->interval.function);
    printed_names_settle(names);
}

/* What a name's place has besides its file. */
enum { WITH_OBJECT = 1, WITH_LINE = 2, WITH_BOTH = WITH_OBJECT | WITH_LINE };

static char *name_with_place(const struct entry *entry, struct printed_paths *paths, int detail)
{
    const struct function *function = function_of(entry);
    const char *object = printed_path(paths, profile_object(entry->profile, function->object)->path);
    if (!function->file)
        return *object ? g_strdup_printf("%s (%s)", entry->text, object) : g_strdup(entry->text);
    GString *text = g_string_new(entry->text);
    g_string_append_printf(text, " (%s", printed_path(paths, profile_file(entry->profile, function->file)));
    if (detail & WITH_LINE)
        g_string_append_printf(text, ":%u", function->line);
    if (detail & WITH_OBJECT && *object)
        g_string_append_printf(text, " in %s", object);
    return g_string_free(g_string_append_c(text, ')'), false);
}

static guint count_distinct(struct entry **group, guint count, struct printed_paths *paths, int detail)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++)
        g_hash_table_add(texts, name_with_place(group[i], paths, detail));
    return g_hash_table_size(texts);
}

/* Adds the least detail that tells apart as many of the names as can be. */
static bool add_places(struct printed_names *names, struct entry **group, guint count)
{
    struct printed_paths *paths = printed_paths_new();
    if (count_distinct(group, count, paths, 0) < count)
        printed_paths_settle(paths);
    guint most = count_distinct(group, count, paths, WITH_BOTH);
    int detail = 0;
    while (detail < WITH_BOTH && count_distinct(group, count, paths, detail) < most)
        detail++;
    for (guint i = 0; i < count; i++) {
        g_autofree char *text = name_with_place(group[i], paths, detail);
        group[i]->text = g_string_chunk_insert_const(names->texts, text);
    }
    printed_paths_free(paths);
    return true;
}

void printed_names_add_places(struct printed_names *names)
{
    rename_groups(names, add_places);
}
