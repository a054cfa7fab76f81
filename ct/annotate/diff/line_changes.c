#include "annotate/diff/line_changes.h"

#include <string.h>

#include "annotate/text/text.h"
#include "profile/digests.h"
#include "profile/paths.h"

enum { MOST_NAMED_FILES = 3 };

/* The state of line_changes_new. */
struct joining {
    struct line_changes *lines;
    const struct report *sides[DIFF_SIDES];
    uint32_t *pairs[DIFF_SIDES]; /* by file: its index in `files` */
    uint32_t *new_functions; /* by match number and whether inlined: such a function of the new side, or 0 */
};

struct file_pair *line_changes_file(const struct line_changes *lines, uint32_t file)
{
    return &g_array_index(lines->files, struct file_pair, file);
}

const char *file_pair_path(const struct file_pair *file)
{
    return file->paths[DIFF_NEW] ? file->paths[DIFF_NEW] : file->paths[DIFF_OLD];
}

static size_t common_ending(const char *first, const char *second)
{
    size_t first_length = strlen(first), second_length = strlen(second), length = 0;
    while (length < MIN(first_length, second_length) &&
           first[first_length - 1 - length] == second[second_length - 1 - length])
        length++;
    return length + (first_length == second_length && length == first_length);
}

/* Of the files with this one's base name, the one whose path ends most like it; 0 if there is none. */
static uint32_t closest_file(const char *path, const struct profile *profile, GHashTable *by_name)
{
    uint32_t closest = 0;
    size_t longest = 0;
    for (GSList *each = g_hash_table_lookup(by_name, paths_base_name(path)); each; each = each->next) {
        size_t length = common_ending(path, profile_file(profile, GPOINTER_TO_UINT(each->data)));
        if (length > longest) {
            longest = length;
            closest = GPOINTER_TO_UINT(each->data);
        }
    }
    return closest;
}

static GHashTable *files_by_name(const struct profile *profile)
{
    GHashTable *by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_slist_free);
    for (uint32_t id = 1; id < profile->files.end; id++) {
        const char *name = paths_base_name(profile_file(profile, id));
        GSList *others = g_hash_table_lookup(by_name, name);
        g_hash_table_steal(by_name, name);
        g_hash_table_insert(by_name, (char *)name, g_slist_prepend(others, GUINT_TO_POINTER(id)));
    }
    return by_name;
}

/* The builds may be in different folders. Two files are a pair if each is the other's closest. */
static void pair_files(struct joining *joining)
{
    const struct profile *old = joining->sides[DIFF_OLD]->profile, *new = joining->sides[DIFF_NEW]->profile;
    g_autoptr(GHashTable) old_names = files_by_name(old), new_names = files_by_name(new);
    GArray *files = g_array_set_size(joining->lines->files, new->files.end);
    for (uint32_t id = 1; id < new->files.end; id++) {
        line_changes_file(joining->lines, id)->paths[DIFF_NEW] = profile_file(new, id);
        joining->pairs[DIFF_NEW][id] = id;
    }
    for (uint32_t id = 1; id < old->files.end; id++) {
        uint32_t pair = closest_file(profile_file(old, id), new, new_names);
        if (!pair || closest_file(profile_file(new, pair), old, old_names) != id)
            pair = g_array_set_size(files, files->len + 1)->len - 1;
        line_changes_file(joining->lines, pair)->paths[DIFF_OLD] = profile_file(old, id);
        joining->pairs[DIFF_OLD][id] = pair;
    }
}

static GPtrArray *split_lines(const struct source *source)
{
    GPtrArray *lines = g_ptr_array_new_full(source->line_count, g_free);
    for (uint32_t line = 1; line <= source->line_count; line++) {
        size_t length;
        const char *text = source_line(source, line, &length);
        g_ptr_array_add(lines, g_strndup(text, length));
    }
    return lines;
}

/* Finds one side's source, unless it has changed since the run. Returns the digests of the version that ran,
 * if the profile has them. */
static const char *read_side(const struct joining *joining, struct file_pair *file, enum diff_side side)
{
    if (!file->paths[side])
        return NULL;
    struct profile *profile = joining->sides[side]->profile;
    const struct source *source = sources_find(joining->lines->sources[side], file->paths[side]);
    const char *saved = digests_find(profile, file->paths[side]);
    g_autofree char *current = source && saved ? source_digests(source) : NULL;
    bool is_stale = source && (saved ? strcmp(saved, current) != 0 : source_is_newer(source, profile));
    file->sources[side] = is_stale ? NULL : source;
    file->is_doubtful |= is_stale;
    return saved;
}

/* Reads both versions of a file, the first time that it is asked for, and matches their lines if it can. */
static struct file_pair *read_pair(const struct joining *joining, uint32_t index)
{
    struct file_pair *file = line_changes_file(joining->lines, index);
    if (file->is_read)
        return file;
    file->is_read = true;
    const char *old_digests = read_side(joining, file, DIFF_OLD);
    const char *new_digests = read_side(joining, file, DIFF_NEW);
    const struct source *old = file->sources[DIFF_OLD], *new = file->sources[DIFF_NEW];
    g_autoptr(GPtrArray) old_lines = NULL, new_lines = NULL;
    /* One file cannot be both versions, whatever its time says. */
    if (old && new != NULL && strcmp(old->path, new->path) != 0) {
        old_lines = split_lines(old);
        new_lines = split_lines(new);
    } else if (old_digests && (new_digests || new != NULL)) {
        g_autofree char *current = new_digests ? NULL : source_digests(new);
        old_lines = digests_split(old_digests);
        new_lines = digests_split(new_digests ? new_digests : current);
    }
    if (old_lines) {
        file->map = line_map_new(old_lines, new_lines);
        file->is_doubtful = !file->map;
    } else {
        file->is_doubtful |= !old != !new && file->paths[DIFF_OLD] && file->paths[DIFF_NEW];
    }
    return file;
}

static uint32_t *new_function_for(const struct joining *joining, uint32_t match,
                                  const struct function *function)
{
    return &joining->new_functions[2 * match + (function->kind == FUNCTION_INLINED)];
}

/* Where an old line is now, or 0. */
static uint32_t follow_line(const struct joining *joining, const struct cost_row *row, uint32_t match)
{
    struct file_pair *file = read_pair(joining, joining->pairs[DIFF_OLD][row->file]);
    if (file->map)
        return row->line <= file->map->old_count ? file->map->new_of_old[row->line] : 0;
    const struct function *old = profile_function(joining->sides[DIFF_OLD]->profile, row->id);
    const struct function *new =
        profile_function(joining->sides[DIFF_NEW]->profile, *new_function_for(joining, match, old));
    if (!file->paths[DIFF_NEW] || (file->is_doubtful && !new->line))
        return 0;
    bool are_here =
        old->file == row->file && joining->pairs[DIFF_NEW][new->file] == joining->pairs[DIFF_OLD][row->file];
    if (!are_here || !old->line || !new->line || row->line + new->line <= old->line)
        return row->line;
    file->is_doubtful |= new->line != old->line;
    return row->line + new->line - old->line;
}

static void add_side(struct joining *joining, enum diff_side side, const bool *wanted, struct rows *ids)
{
    const struct changes *changes = joining->lines->changes;
    const struct report *report = joining->sides[side];
    const struct cost_table *table = (wanted ? analysis_function_lines : analysis_lines)(report->analysis);
    for (const struct cost_row *row = table->rows; row < table->rows + table->count; row++) {
        uint32_t match = changes->diff->matches[side][row->id], pair = joining->pairs[side][row->file];
        if (!row->file || !row->line || (wanted && !wanted[match]))
            continue;
        uint32_t new_line = side == DIFF_NEW ? row->line : follow_line(joining, row, match);
        uint32_t id = rows_intern(ids, (uint32_t[]){pair, new_line, new_line ? 0 : row->line});
        struct line_change *line = rows_extend_to(&joining->lines->lines, id);
        const struct line_map *map = read_pair(joining, pair)->map;
        if (side == DIFF_NEW && map && new_line <= map->new_count)
            line->lines[DIFF_OLD] = map->old_of_new[new_line];
        line->file = pair;
        line->lines[DIFF_NEW] = new_line;
        line->lines[side] = row->line;
        line->match = match;
        *(side == DIFF_OLD ? &line->self.old : &line->self.new) +=
            division_cost(&report->division, changes->metric, row->self);
        *(side == DIFF_OLD ? &line->inclusive.old : &line->inclusive.new) +=
            division_cost(&report->division, changes->metric, row->inclusive);
    }
}

struct line_changes *line_changes_new(const struct changes *changes, const bool *wanted)
{
    struct line_changes *lines = g_new(struct line_changes, 1);
    const struct report *old = changes->report->old, *new = changes->report;
    *lines = (struct line_changes){changes,
                                   {report_sources(old), report_sources(new)},
                                   .files = g_array_new(false, true, sizeof(struct file_pair))};
    rows_init(&lines->lines, sizeof(struct line_change), 0);
    g_autofree uint32_t *old_pairs = g_new0(uint32_t, old->profile->files.end),
                        *new_pairs = g_new0(uint32_t, new->profile->files.end),
                        *new_functions = g_new0(uint32_t, 2 * (size_t)changes->diff->match_end);
    struct joining joining = {lines, {old, new}, {old_pairs, new_pairs}, new_functions};
    for (uint32_t id = new->profile->functions.end - 1; id > 0; id--)
        *new_function_for(&joining, changes->diff->matches[DIFF_NEW][id],
                          profile_function(new->profile, id)) = id;
    pair_files(&joining);

    struct rows ids; /* by file, new line and, if there is none, old line */
    rows_init(&ids, 3 * sizeof(uint32_t), 3 * sizeof(uint32_t));
    add_side(&joining, DIFF_OLD, wanted, &ids);
    add_side(&joining, DIFF_NEW, wanted, &ids);
    rows_clear(&ids);
    return lines;
}

void line_changes_free(struct line_changes *lines)
{
    for (guint i = 0; i < lines->files->len; i++)
        line_map_free(line_changes_file(lines, i)->map);
    g_array_unref(lines->files);
    rows_clear(&lines->lines);
    sources_free(lines->sources[DIFF_OLD]);
    sources_free(lines->sources[DIFF_NEW]);
    g_free(lines);
}

static gint compare_lines(gconstpointer left, gconstpointer right, gpointer by_inclusive)
{
    const struct line_change *first = *(struct line_change *const *)left,
                             *second = *(struct line_change *const *)right;
    int self = change_compare(first->self, second->self),
        inclusive = change_compare(first->inclusive, second->inclusive);
    return (by_inclusive && inclusive) || !self ? inclusive : self;
}

GPtrArray *line_changes_sort(const struct line_changes *lines, bool by_inclusive)
{
    GPtrArray *sorted = g_ptr_array_new();
    for (uint32_t id = 1; id < lines->lines.end; id++) {
        struct line_change *line = rows_at(&lines->lines, id);
        if (change_size(by_inclusive ? line->inclusive : line->self))
            g_ptr_array_add(sorted, line);
    }
    g_ptr_array_sort_with_data(sorted, compare_lines, GINT_TO_POINTER(by_inclusive));
    return sorted;
}

const char *line_changes_state(const struct line_changes *lines, const struct line_change *line)
{
    const struct line_map *map = line_changes_file(lines, line->file)->map;
    if (!map || line->lines[DIFF_NEW] > map->new_count)
        return NULL;
    return !line->lines[DIFF_NEW]                  ? "gone"
           : !line->lines[DIFF_OLD]                ? "new"
           : map->is_edited[line->lines[DIFF_NEW]] ? "edited"
                                                   : NULL;
}

static enum diff_side side_of(const struct line_change *line)
{
    return line->lines[DIFF_NEW] ? DIFF_NEW : DIFF_OLD;
}

char *line_changes_place(const struct line_changes *lines, const struct line_change *line)
{
    const char *path = line_changes_file(lines, line->file)->paths[side_of(line)];
    return g_strdup_printf("%s:%u",
                           lines->changes->report->options->full_names ? path : paths_base_name(path),
                           line->lines[side_of(line)]);
}

char *line_changes_text(const struct line_changes *lines, const struct line_change *line)
{
    const struct source *source = line_changes_file(lines, line->file)->sources[side_of(line)];
    size_t length;
    const char *text = source ? source_line(source, line->lines[side_of(line)], &length) : NULL;
    return text ? text_clean_source(text, length) : NULL;
}

char *line_changes_caveat(const struct line_changes *lines, const GPtrArray *shown)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autofree bool *is_named = g_new0(bool, lines->files->len);
    for (guint i = 0, count = 0; i < shown->len && count <= MOST_NAMED_FILES; i++) {
        uint32_t index = ((const struct line_change *)shown->pdata[i])->file;
        const struct file_pair *file = line_changes_file(lines, index);
        if (file->is_doubtful && !is_named[index])
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   count++ < MOST_NAMED_FILES ? paths_base_name(file_pair_path(file))
                                                              : "...");
        is_named[index] = true;
    }
    if (!names->len)
        return NULL;
    return g_strdup_printf(
        "The two versions of %s could not be compared, so lines are matched by their distance from "
        "the start of their function, which is wrong in one that gained or lost lines. --old-sources names a "
        "folder with the old version; a profile saved with --format=ctrace before the edit needs none.",
        names->str);
}
