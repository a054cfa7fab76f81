#include "profile/compare/line_map.h"

#include <string.h>

/* A moved block starts at a line of at least this many bytes, since a lone brace matches anywhere. A changed
 * line is looked for among this many of the old ones. */
enum { TELLING_LENGTH = 8, SEARCHED_LINES = 50 };

/* One version. Equal texts have the same number, from 1. */
struct version {
    uint32_t count;
    const char **texts; /* by line */
    uint32_t *numbers;  /* by line */
    uint32_t *partners; /* by line: the map's array */
    GArray *shared;     /* the lines whose text the other version has too */
};

static void pair(struct version *old, struct version *new, uint32_t old_line, uint32_t new_line)
{
    old->partners[old_line] = new_line;
    new->partners[new_line] = old_line;
}

static struct version number_lines(const GPtrArray *lines, GHashTable *numbers)
{
    struct version version = {lines->len, g_new0(const char *, lines->len + 2),
                              g_new0(uint32_t, lines->len + 2), g_new0(uint32_t, lines->len + 2),
                              g_array_new(false, false, sizeof(uint32_t))};
    for (uint32_t line = 1; line <= lines->len; line++) {
        char *text = g_strstrip(g_strdup(lines->pdata[line - 1]));
        gpointer known, number = GUINT_TO_POINTER(g_hash_table_size(numbers) + 1);
        gpointer found;
        if (g_hash_table_lookup_extended(numbers, text, &known, &found)) {
            g_free(text);
            text = known;
            number = found;
        } else {
            g_hash_table_insert(numbers, text, number);
        }
        version.texts[line] = text;
        version.numbers[line] = GPOINTER_TO_UINT(number);
    }
    return version;
}

static void list_shared(struct version *version, const struct version *other, uint32_t number_end)
{
    g_autofree bool *in_other = g_new0(bool, number_end);
    for (uint32_t line = 1; line <= other->count; line++)
        in_other[other->numbers[line]] = true;
    for (uint32_t line = 1; line <= version->count; line++)
        if (in_other[version->numbers[line]])
            g_array_append_val(version->shared, line);
}

static uint32_t shared_line(const struct version *version, int index)
{
    return g_array_index(version->shared, uint32_t, index);
}

/* Myers's algorithm. A path uses up x old and y new lines, and its *diagonal* is x - y. For each number of
 * edits, a row holds the furthest x on each of the diagonals -edits, -edits + 2 ... edits. */
static int *reach(int *rows, int edits, int diagonal)
{
    return &rows[(size_t)edits * (edits + 1) / 2 + (diagonal + edits) / 2];
}

/* Whether the best path to this diagonal has an insertion as its last edit, rather than a deletion. */
static bool comes_by_insertion(int *rows, int edits, int diagonal)
{
    return diagonal == -edits || (diagonal != edits && *reach(rows, edits - 1, diagonal - 1) <
                                                           *reach(rows, edits - 1, diagonal + 1));
}

static int after_edit(int *rows, int edits, int diagonal)
{
    if (!edits)
        return 0;
    return comes_by_insertion(rows, edits, diagonal) ? *reach(rows, edits - 1, diagonal + 1)
                                                     : *reach(rows, edits - 1, diagonal - 1) + 1;
}

static void pair_path(struct version *old, struct version *new, int *rows, int edits, int diagonal)
{
    for (; edits >= 0; edits--) {
        for (int x = after_edit(rows, edits, diagonal); x < *reach(rows, edits, diagonal); x++)
            pair(old, new, shared_line(old, x), shared_line(new, x - diagonal));
        diagonal += comes_by_insertion(rows, edits, diagonal) ? 1 : -1;
    }
}

static bool pair_in_order(struct version *old, struct version *new)
{
    int old_count = old->shared->len, new_count = new->shared->len;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(int));
    for (int edits = 0; edits <= LINE_MAP_MOST_EDITS; edits++) {
        for (int diagonal = -edits; diagonal <= edits; diagonal += 2) {
            int x = after_edit((int *)rows->data, edits, diagonal);
            while (x < old_count && x - diagonal < new_count &&
                   old->numbers[shared_line(old, x)] == new->numbers[shared_line(new, x - diagonal)])
                x++;
            g_array_append_val(rows, x);
            if (x >= old_count && x - diagonal >= new_count) {
                pair_path(old, new, (int *)rows->data, edits, diagonal);
                return true;
            }
        }
    }
    return false;
}

/* A line that each version has just once shows where its block went. The block may have lost lines such as
 * `}` to the matching in order, and takes those back. */
static void pair_moved(struct version *old, struct version *new, uint32_t number_end)
{
    g_autofree uint32_t *counts = g_new0(uint32_t, number_end), *old_lines = g_new0(uint32_t, number_end);
    for (uint32_t line = 1; line <= old->count; line++) {
        counts[old->numbers[line]]++;
        old_lines[old->numbers[line]] = line;
    }
    for (uint32_t line = 1; line <= new->count; line++)
        counts[new->numbers[line]]++;
    for (uint32_t line = 1; line <= new->count; line++) {
        uint32_t number = new->numbers[line], from = old_lines[number], to = line;
        if (new->partners[line] || !from || counts[number] != 2 || strlen(new->texts[line]) < TELLING_LENGTH)
            continue;
        while (to > 1 && old->numbers[from - 1] == new->numbers[to - 1] && !new->partners[to - 1])
            from--, to--;
        for (; to <= new->count && old->numbers[from] == new->numbers[to]; from++, line = to++) {
            old->partners[new->partners[to]] = new->partners[old->partners[from]] = 0;
            pair(old, new, from, to);
        }
    }
}

/* Whether what the two have in common at their starts and ends is at least half of the longer. */
static bool are_alike(const char *first, const char *second)
{
    size_t first_length = strlen(first), second_length = strlen(second), start = 0, end = 0;
    size_t shorter = MIN(first_length, second_length);
    while (start < shorter && first[start] == second[start])
        start++;
    while (start + end < shorter && first[first_length - 1 - end] == second[second_length - 1 - end])
        end++;
    return 2 * (start + end) >= MAX(first_length, second_length);
}

/* How many lines in a row have no partner, from this one on. */
static uint32_t run_length(const struct version *version, uint32_t line, uint32_t most)
{
    uint32_t length = 0;
    while (length < most && line + length <= version->count && !version->partners[line + length])
        length++;
    return length;
}

/* A run of new lines replaces the old ones that follow the same line. If there are as many of each, they pair
 * off. Otherwise each takes the next that resembles it. */
static void pair_changed(struct version *old, struct version *new)
{
    for (uint32_t line = 1; line <= new->count; line++) {
        uint32_t added = run_length(new, line, UINT32_MAX), from = new->partners[line - 1] + 1;
        uint32_t old_end = from + run_length(old, from, added ? added + SEARCHED_LINES : 0);
        bool pairs_off = old_end - from == added;
        for (; added; added--, line++) {
            uint32_t candidate = from, end = MIN(old_end, from + SEARCHED_LINES);
            while (candidate < end && !pairs_off && !are_alike(old->texts[candidate], new->texts[line]))
                candidate++;
            if (candidate < end) {
                pair(old, new, candidate, line);
                from = candidate + 1;
            }
        }
    }
}

static void clear_version(struct version *version)
{
    g_free(version->texts);
    g_free(version->numbers);
    g_array_unref(version->shared);
}

struct line_map *line_map_new(const GPtrArray *old_lines, const GPtrArray *new_lines)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct version old = number_lines(old_lines, numbers), new = number_lines(new_lines, numbers);
    uint32_t number_end = g_hash_table_size(numbers) + 1;
    list_shared(&old, &new, number_end);
    list_shared(&new, &old, number_end);
    struct line_map *map = g_new(struct line_map, 1);
    *map = (struct line_map){old.count, new.count, old.partners, new.partners, g_new0(bool, new.count + 1)};
    if (pair_in_order(&old, &new)) {
        pair_moved(&old, &new, number_end);
        pair_changed(&old, &new);
        for (uint32_t line = 1; line <= new.count; line++)
            map->is_edited[line] = old.numbers[new.partners[line]] != new.numbers[line];
    } else {
        g_clear_pointer(&map, line_map_free);
    }
    clear_version(&old);
    clear_version(&new);
    return map;
}

void line_map_free(struct line_map *map)
{
    if (!map)
        return;
    g_free(map->new_of_old);
    g_free(map->old_of_new);
    g_free(map->is_edited);
    g_free(map);
}
