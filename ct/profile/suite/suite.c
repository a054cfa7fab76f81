/* In an index every name and value is a C string in quotes, so that any bytes survive. */
#define _GNU_SOURCE
#include "profile/suite/suite.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "profile/profile.h"
#include "profile/suite/sections.h"

#define INDEX_PREFIX "benchmarks"
#define INDEX_SUFFIX ".index"

enum { INDEX_VERSION = 1 };

static void free_entry(gpointer pointer)
{
    struct suite_entry *entry = pointer;
    g_free(entry->name);
    g_free(entry->folder);
    g_free(entry->profile);
    g_free(entry->failure);
    g_ptr_array_unref(entry->limits);
    g_free(entry);
}

struct suite *suite_new(void)
{
    struct suite *suite = g_new0(struct suite, 1);
    suite->entries = g_ptr_array_new_with_free_func(free_entry);
    suite->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    suite->sources = g_ptr_array_new_with_free_func(g_free);
    suite->shards = g_array_new(false, false, sizeof(uint32_t));
    return suite;
}

void suite_free(struct suite *suite)
{
    g_hash_table_unref(suite->by_name);
    g_ptr_array_unref(suite->entries);
    g_ptr_array_unref(suite->sources);
    g_array_unref(suite->shards);
    g_free(suite);
}

struct suite_entry *suite_find(const struct suite *suite, const char *name)
{
    return g_hash_table_lookup(suite->by_name, name);
}

struct suite_entry *suite_add(struct suite *suite, const char *name)
{
    g_assert(!suite_find(suite, name));
    struct suite_entry *entry = g_new0(struct suite_entry, 1);
    entry->name = g_strdup(name);
    entry->limits = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(suite->entries, entry);
    g_hash_table_insert(suite->by_name, entry->name, entry);
    return entry;
}

char *suite_limit_subject(const char *limit, const char *usual)
{
    size_t length = strlen(limit);
    while (length && !strchr(":=", limit[length - 1]))
        length--;
    return length ? g_strndup(limit, length - 1) : g_strdup(usual);
}

static void append_quoted(GString *index, const char *before, const char *text, const char *after)
{
    g_autofree char *escaped = g_strescape(text, NULL);
    g_string_append_printf(index, "%s\"%s\"%s\n", before, escaped, after);
}

bool suite_write_index(const struct suite *suite, const char *folder, uint32_t shard, uint32_t shard_count,
                       GError **error)
{
    g_autoptr(GString) index = g_string_new("# Written by ctrace_bench, for ctrace_annotate.\n");
    g_string_append_printf(index, "version = \"%d\"\nshard = \"%u/%u\"\nbenchmarks = \"%u\"\n", INDEX_VERSION,
                           shard, shard_count, suite->entries->len);
    for (guint i = 0; i < suite->sources->len; i++)
        append_quoted(index, "source = ", suite->sources->pdata[i], "");
    for (guint i = 0; i < suite->entries->len; i++) {
        const struct suite_entry *entry = suite->entries->pdata[i];
        append_quoted(index, "\n[", entry->name, "]");
        if (entry->iterations)
            g_string_append_printf(index, "iterations = \"%" PRIu64 "\"\n", entry->iterations);
        for (guint limit = 0; limit < entry->limits->len; limit++)
            append_quoted(index, "fail-above = ", entry->limits->pdata[limit], "");
        append_quoted(index, entry->profile ? "profile = " : "failure = ",
                      entry->profile ? entry->profile : entry->failure, "");
    }
    g_autofree char *share =
        shard_count > 1 ? g_strdup_printf("-%u-of-%u", shard, shard_count) : g_strdup("");
    g_autofree char *path = g_strconcat(folder, "/" INDEX_PREFIX, share, INDEX_SUFFIX, NULL);
    return g_file_set_contents(path, index->str, (gssize)index->len, error);
}

bool suite_is_index_name(const char *name)
{
    return g_str_has_prefix(name, INDEX_PREFIX) && g_str_has_suffix(name, INDEX_SUFFIX);
}

/* The state of reading one index. */
struct index {
    struct suite *suite;
    const char *folder;
    struct suite_entry *entry; /* NULL before the first heading */
    guint64 promised;          /* how many benchmarks it says that it has */
};

static gint compare_numbers(gconstpointer left, gconstpointer right)
{
    return (int)*(const uint32_t *)left - (int)*(const uint32_t *)right;
}

static const char *take_shard(struct suite *suite, const char *text)
{
    uint32_t shard, count;
    if (sscanf(text, "%4u/%4u", &shard, &count) != 2 || !shard || shard > count || count > SUITE_MOST_SHARDS)
        return "this is no shard";
    if (suite->shard_count && suite->shard_count != count)
        return "the other folders were split into another number of shards";
    suite->shard_count = count;
    if (!g_array_binary_search(suite->shards, &shard, compare_numbers, NULL))
        g_array_sort(g_array_append_val(suite->shards, shard), compare_numbers);
    return NULL;
}

/* Returns what is wrong with the line, or NULL. A key that it does not know is from a later release. */
static const char *take_line(struct index *index, const char *key, const char *value)
{
    struct suite_entry *entry = index->entry;
    guint64 number = 0;
    bool is_number = g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT64, &number, NULL);
    if (!key && suite_find(index->suite, value))
        return "another folder has this benchmark too; name one result, or the shards of one";
    if (!key) {
        index->entry = suite_add(index->suite, value);
        index->entry->folder = g_strdup(index->folder);
    } else if (g_str_equal(key, "version") && number != INDEX_VERSION) {
        return "this version needs a newer ctrace";
    } else if (g_str_equal(key, "shard")) {
        return take_shard(index->suite, value);
    } else if (g_str_equal(key, "benchmarks") && is_number) {
        index->promised = number;
    } else if (g_str_equal(key, "source")) {
        g_ptr_array_add(index->suite->sources, g_strdup(value));
    } else if (entry && g_str_equal(key, "iterations")) {
        entry->iterations = number;
        return number ? NULL : "this is no count of iterations";
    } else if (entry && g_str_equal(key, "fail-above")) {
        g_ptr_array_add(entry->limits, g_strdup(value));
    } else if (entry && (g_str_equal(key, "profile") || g_str_equal(key, "failure"))) {
        if (entry->profile || entry->failure || (g_str_equal(key, "profile") && strchr(value, '/')))
            return "a benchmark has one profile, which is in this folder, or one failure";
        *(g_str_equal(key, "profile") ? &entry->profile : &entry->failure) = g_strdup(value);
        index->promised--;
    }
    return NULL;
}

static bool read_index(struct suite *suite, const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GArray) lines = sections_read(path, error);
    struct index index = {suite, folder, NULL, G_MAXUINT64};
    guint first = suite->entries->len;
    for (guint i = 0; lines && i < lines->len; i++) {
        const struct section_line *line = &g_array_index(lines, struct section_line, i);
        size_t length = strlen(line->value);
        bool is_quoted = length >= 2 && line->value[0] == '"' && line->value[length - 1] == '"' &&
                         !g_regex_match_simple("(?<!\\\\)(\\\\\\\\)*\\\\\"$", line->value, G_REGEX_RAW, 0);
        g_autofree char *inside = g_strndup(line->value + is_quoted, is_quoted ? length - 2 : 0);
        g_autofree char *value = g_strcompress(inside);
        const char *fault = is_quoted ? take_line(&index, line->key, value) : "the quotes are missing";
        if (fault) {
            g_set_error(error, PROFILE_ERROR, 0, "%s:%u: %.80s: %s", path, line->number, line->value, fault);
            return false;
        }
    }
    bool is_whole = !index.promised && suite->shard_count;
    for (guint i = first; i < suite->entries->len; i++) {
        const struct suite_entry *entry = suite->entries->pdata[i];
        is_whole &= entry->profile || entry->failure;
    }
    if (lines && !is_whole)
        g_set_error(error, PROFILE_ERROR, 0, "%s is incomplete", path);
    return lines && is_whole;
}

/* Returns how many indexes it read. */
static guint read_folder(struct suite *suite, const char *path, bool looks_inside, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    guint count = 0;
    for (const char *name; !*error && (name = g_dir_read_name(folder));)
        count += suite_is_index_name(name) && read_index(suite, path, name, error);
    if (*error || count || !looks_inside)
        return count;
    g_dir_rewind(folder);
    for (const char *name; !*error && (name = g_dir_read_name(folder));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        if (*name != '.' && g_file_test(inner, G_FILE_TEST_IS_DIR))
            count += read_folder(suite, inner, false, error);
    }
    return count;
}

/* Numbers in names are compared as numbers, so that sort/8 comes before sort/64. */
static gint compare_entries(gconstpointer left, gconstpointer right)
{
    return strverscmp((*(struct suite_entry *const *)left)->name,
                      (*(struct suite_entry *const *)right)->name);
}

struct suite *suite_read(char *const *folders, GError **error)
{
    g_autoptr(Suite) suite = suite_new();
    GError *failure = NULL;
    for (; *folders && !failure; folders++)
        if (!read_folder(suite, *folders, true, &failure) && !failure)
            g_set_error(&failure, PROFILE_ERROR, 0, "%s is a folder, but not one that ctrace_bench wrote",
                        *folders);
    if (failure) {
        g_propagate_error(error, failure);
        return NULL;
    }
    g_ptr_array_sort(suite->entries, compare_entries);
    return g_steal_pointer(&suite);
}
