/* Sorted, the names form a trie, and a name needs just the bytes at which its path through that trie forks.
 * The word around each fork is marked to be shown, and each part that holds a marked word is then put back.
 */
#include "annotate/text/distinguish.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "profile/names.h"

/* A part up to the first length is shown whole, unless it has template arguments within it, which are most
 * often defaults such as an allocator. An ellipsis stands only for more than the second length. */
enum { LONGEST_WHOLE_PART = 32, LONGEST_BRIDGE = 6 };

struct entry {
    size_t index; /* in the caller's list */
    const char *name;
    uint8_t *parts;
    bool *is_shown;        /* by byte */
    size_t start;          /* past the return type, which differs only where the template's arguments do */
    size_t fork;           /* how many bytes from `start` on it shares with the entry before */
    size_t earlier, later; /* the nearest entries with a smaller `fork`; 0 if there is none */
};

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (unsigned char)c >= 0x80;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return strcmp(a->name + a->start, b->name + b->start);
}

static void find_forks(struct entry *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct entry *entry = &entries[i];
        const char *own = entry->name + entry->start, *other = entry[-1].name + entry[-1].start;
        while (own[entry->fork] && own[entry->fork] == other[entry->fork])
            entry->fork++;
        entry->earlier = i - 1;
        while (entry->earlier && entries[entry->earlier].fork >= entry->fork)
            entry->earlier = entries[entry->earlier].earlier;
    }
    for (size_t i = count - 1; i > 0; i--) {
        struct entry *entry = &entries[i];
        entry->later = (i + 1) % count;
        while (entry->later && entries[entry->later].fork >= entry->fork)
            entry->later = entries[entry->later].later;
    }
}

static void show(struct entry *entry, size_t from, size_t to)
{
    for (; from < to; from++)
        entry->is_shown[from] = true;
}

/* Marks the word at a fork, and the rest of a qualified name that it starts. At a fork in punctuation, it
 * marks the words on both sides. */
static void show_fork(struct entry *entry, size_t fork)
{
    const char *name = entry->name;
    size_t at = entry->start + fork;
    if (!name[at] && at && entry->parts[at - 1] == SYMBOL_PARAMETERS)
        at--; /* `size()` says more than `size` does beside `size() const` */
    size_t from = at, to = at;
    while (from > 0 && entry->parts[from - 1] == entry->parts[at] && is_in_word(name[from - 1]))
        from--;
    while (name[to] && entry->parts[to] == entry->parts[at] && !is_in_word(name[to]))
        to++;
    while (name[to] && entry->parts[to] == entry->parts[at] && (is_in_word(name[to]) || name[to] == ':'))
        to++;
    show(entry, from, to);
}

static bool any_is_shown(const struct entry *entry, size_t from, size_t to)
{
    return memchr(entry->is_shown + from, true, to - from);
}

/* Appends the marked words of a part, between its brackets. */
static void append_part(GString *out, struct entry *entry, size_t from, size_t to)
{
    const char *name = entry->name;
    size_t head = from, tail = to - 1;
    while (head < to && !is_in_word(name[head]))
        head++;
    while (tail > from && !strchr(">)]", name[tail]))
        tail--;
    bool is_whole = to - from <= LONGEST_WHOLE_PART && !memchr(name + head, '<', to - head);
    show(entry, from, is_whole ? to : head);
    if (tail > from)
        show(entry, tail, to);
    for (size_t end = from; from < to; from = end) {
        while (end < to && entry->is_shown[end] == entry->is_shown[from])
            end++;
        if (entry->is_shown[from] || end - from <= LONGEST_BRIDGE)
            g_string_append_len(out, name + from, (gssize)(end - from));
        else
            g_string_append(out, SYMBOL_ELLIPSIS);
    }
}

static char *render(struct entry *entry)
{
    /* A trait's brackets are on both sides of the type, and come back together. */
    bool shows_trait = false;
    for (size_t at = 0; entry->name[at]; at++)
        shows_trait |= entry->parts[at] == SYMBOL_TRAIT && entry->is_shown[at];
    GString *out = g_string_new(NULL);
    for (size_t from = 0, to = 0; entry->name[from]; from = to) {
        uint8_t part = entry->parts[from];
        while (entry->parts[to] == part)
            to++;
        if (part & SYMBOL_SHORT)
            g_string_append_len(out, entry->name + from, (gssize)(to - from));
        else if (part == SYMBOL_TRAIT ? shows_trait : any_is_shown(entry, from, to))
            append_part(out, entry, from, to);
    }
    return g_string_free(out, false);
}

/* Names that differ in their return types alone, for one, are still alike. They are printed whole. */
static void restore_those_alike(char **printed, const char *const *names, size_t count)
{
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count; i++)
        g_hash_table_insert(uses, g_strdup(printed[i]),
                            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(uses, printed[i])) + 1));
    for (size_t i = 0; i < count; i++)
        if (GPOINTER_TO_UINT(g_hash_table_lookup(uses, printed[i])) > 1) {
            g_free(printed[i]);
            printed[i] = g_strdup(names[i]);
        }
}

char **distinguish(const char *const *names, size_t count)
{
    g_assert(count > 0);
    g_autofree struct entry *entries = g_new(struct entry, count);
    for (size_t i = 0; i < count; i++) {
        entries[i] = (struct entry){.index = i,
                                    .name = names[i],
                                    .parts = names_parse(names[i]),
                                    .is_shown = g_new0(bool, strlen(names[i]) + 1)};
        while (entries[i].parts[entries[i].start] == SYMBOL_RETURN_TYPE)
            entries[i].start++;
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    find_forks(entries, count);

    char **printed = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        struct entry *entry = &entries[i];
        for (size_t other = i; other; other = entries[other].earlier)
            show_fork(entry, entries[other].fork);
        for (size_t other = (i + 1) % count; other; other = entries[other].later)
            show_fork(entry, entries[other].fork);
        printed[entry->index] = render(entry);
        g_free(entry->parts);
        g_free(entry->is_shown);
    }
    restore_those_alike(printed, names, count);
    return printed;
}
