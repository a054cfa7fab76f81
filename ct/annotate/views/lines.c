/* Source lines by cost. The summary ranks the user's lines by what each is to blame for: its own
 * instructions, and the library code that it inlines or calls, down to the next line of the user's. By self
 * cost a call to std::sort would be free, and by inclusive cost the lines of main would always win. */
#include "annotate/views/writers.h"

#include "annotate/report/frames.h"
#include "annotate/text/text.h"
#include "profile/costs.h"

/* The summary leaves out a line that is to blame for less than this fraction of the total. */
enum { SMALLEST_FRACTION = 200 };
/* Beside lines to show, there is advice only on an object that has this fraction of the total without any. */
enum { ADVISED_FRACTION = 4 };

enum owner { OWNER_LIBRARY, OWNER_USER, OWNER_COMPILER };

struct blame {
    struct view *view;
    struct cost_table lines; /* the user's, with what each is to blame for as its self cost */
    uint32_t *rows;          /* by position: an index into `lines` plus 1, or 0 */
    uint8_t *owners;         /* by position */
    bool *is_own;            /* by function */
};

/* The code that a compiler writes for a type, such as a copy constructor, has the line that opens the type.
 * The line that uses that code is the one to blame. */
static bool opens_type(const struct view *view, const GRegex *pattern, const struct cost_row *line)
{
    if (g_str_has_suffix(profile_file(view->profile, line->file), ".c"))
        return false;
    g_autofree char *text = view_source_text(view, line->file, line->line);
    return g_regex_match(pattern, text, 0, NULL);
}

/* Whether a line costs enough, in any event, for its source to be worth reading. */
static bool can_show(const struct view *view, const struct cost_row *line)
{
    for (uint32_t event = 0; event < view->profile->event_count; event++)
        if (line->inclusive[event] > view->analysis->totals[event] / SMALLEST_FRACTION / 10)
            return true;
    return false;
}

static uint32_t position_of(const struct view *view, const struct cost_row *row)
{
    return rows_find(&view->profile->positions, &(struct position){row->file, row->line});
}

static void find_own_lines(struct blame *blame)
{
    const struct view *view = blame->view;
    const struct profile *profile = view->profile;
    const struct cost_table *all = analysis_lines(view->analysis);
    g_autoptr(GRegex) pattern = g_regex_new(
        "^((struct|class) +\\w+ *(final *)?(:[^:=;(][^=;(]*)?(\\{[^(]*)?$|#\\[derive\\()", 0, 0, NULL);
    g_autofree bool *is_system = g_new(bool, profile->files.end);
    for (uint32_t id = 0; id < profile->files.end; id++)
        is_system[id] = !id || sources_is_system(profile_file(profile, id));
    blame->lines.rows = g_new(struct cost_row, all->count);
    blame->lines.storage = g_new0(uint64_t, (size_t)all->count * profile->event_count);
    for (const struct cost_row *line = all->rows; line < all->rows + all->count; line++) {
        if (!line->line || is_system[line->file] ||
            sources_is_system(profile_object(profile, profile_function(profile, line->id)->object)->path))
            continue;
        uint32_t position = position_of(view, line);
        blame->owners[position] =
            can_show(view, line) && opens_type(view, pattern, line) ? OWNER_COMPILER : OWNER_USER;
        if (blame->owners[position] == OWNER_COMPILER)
            continue;
        /* Without inlined frames, a function's file may be the header of its first instruction. */
        blame->is_own[line->id] |= !profile->has_paths;
        struct cost_row *row = &blame->lines.rows[blame->lines.count];
        *row = *line;
        row->self = blame->lines.storage + (size_t)blame->lines.count * profile->event_count;
        costs_add(row->self, line->self, profile->event_count);
        blame->rows[position] = ++blame->lines.count;
    }
}

static void blame_by_paths(struct blame *blame)
{
    struct analysis *analysis = blame->view->analysis;
    const struct tree *tree = analysis_site_tree(analysis);
    g_autofree uint32_t *blamed = g_new0(uint32_t, tree->nodes.end);
    for (uint32_t id = 1; id < tree->nodes.end; id++) {
        const struct node *node = tree_node(tree, id);
        blamed[id] = blame->rows[node->position] ? blame->rows[node->position] : blamed[node->parent];
        if (!blamed[id])
            continue;
        uint64_t *costs = blame->lines.rows[blamed[id] - 1].self;
        bool is_own = blame->is_own[node->function];
        if (!is_own)
            costs_add(costs, tree_self(tree, id), tree->event_count);
        uint32_t count;
        const struct spot *spots = analysis_spots(analysis, id, &count);
        for (const struct spot *spot = spots; spot < spots + count; spot++)
            if (!is_own && blame->owners[spot->position] == OWNER_USER)
                costs[spot->event] -= spot->cost;
            else if (is_own && blame->owners[spot->position] == OWNER_COMPILER)
                costs[spot->event] += spot->cost;
    }
}

static void blame_by_calls(struct blame *blame)
{
    const struct cost_table *sites = analysis_sites(blame->view->analysis);
    for (const struct cost_row *site = sites->rows; site < sites->rows + sites->count; site++) {
        uint32_t row = blame->rows[position_of(blame->view, site)];
        if (row && !blame->is_own[site->id])
            costs_add(blame->lines.rows[row - 1].self, site->inclusive, blame->view->profile->event_count);
    }
}

void view_line_cells(struct view *view, struct table *table, const struct cost_row *row, GHashTable *newer)
{
    bool is_newer;
    const struct source *source = view_source(view, row->file, &is_newer);
    if (is_newer)
        g_hash_table_add(newer, source->path);
    table_take(table, STYLE_PLACE, view_place(view, row->file, row->line));
    table_decorate(table, view_cycle_tag(view, row), "");
    if (source) {
        table_take(table, STYLE_PLAIN, view_source_text(view, row->file, row->line));
    } else {
        table_take(table, STYLE_PLAIN, view_name(view, row->id));
        table_decorate(table, "in ", row->is_shared ? " and others" : "");
        table_cut_as_name(table);
    }
}

void view_warn_of_lines(struct view *view, GHashTable *newer)
{
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(newer), (GCompareFunc)g_strcmp0);
    for (const GList *path = paths; path; path = path->next)
        view_warn_newer(view, path->data);
    view_warn_without_lines(view);
}

static void print_lines(struct view *view, const GPtrArray *rows, uint32_t count, const char *self_title)
{
    g_autoptr(GHashTable) newer = g_hash_table_new(NULL, NULL);
    struct table *table = table_new();
    if (view->shown->len == 1)
        view_cost_columns(view, table, "inclusive");
    view_cost_columns(view, table, view->shown->len == 1 ? self_title : "");
    table_column(table, COLUMN_PLACE, "line");
    table_column(table, COLUMN_TEXT, "");
    for (uint32_t i = 0; i < count; i++) {
        view_row_cells(view, table, rows->pdata[i]);
        view_line_cells(view, table, rows->pdata[i], newer);
    }
    table_print(table, &view->terminal);
    view_warn_of_lines(view, newer);
}

struct cost_table *view_blame_lines(struct view *view)
{
    const struct profile *profile = view->profile;
    g_autofree uint32_t *rows = g_new0(uint32_t, profile->positions.end);
    g_autofree uint8_t *owners = g_new0(uint8_t, profile->positions.end);
    g_autofree bool *is_own = g_new0(bool, profile->functions.end);
    struct blame blame = {.view = view, .rows = rows, .owners = owners, .is_own = is_own};
    /* What was folded may hold the user's code, so no line above it is to blame for it. */
    for (uint32_t id = 1; id < profile->functions.end; id++)
        is_own[id] = frames_is_own(view->profile, profile_function(view->profile, id)) ||
                     profile_function(profile, id)->kind == FUNCTION_PLACEHOLDER;
    find_own_lines(&blame);
    if (blame.lines.count)
        (profile->has_paths ? blame_by_paths : blame_by_calls)(&blame);
    for (struct cost_row *row = blame.lines.rows; row < blame.lines.rows + blame.lines.count; row++)
        costs_lower_to(row->self, row->inclusive, profile->event_count);
    return g_memdup2(&blame.lines, sizeof blame.lines);
}

void view_hot_lines(struct view *view, uint32_t limit)
{
    const struct profile *profile = view->profile;
    struct cost_table *lines = view_blame_lines(view);
    g_autoptr(GPtrArray) sorted = view_sort(view, lines, false);
    uint32_t count = MIN(sorted->len, limit);
    while (count > 1 && !view->options->limit &&
           view_value(view, ((struct cost_row *)sorted->pdata[count - 1])->self) <
               view_total(view) / SMALLEST_FRACTION)
        count--;
    if (count) {
        terminal_heading(&view->terminal,
                         "Hottest lines of your code (own: with the library code that it runs)");
        print_lines(view, sorted, count, "own");
        if (!profile->has_paths)
            terminal_paragraph(&view->terminal, STYLE_DIM,
                               "This file does not say which line inlined library code belongs to.");
    } else {
        fputc('\n', view->terminal.out);
        terminal_paragraph(&view->terminal, STYLE_PLAIN, "No source lines outside the system's libraries.");
    }
    view_advise(view, count ? view_total(view) / ADVISED_FRACTION : 0);
    cost_table_free(lines);
}

bool view_lines(struct view *view, GError **error G_GNUC_UNUSED)
{
    const struct cost_table *lines = analysis_lines(view->analysis);
    g_autoptr(GPtrArray) rows = view_sort(view, lines, view->by_inclusive);
    uint32_t count = view_rows_to_show(view, rows);
    if (!view->options->show)
        view_prefer_shares(view);
    view_header(view, false);
    terminal_heading(&view->terminal, "Lines, by %s cost", view->by_inclusive ? "inclusive" : "self");
    print_lines(view, rows, count, "self");
    view_print_rest(view, rows->len - count);
    uint64_t unplaced = view_total(view);
    for (uint32_t i = 0; i < lines->count; i++)
        unplaced -= MIN(unplaced, view_value(view, lines->rows[i].self));
    g_autofree char *share = text_percent(unplaced, view_total(view));
    if (unplaced)
        terminal_paragraph(&view->terminal, STYLE_DIM, "%s of the cost has no known line.", share);
    view_advise(view, view_total(view) / ADVISED_FRACTION);
    return true;
}
