/* Annotated source: which files and functions to list, and which rows each gets. A file's lines have the cost
 * of all the functions that have code there, and a function's lines have only its own. */
#include "annotate/views/writers.h"

#include <fnmatch.h>
#include <string.h>

#include "annotate/report/advice.h"
#include "annotate/report/frames.h"
#include "annotate/views/listing.h"
#include "profile/analysis/line_runs.h"
#include "profile/costs.h"
#include "profile/paths.h"

/* What to annotate. */
struct selection {
    GArray *files;      /* of file ids, in the order of printing */
    bool *has_file;     /* by file */
    bool *has_function; /* by function */
    GPtrArray *missing; /* the paths of the files that were not found */
};

static struct selection selection_new(const struct profile *profile)
{
    return (struct selection){g_array_new(false, false, sizeof(uint32_t)), g_new0(bool, profile->files.end),
                              g_new0(bool, profile->functions.end), g_ptr_array_new()};
}

static void selection_clear(struct selection *selection)
{
    g_array_unref(selection->files);
    g_free(selection->has_file);
    g_free(selection->has_function);
    g_ptr_array_unref(selection->missing);
}

static void select_file(struct selection *selection, uint32_t file)
{
    if (file && !selection->has_file[file])
        g_array_append_val(selection->files, file);
    selection->has_file[file] = true;
}

static gint compare_lines(gconstpointer left, gconstpointer right)
{
    const struct cost_row *a = *(struct cost_row *const *)left, *b = *(struct cost_row *const *)right;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static void free_group(gpointer group)
{
    if (group)
        g_ptr_array_unref(group);
}

/* Sorts a table's rows into groups by the id at the offset `field`, and keeps the groups that are `wanted`. A
 * group is in order of file and line, and within a line costliest first. An empty group is NULL. */
static GPtrArray *group_rows(struct view *view, const struct cost_table *table, size_t field,
                             const bool *wanted, uint32_t group_end)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);
    g_ptr_array_set_size(groups, (gint)group_end);
    g_autoptr(GPtrArray) rows = view_sort(view, table, true);
    g_ptr_array_sort(rows, compare_lines);
    for (guint i = 0; i < rows->len; i++) {
        struct cost_row *row = rows->pdata[i];
        uint32_t group = G_STRUCT_MEMBER(uint32_t, row, field);
        /* Only calls have a caller, and the small ones are left out. */
        if (!wanted[group] || (row->caller && !view_meets_threshold(view, view_value(view, row->inclusive))))
            continue;
        if (!groups->pdata[group])
            groups->pdata[group] = g_ptr_array_new();
        g_ptr_array_add(groups->pdata[group], row);
    }
    return groups;
}

static const struct source *find_source(const struct view *view, struct selection *selection, uint32_t file)
{
    const struct source *source = view_source(view, file, NULL);
    const char *path = profile_file(view->profile, file);
    if (!source && !g_ptr_array_find(selection->missing, path, NULL))
        g_ptr_array_add(selection->missing, (char *)path);
    return source;
}

/* `function` is 0 for a whole file. */
static void print_listing(struct view *view, const struct listing *listing, uint32_t file, uint32_t function)
{
    const struct source *source = listing->source;
    const char *path = source ? source->path : profile_file(view->profile, file);
    g_autofree char *name = function ? view_name(view, function) : NULL;
    if (function)
        terminal_heading(&view->terminal, "%s, the lines of %s%s", path, name,
                         profile_function(view->profile, function)->kind == FUNCTION_INLINED ? " [inlined]"
                                                                                             : "");
    else
        terminal_heading(&view->terminal, "%s", path);
    if (source && source_is_newer(source, view->profile))
        view_warn_newer(view, path);
    listing_print(view, listing, function);
}

/* By file, the self cost with no known line of the functions that start in it. Freed with g_free. */
static uint64_t *sum_rests_by_file(struct view *view)
{
    uint32_t events = view->profile->event_count;
    uint64_t *rests = g_new0(uint64_t, (size_t)view->profile->files.end * events);
    const struct cost_table *lines = analysis_function_lines(view->analysis);
    for (const struct cost_row *row = lines->rows; row < lines->rows + lines->count; row++)
        if (!row->line)
            costs_add(rests + (size_t)profile_function(view->profile, row->id)->file * events, row->self,
                      events);
    return rests;
}

static void print_files(struct view *view, struct selection *selection)
{
    uint32_t end = view->profile->files.end, events = view->profile->event_count;
    size_t by_file = offsetof(struct cost_row, file);
    g_autoptr(GPtrArray) lines =
        group_rows(view, analysis_lines(view->analysis), by_file, selection->has_file, end);
    g_autoptr(GPtrArray) sites =
        group_rows(view, analysis_sites(view->analysis), by_file, selection->has_file, end);
    g_autofree uint64_t *rests = sum_rests_by_file(view);
    for (guint i = 0; i < selection->files->len; i++) {
        uint32_t file = g_array_index(selection->files, uint32_t, i);
        struct cost_row rest = {.self = rests + (size_t)file * events};
        struct listing listing = {NULL, lines->pdata[file], sites->pdata[file],
                                  costs_are_zero(rest.self, events) ? NULL : &rest};
        if (listing.lines && (listing.source = find_source(view, selection, file)))
            print_listing(view, &listing, file, 0);
    }
}

/* Those of a function's rows that are in one file. `rows` may be NULL. */
static GPtrArray *rows_in_file(const GPtrArray *rows, uint32_t file)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; rows && i < rows->len; i++)
        if (((struct cost_row *)rows->pdata[i])->file == file)
            g_ptr_array_add(found, rows->pdata[i]);
    return found;
}

/* The files of a function's lines, with the one that it starts in first. */
static GArray *files_of(const struct function *function, const GPtrArray *lines)
{
    GArray *files = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0, last = 0; i < lines->len; i++) {
        uint32_t file = ((struct cost_row *)lines->pdata[i])->file;
        if (file != last)
            g_array_insert_val(files, file == function->file ? 0 : files->len, file);
        last = file;
    }
    return files;
}

/* A function is left out if its lines are all in files that are listed whole. */
static void print_function(struct view *view, struct selection *selection, uint32_t id,
                           const GPtrArray *lines, const GPtrArray *sites)
{
    g_autoptr(GArray) files = files_of(profile_function(view->profile, id), lines);
    bool is_shown = true;
    for (guint i = 0; i < files->len; i++)
        is_shown &= selection->has_file[g_array_index(files, uint32_t, i)];
    const struct cost_row *first = lines->pdata[0];
    for (guint i = 0; !is_shown && i < files->len; i++) {
        uint32_t file = g_array_index(files, uint32_t, i);
        g_autoptr(GPtrArray) own_lines = rows_in_file(lines, file), own_sites = rows_in_file(sites, file);
        struct listing listing = {find_source(view, selection, file), own_lines, own_sites,
                                  i == 0 && !first->line ? first : NULL};
        print_listing(view, &listing, file, id);
    }
}

static void print_functions(struct view *view, struct selection *selection)
{
    uint32_t end = view->profile->functions.end;
    g_autoptr(GPtrArray) lines = group_rows(view, analysis_function_lines(view->analysis),
                                            offsetof(struct cost_row, id), selection->has_function, end);
    g_autoptr(GPtrArray) sites = group_rows(view, analysis_sites(view->analysis),
                                            offsetof(struct cost_row, caller), selection->has_function, end);
    g_autoptr(GPtrArray) functions = view_sort(view, analysis_functions(view->analysis), true);
    for (guint i = 0; i < functions->len; i++) {
        uint32_t id = ((struct cost_row *)functions->pdata[i])->id;
        if (lines->pdata[id])
            print_function(view, selection, id, lines->pdata[id], sites->pdata[id]);
    }
}

static void print_selection(struct view *view, struct selection *selection)
{
    if (!view->options->show && view->shown->len == 1)
        view_prefer_shares(view);
    if (selection->files->len)
        print_files(view, selection);
    if (view->options->source)
        print_functions(view, selection);
    view_warn_without_lines(view);
    if (selection->missing->len)
        terminal_heading(&view->terminal, "Not found; name their folders with -I:");
    for (guint i = 0; i < selection->missing->len; i++)
        terminal_paragraph(&view->terminal, STYLE_PLAIN, "%s", (char *)selection->missing->pdata[i]);
}

/* A pattern names a file by its path or by any tail of it, or by being a path to the same file. */
static bool names_file(const char *pattern, const char *recorded)
{
    g_autofree char *path = paths_with_slashes(recorded);
    g_autofree char *wanted = g_canonicalize_filename(pattern, NULL),
                    *whole = g_canonicalize_filename(path, NULL);
    bool matches = strcmp(pattern, recorded) == 0 || strcmp(wanted, whole) == 0 ||
                   fnmatch(pattern, path, FNM_PATHNAME) == 0;
    for (const char *slash = strchr(path, '/'); slash && !matches; slash = strchr(slash + 1, '/'))
        matches = fnmatch(pattern, slash + 1, FNM_PATHNAME) == 0;
    return matches;
}

static bool select_pattern(struct view *view, struct selection *selection, char *pattern, GError **error)
{
    const struct cost_table *lines = analysis_function_lines(view->analysis);
    g_autofree bool *files = g_new0(bool, view->profile->files.end);
    for (uint32_t file = 1; file < view->profile->files.end; file++)
        files[file] = names_file(pattern, profile_file(view->profile, file));
    g_autofree bool *functions = g_new0(bool, view->profile->functions.end);
    for (uint32_t id = 1; id < view->profile->functions.end; id++)
        selection->has_function[id] |= functions[id] =
            analysis_matches(view->analysis, (char *[]){pattern, NULL}, id);
    bool found = false;
    for (const struct cost_row *row = lines->rows; row < lines->rows + lines->count; row++) {
        if (files[row->file])
            select_file(selection, row->file);
        found |= row->line && (files[row->file] || functions[row->id]);
    }
    if (found)
        return true;
    g_autofree char *advice = NULL;
    for (uint32_t id = 1; id < view->profile->functions.end && !advice; id++)
        if (functions[id] && !profile_function(view->profile, id)->line)
            advice = advice_for_function(view->profile, id);
    report_fail(error, "no source file or function with line costs matches '%s'%s%s", pattern,
                advice ? ". " : "", advice ? advice : "");
    if (!advice)
        frames_suggest(view->profile, pattern, error);
    return false;
}

/* The files of the functions that reach the threshold, as callgrind_annotate's --auto chooses them. */
static void select_listed_files(struct view *view, struct selection *selection)
{
    g_autoptr(GPtrArray) rows = view_sort(view, analysis_functions(view->analysis), view->by_inclusive);
    uint32_t count = view_rows_to_show(view, rows);
    for (uint32_t i = 0; i < count; i++)
        select_file(selection,
                    profile_function(view->profile, ((struct cost_row *)rows->pdata[i])->id)->file);
}

static void select_own_files(struct view *view, struct selection *selection, const struct cost_table *lines)
{
    g_autoptr(GPtrArray) rows = view_sort(view, lines, false);
    for (guint i = 0; i < rows->len; i++) {
        const struct cost_row *row = rows->pdata[i];
        if (view_meets_threshold(view, view_value(view, row->inclusive)) &&
            frames_is_own(view->profile, profile_function(view->profile, row->id)) &&
            !sources_is_system(profile_file(view->profile, row->file)))
            select_file(selection, row->file);
    }
}

/* The user's files that have a costly line. They come in the order of the summary's hottest lines, since by
 * inclusive cost the file of main would always be first. Those lines omit the code that a compiler writes for
 * a type, so a second pass finds the files that have only such code. */
static void select_hot_files(struct view *view, struct selection *selection)
{
    struct cost_table *blamed = view_blame_lines(view);
    select_own_files(view, selection, blamed);
    cost_table_free(blamed);
    select_own_files(view, selection, analysis_lines(view->analysis));
}

static bool select_named(struct view *view, struct selection *selection, GError **error)
{
    for (char **pattern = view->options->source; pattern && *pattern; pattern++)
        if (!select_pattern(view, selection, *pattern, error))
            return false;
    return true;
}

bool view_append_sources(struct view *view, bool hot_files, GError **error)
{
    struct selection selection = selection_new(view->profile);
    bool selected = select_named(view, &selection, error);
    if (hot_files)
        select_listed_files(view, &selection);
    if (selected)
        print_selection(view, &selection);
    selection_clear(&selection);
    return selected;
}

bool view_sources(struct view *view, GError **error)
{
    const struct options *options = view->options;
    if (options->line_counts && !analysis_require_paths(view->analysis, "--line-counts", error))
        return false;
    if (options->line_counts && view->analysis->totals[0] != view->profile->totals[0])
        return !report_fail(error,
                            "--line-counts counts the whole run, so it takes no filter that drops cost");
    if (options->line_counts)
        line_runs_count(view->profile, &view->line_runs);
    struct selection selection = selection_new(view->profile);
    bool selected = select_named(view, &selection, error);
    if (options->annotate_all)
        select_listed_files(view, &selection);
    else if (!options->source && !options_given(options, OPTION_AUTO))
        select_hot_files(view, &selection);
    if (selected) {
        view_header(view, false);
        print_selection(view, &selection);
        if (selection.files->len == 0 && !options->source) {
            terminal_heading(&view->terminal, "No source file to show; --source names one.");
            view_advise(view, 0);
        }
    }
    selection_clear(&selection);
    return selected;
}
