/* The diff's views of source: a list of the lines that changed most, and listings that show them in place. */
#include "annotate/diff/diff_views.h"

#include <fnmatch.h>
#include <string.h>

#include "annotate/diff/line_changes.h"
#include "annotate/diff/sheet.h"
#include "annotate/text/text.h"
#include "profile/paths.h"

enum { USUAL_CONTEXT = 3, MOST_UNPLACED = 3 };

static void print_caveat(const struct line_changes *lines, const GPtrArray *shown, struct terminal *terminal)
{
    g_autofree char *caveat = line_changes_caveat(lines, shown);
    if (caveat)
        terminal_paragraph(terminal, STYLE_WARM, "%s", caveat);
}

static void print_list(const struct line_changes *lines, GPtrArray *sorted, char *heading,
                       struct terminal *terminal)
{
    const struct changes *changes = lines->changes;
    bool inclusive = changes->by_inclusive;
    struct sheet *sheet = sheet_new(heading);
    sheet_column(sheet, COLUMN_NUMBER, inclusive ? "inclusive" : "self");
    sheet_column(sheet, COLUMN_NUMBER, "");
    sheet_column(sheet, COLUMN_NUMBER, inclusive ? "self" : "inclusive");
    sheet_column(sheet, COLUMN_PLACE, "line");
    sheet_column(sheet, COLUMN_TEXT, "");
    guint count = MIN(sorted->len, changes->limit);
    sheet_leave_out(sheet, sorted->len - count);
    g_ptr_array_set_size(sorted, (gint)count);
    for (guint i = 0; i < count; i++) {
        const struct line_change *line = sorted->pdata[i];
        const char *state = line_changes_state(lines, line);
        g_autofree char *tag = state ? g_strdup_printf(" [%s]", state) : g_strdup("");
        char *text = line_changes_text(lines, line);
        sheet_change_row(sheet, changes->metric, inclusive ? line->inclusive : line->self,
                         changes_total(changes, changes->metric).old);
        sheet_cell(sheet, change_amount(changes->metric, inclusive ? line->self : line->inclusive));
        sheet_cell(sheet, line_changes_place(lines, line));
        sheet_decorate(sheet, "", tag);
        sheet_cell(sheet, text ? g_strstrip(text) : g_strdup(changes_name(changes, line->match)));
        sheet_decorate(sheet, text ? "" : "in ", "");
    }
    sheet_print(sheet, terminal, false);
    print_caveat(lines, sorted, terminal);
}

/* What is in no line is most often the cost of a library without debug information. */
static void print_rest(const struct line_changes *lines, struct terminal *terminal)
{
    const struct changes *changes = lines->changes;
    struct change rest = changes_total(changes, changes->metric);
    for (uint32_t id = 1; id < lines->lines.end; id++) {
        const struct line_change *line = rows_at(&lines->lines, id);
        rest.old -= MIN(rest.old, line->self.old);
        rest.new -= MIN(rest.new, line->self.new);
    }
    g_autofree char *amount = change_amount(changes->metric, rest);
    if (change_size(rest))
        terminal_paragraph(terminal, STYLE_DIM, "A change of %s is in code with no known line.", amount);
}

void diff_view_lines(const struct changes *changes, struct terminal *terminal)
{
    struct line_changes *lines = line_changes_new(changes, NULL);
    g_autoptr(GPtrArray) sorted = line_changes_sort(lines, changes->by_inclusive);
    print_list(lines, sorted,
               g_strdup_printf("Lines, by change in %s cost", changes->by_inclusive ? "inclusive" : "self"),
               terminal);
    print_rest(lines, terminal);
    line_changes_free(lines);
}

/* Every line of a file in the order of a unified diff, with its costs if it has any. */
static GArray *interleave(const struct line_changes *lines, uint32_t index, const GPtrArray *own)
{
    const struct file_pair *file = line_changes_file(lines, index);
    const struct line_map *map = file->map;
    uint32_t new_count = file->sources[DIFF_NEW]->line_count, old_count = map ? map->old_count : 0;
    g_autofree const struct line_change **by_new = g_new0(const struct line_change *, new_count + 1),
                                        **by_old = g_new0(const struct line_change *, old_count + 1);
    for (guint i = 0; i < own->len; i++) {
        const struct line_change *line = own->pdata[i];
        if (line->lines[DIFF_NEW] && line->lines[DIFF_NEW] <= new_count)
            by_new[line->lines[DIFF_NEW]] = line;
        else if (!line->lines[DIFF_NEW] && line->lines[DIFF_OLD] <= old_count)
            by_old[line->lines[DIFF_OLD]] = line;
    }
    GArray *all = g_array_new(false, false, sizeof(struct line_change));
    for (uint32_t new = 0; new <= new_count; new ++) {
        uint32_t old = map ? map->old_of_new[new] : 0;
        struct line_change plain = {index, .lines = {old, new}};
        if (new)
            g_array_append_vals(all, by_new[new] ? by_new[new] : &plain, 1);
        /* Lines that are gone follow the last line before them that stayed, or the start of the file. */
        if (!old && new != 0)
            continue;
        while (old < old_count && !map->new_of_old[old + 1]) {
            plain = (struct line_change){index, .lines = {++old, 0}};
            g_array_append_vals(all, by_old[old] ? by_old[old] : &plain, 1);
        }
    }
    return all;
}

static bool has_changed(const struct line_change *line)
{
    return change_size(line->self) || change_size(line->inclusive);
}

static char *amount_if_any(const struct changes *changes, struct change change)
{
    return change_size(change) ? change_amount(changes->metric, change) : g_strdup("");
}

static void add_listed_line(struct sheet *sheet, const struct line_changes *lines,
                            const struct line_change *line)
{
    const struct changes *changes = lines->changes;
    const char *state = line_changes_state(lines, line);
    sheet_row(sheet, change_size(line->inclusive) ? line->inclusive : line->self);
    sheet_cell(sheet, amount_if_any(changes, line->self));
    sheet_cell(sheet, amount_if_any(changes, line->inclusive));
    for (int side = 0; side < DIFF_SIDES; side++)
        sheet_cell(sheet, line->lines[side] && (side == DIFF_NEW || line_changes_file(lines, line->file)->map)
                              ? g_strdup_printf("%u", line->lines[side])
                              : g_strdup(""));
    char *text = line_changes_text(lines, line);
    sheet_cell(sheet, text ? text : g_strdup(""));
    sheet_decorate(sheet,
                   !state                       ? "  "
                   : g_str_equal(state, "new")  ? "+ "
                   : g_str_equal(state, "gone") ? "- "
                                                : "~ ",
                   "");
}

/* Returns how many of the file's changed lines it showed. */
static guint print_listing(const struct line_changes *lines, uint32_t index, const GPtrArray *own,
                           struct terminal *terminal)
{
    const struct options *options = lines->changes->report->options;
    g_autoptr(GArray) all = interleave(lines, index, own);
    size_t context = MIN(options_given(options, OPTION_CONTEXT) ? options->context : USUAL_CONTEXT, all->len);
    struct sheet *sheet = sheet_new(NULL);
    static const char *const titles[] = {"self", "inclusive", "old", "new"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        sheet_column(sheet, COLUMN_NUMBER, titles[i]);
    sheet_column(sheet, COLUMN_TEXT, "");
    guint changed = 0;
    for (size_t i = 0, next = 0; i < all->len; i++) {
        if (!has_changed(&g_array_index(all, struct line_change, i)))
            continue;
        if (changed++ && i > next + context) {
            sheet_row(sheet, (struct change){0});
            for (size_t column = 0; column <= G_N_ELEMENTS(titles); column++)
                sheet_cell(sheet, g_strdup(column < G_N_ELEMENTS(titles) ? "" : "  ..."));
        }
        for (next = MAX(next, i - MIN(i, context)); next < MIN(i + context + 1, all->len); next++)
            add_listed_line(sheet, lines, &g_array_index(all, struct line_change, next));
    }
    sheet_print(sheet, terminal, false);
    return changed;
}

/* `own` holds the file's changed lines. Those that the listing has no place for follow it. */
static void print_file(const struct line_changes *lines, uint32_t index, GPtrArray *own,
                       struct terminal *terminal)
{
    const struct file_pair *file = line_changes_file(lines, index);
    const struct source *source = file->sources[DIFF_NEW];
    terminal_heading(terminal, "%s%s", file_pair_path(file),
                     source ? "" : " (its source is missing, or has changed)");
    if (source && print_listing(lines, index, own, terminal) == own->len) {
        print_caveat(lines, own, terminal);
        return;
    }
    for (guint i = own->len; source && i-- > 0;) {
        uint32_t new_line = ((struct line_change *)own->pdata[i])->lines[DIFF_NEW];
        if (new_line ? new_line <= source->line_count : file->map != NULL)
            g_ptr_array_remove_index(own, i);
    }
    print_list(lines, own, source ? g_strdup("Lines that only the old version has") : NULL, terminal);
}

static bool path_matches(char *const *patterns, const char *path)
{
    for (; patterns && *patterns; patterns++)
        for (const char *rest = path; rest; rest = strchr(rest, '/'), rest += rest != NULL)
            if (strcmp(*patterns, rest) == 0 || fnmatch(*patterns, rest, 0) == 0)
                return true;
    return false;
}

/* Prints the files with the largest changes first. With `patterns` it takes the files that match. Without, it
 * takes all if `wanted` is given, or else the user's. Returns whether it printed any. */
static bool print_files(const struct changes *changes, char *const *patterns, const bool *wanted,
                        struct terminal *terminal)
{
    struct line_changes *lines = line_changes_new(changes, wanted);
    g_autoptr(GPtrArray) by_self = line_changes_sort(lines, false), sorted = line_changes_sort(lines, true);
    for (guint i = 0; i < sorted->len; i++)
        if (!change_size(((struct line_change *)sorted->pdata[i])->self))
            g_ptr_array_add(by_self, sorted->pdata[i]);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint32_t));
    g_autofree GPtrArray **by_file = g_new0(GPtrArray *, lines->files->len);
    for (guint i = 0; i < by_self->len; i++) {
        uint32_t index = ((struct line_change *)by_self->pdata[i])->file;
        if (!by_file[index]) {
            by_file[index] = g_ptr_array_new();
            g_array_append_val(order, index);
        }
        g_ptr_array_add(by_file[index], by_self->pdata[i]);
    }
    bool has_printed = false;
    for (guint i = 0; i < order->len; i++) {
        uint32_t index = g_array_index(order, uint32_t, i);
        const struct file_pair *file = line_changes_file(lines, index);
        const char *path = file_pair_path(file),
                   *old_path = file->paths[DIFF_OLD] ? file->paths[DIFF_OLD] : path;
        if (patterns ? path_matches(patterns, path) || path_matches(patterns, old_path)
                     : wanted || (file->sources[DIFF_NEW] && !sources_is_system(path))) {
            print_file(lines, index, by_file[index], terminal);
            has_printed = true;
        }
        g_ptr_array_unref(by_file[index]);
    }
    line_changes_free(lines);
    return has_printed;
}

static bool is_chosen(const struct changes *changes, char *const *patterns, const bool *wanted,
                      uint32_t match, const char *path)
{
    if (patterns)
        return path_matches(patterns, path);
    return wanted ? wanted[match] : *path && changes_is_own(changes, match) && !sources_is_system(path);
}

/* A compiler gives no line to code that it merges from several lines, such as two calls of one function. No
 * listing can show that cost, so this names the functions in which it changed most. They are chosen as the
 * files of print_files are. */
static void print_unplaced(const struct changes *changes, char *const *patterns, const bool *wanted,
                           struct terminal *terminal)
{
    g_autofree struct change *unplaced = g_new0(struct change, changes->diff->match_end);
    for (int side = 0; side < DIFF_SIDES; side++) {
        const struct report *report = side == DIFF_OLD ? changes->report->old : changes->report;
        const struct cost_table *table = analysis_function_lines(report->analysis);
        for (const struct cost_row *row = table->rows; row < table->rows + table->count; row++) {
            uint32_t match = changes->diff->matches[side][row->id];
            const char *path =
                profile_file(report->profile, profile_function(report->profile, row->id)->file);
            if (!row->line && is_chosen(changes, patterns, wanted, match, path))
                *(side == DIFF_OLD ? &unplaced[match].old : &unplaced[match].new) +=
                    division_cost(&report->division, changes->metric, row->inclusive);
        }
    }
    for (int printed = 0; printed < MOST_UNPLACED; printed++) {
        uint32_t largest = 0;
        for (uint32_t match = 1; match < changes->diff->match_end; match++)
            largest = change_size(unplaced[match]) > change_size(unplaced[largest]) ? match : largest;
        if (!change_size(unplaced[largest]))
            return;
        g_autofree char *amount = change_amount(changes->metric, unplaced[largest]);
        terminal_paragraph(terminal, STYLE_WARM, "In %s, an inclusive change of %s has no known line.",
                           changes_name(changes, largest), amount);
        unplaced[largest] = (struct change){0};
    }
}

static bool names_a_file(const struct changes *changes, char *pattern)
{
    for (int side = 0; side < DIFF_SIDES; side++) {
        const struct profile *profile = changes->diff->sides[side]->profile;
        for (uint32_t id = 1; id < profile->files.end; id++)
            if (path_matches((char *[]){pattern, NULL}, profile_file(profile, id)))
                return true;
    }
    return false;
}

bool diff_view_check_source(const struct changes *changes, GError **error)
{
    for (char **pattern = changes->report->options->source; pattern && *pattern; pattern++) {
        g_autofree bool *wanted = changes_select(changes, *pattern, NULL);
        if (!wanted && !names_a_file(changes, *pattern))
            return !report_fail(error, "--source=%s matches no source file and no function", *pattern);
    }
    return true;
}

void diff_view_source(const struct changes *changes, struct terminal *terminal)
{
    char **patterns = changes->report->options->source;
    if (!patterns && !print_files(changes, NULL, NULL, terminal))
        terminal_heading(terminal, "No line changed in cost in a source file of yours that is at hand.");
    if (!patterns)
        print_unplaced(changes, NULL, NULL, terminal);
    for (char **pattern = patterns; pattern && *pattern; pattern++) {
        g_autofree bool *wanted =
            names_a_file(changes, *pattern) ? NULL : changes_select(changes, *pattern, NULL);
        char *const *files = wanted ? NULL : (char *[]){*pattern, NULL};
        if (!print_files(changes, files, wanted, terminal))
            terminal_heading(terminal, "No line of %s changed in cost.", *pattern);
        print_unplaced(changes, files, wanted, terminal);
    }
}
