/* Annotated source: each line with its costs, and under it the notable calls that it makes. */
#include "annotate/views/writers.h"

#include <fnmatch.h>
#include <string.h>

#include "annotate/report/frames.h"
#include "annotate/text/text.h"

/* What to annotate. */
struct selection {
    GArray *files;     /* of file ids, in the order of printing */
    bool *whole_files; /* by file */
    bool *is_listed;   /* by file */
    bool *functions;   /* by function: annotate its lines, in whichever file */
};

static struct selection selection_new(const struct profile *profile)
{
    return (struct selection){g_array_new(false, false, sizeof(uint32_t)), g_new0(bool, profile->files.end),
                              g_new0(bool, profile->files.end), g_new0(bool, profile->functions.end)};
}

static void selection_clear(struct selection *selection)
{
    g_array_unref(selection->files);
    g_free(selection->whole_files);
    g_free(selection->is_listed);
    g_free(selection->functions);
}

static void select_file(struct selection *selection, uint32_t file, bool whole)
{
    if (file && !selection->is_listed[file])
        g_array_append_val(selection->files, file);
    selection->is_listed[file] = true;
    selection->whole_files[file] |= whole;
}

static gint compare_lines(gconstpointer left, gconstpointer right)
{
    const struct cost_row *a = *(struct cost_row *const *)left, *b = *(struct cost_row *const *)right;
    return (a->line > b->line) - (a->line < b->line);
}

/* By file, the selected rows in order of line, and within a line costliest first. */
static GPtrArray *group_by_file(struct view *view, const struct selection *selection,
                                const struct cost_table *table, bool are_sites)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (uint32_t file = 0; file < view->profile->files.end; file++)
        g_ptr_array_add(groups, g_ptr_array_new());
    g_autoptr(GPtrArray) rows = view_sort(view, table, true);
    g_ptr_array_sort(rows, compare_lines);
    for (guint i = 0; i < rows->len; i++) {
        struct cost_row *row = rows->pdata[i];
        if (row->line &&
            (selection->whole_files[row->file] || selection->functions[are_sites ? row->caller : row->id]) &&
            (!are_sites || view_is_notable(view, view_value(view, row->inclusive))))
            g_ptr_array_add(groups->pdata[row->file], row);
    }
    return groups;
}

static void add_line(struct view *view, struct table *table, const struct source *source, uint32_t line,
                     const struct cost_row *row)
{
    size_t length;
    const char *text = source_line(source, line, &length);
    view_row_cells(view, table, row);
    table_take(table, STYLE_DIM, g_strdup_printf("%s%u", view_cycle_mark(view, row), line));
    bool is_hot = row && view_is_notable(view, view_value(view, row->inclusive));
    if (text)
        table_take(table, is_hot ? STYLE_BOLD : STYLE_PLAIN, g_strchomp(text_clean_source(text, length)));
    else
        table_cell(table, STYLE_WARM, "<past the end of the file>");
}

static void add_call(struct view *view, struct table *table, const struct cost_row *site)
{
    g_autofree char *name = view_name(view, site->id);
    g_autofree char *calls = text_count(site->calls);
    g_autofree char *suffix = profile_function(view->profile, site->id)->kind == FUNCTION_INLINED
                                  ? g_strdup(" [inlined]")
                                  : g_strdup_printf(" (%sx)", calls);
    view_cost_cells(view, table, site->inclusive);
    table_skip_to(table, -1);
    table_cell(table, STYLE_PLACE, name);
    g_autofree char *prefix = g_strconcat("    => ", view_cycle_mark(view, site), NULL);
    table_decorate(table, prefix, suffix);
    table_cut_as_name(table);
}

static void print_file(struct view *view, const struct source *source, const GPtrArray *lines,
                       const GPtrArray *sites)
{
    struct table *table = table_new();
    view_row_columns(view, table);
    table_column(table, COLUMN_NUMBER, "line");
    table_column(table, COLUMN_TEXT, "");
    uint64_t next = 1;
    guint site = 0;
    for (guint i = 0; i < lines->len; i++) {
        const struct cost_row *row = lines->pdata[i];
        uint64_t first = MAX(next, row->line - MIN(row->line, view->context));
        if (i && first > next) {
            table_skip_to(table, -2);
            table_cell(table, STYLE_DIM, "...");
            table_skip_to(table, 0);
        }
        for (uint64_t line = first; line < row->line && line <= source->line_count; line++)
            add_line(view, table, source, (uint32_t)line, NULL);
        add_line(view, table, source, row->line, row);
        for (; site < sites->len && ((struct cost_row *)sites->pdata[site])->line <= row->line; site++)
            if (((struct cost_row *)sites->pdata[site])->line == row->line)
                add_call(view, table, sites->pdata[site]);
        uint64_t last = MIN((uint64_t)row->line + view->context, source->line_count);
        if (i + 1 < lines->len)
            last = MIN(last, ((struct cost_row *)lines->pdata[i + 1])->line - 1);
        for (next = (uint64_t)row->line + 1; next <= last; next++)
            add_line(view, table, source, (uint32_t)next, NULL);
    }
    table_print(table, &view->terminal);
}

static void print_selection(struct view *view, const struct selection *selection)
{
    g_autoptr(GPtrArray) lines = group_by_file(view, selection, analysis_lines(view->analysis), false);
    g_autoptr(GPtrArray) sites = group_by_file(view, selection, analysis_sites(view->analysis), true);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    if (!view->options->show && view->shown->len == 1)
        view_prefer_shares(view);
    for (guint i = 0; i < selection->files->len; i++) {
        uint32_t file = g_array_index(selection->files, uint32_t, i);
        if (((GPtrArray *)lines->pdata[file])->len == 0)
            continue;
        bool is_newer;
        const struct source *source = view_source(view, file, &is_newer);
        if (!source) {
            g_ptr_array_add(missing, (char *)profile_file(view->profile, file));
            continue;
        }
        terminal_heading(&view->terminal, "%s", source->path);
        if (is_newer)
            view_warn_newer(view, source->path);
        print_file(view, source, lines->pdata[file], sites->pdata[file]);
    }
    view_warn_without_lines(view);
    if (missing->len)
        terminal_heading(&view->terminal, "Not found; name their folders with -I:");
    for (guint i = 0; i < missing->len; i++)
        terminal_paragraph(&view->terminal, STYLE_PLAIN, "%s", (char *)missing->pdata[i]);
}

/* A pattern names a file by its path or by any tail of it, or by being a path to the same file. */
static bool names_file(const char *pattern, const char *path)
{
    g_autofree char *wanted = g_canonicalize_filename(pattern, NULL),
                    *whole = g_canonicalize_filename(path, NULL);
    bool matches = strcmp(wanted, whole) == 0 || fnmatch(pattern, path, FNM_PATHNAME) == 0;
    for (const char *slash = strchr(path, '/'); slash && !matches; slash = strchr(slash + 1, '/'))
        matches = fnmatch(pattern, slash + 1, FNM_PATHNAME) == 0;
    return matches;
}

static bool select_pattern(struct view *view, struct selection *selection, char *pattern, GError **error)
{
    const struct cost_table *lines = analysis_lines(view->analysis);
    g_autofree bool *files = g_new0(bool, view->profile->files.end);
    for (uint32_t file = 1; file < view->profile->files.end; file++)
        files[file] = names_file(pattern, profile_file(view->profile, file));
    g_autofree bool *functions = g_new0(bool, view->profile->functions.end);
    for (uint32_t id = 1; id < view->profile->functions.end; id++)
        selection->functions[id] |= functions[id] =
            analysis_matches(view->analysis, (char *[]){pattern, NULL}, id);
    bool found = false;
    for (const struct cost_row *row = lines->rows; row < lines->rows + lines->count; row++)
        if (files[row->file] || functions[row->id]) {
            select_file(selection, row->file, files[row->file]);
            found = true;
        }
    if (!found)
        report_fail(error, "no source file or function with line costs matches '%s'", pattern);
    return found;
}

/* The files of the functions that reach the threshold, or without `all`, the user's files that have a notable
 * line. */
static void select_hot_files(struct view *view, struct selection *selection, bool all)
{
    g_autoptr(GPtrArray) rows = all ? view_sort(view, analysis_functions(view->analysis), view->by_inclusive)
                                    : view_sort(view, analysis_lines(view->analysis), true);
    uint32_t count = all ? view_rows_to_show(view, rows) : rows->len;
    for (uint32_t i = 0; i < count; i++) {
        const struct cost_row *row = rows->pdata[i];
        if (all)
            select_file(selection, profile_function(view->profile, row->id)->file, true);
        else if (view_is_notable(view, view_value(view, row->inclusive)) &&
                 frames_is_own(view->profile, profile_function(view->profile, row->id)) &&
                 !sources_is_system(profile_file(view->profile, row->file)))
            select_file(selection, row->file, true);
    }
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
        select_hot_files(view, &selection, true);
    if (selected)
        print_selection(view, &selection);
    selection_clear(&selection);
    return selected;
}

bool view_sources(struct view *view, GError **error)
{
    const struct options *options = view->options;
    struct selection selection = selection_new(view->profile);
    bool selected = select_named(view, &selection, error);
    if (options->annotate_all || (!options->source && !options_given(options, OPTION_AUTO)))
        select_hot_files(view, &selection, options->annotate_all);
    if (selected) {
        view_header(view, false);
        print_selection(view, &selection);
        if (selection.files->len == 0)
            terminal_heading(&view->terminal,
                             "No source file to show. Build with -g, or name one with --source.");
    }
    selection_clear(&selection);
    return selected;
}
