/* The run by thread, by part and by marker. */
#include "annotate/views.h"

#include <string.h>

#include "annotate/text.h"
#include "profile/load.h"

/* Under a filter each part is read again. */
enum { MOST_FILTERED_PARTS = 200 };

static void number_cell(struct table *table, uint64_t number)
{
    table_take(table, STYLE_PLAIN, number ? g_strdup_printf("%" G_GUINT64_FORMAT, number) : g_strdup(""));
}

static const char *thread_name(struct profile *profile, uint32_t number)
{
    uint32_t id = rows_find(&profile->threads, &number);
    return id ? profile_thread(profile, id)->name : "";
}

static void print_rest(struct view *view, uint32_t left_out)
{
    if (left_out)
        terminal_paragraph(&view->terminal, STYLE_DIM, "%u more; a higher --limit shows them.", left_out);
}

/* The function that a thread exists to run: the first past the start-up code on its costliest path. */
static uint32_t first_function(struct view *view, uint32_t root)
{
    const struct tree *tree = analysis_site_tree(view->analysis);
    uint32_t node = root;
    while (view_is_start_up(profile_function(view->profile, tree_node(tree, node)->function)) &&
           node + 1 < tree_node(tree, node)->end) {
        uint32_t best = node + 1;
        for (uint32_t child = best; child < tree_node(tree, node)->end; child = tree_node(tree, child)->end)
            if (view_value(view, tree_inclusive(tree, child)) > view_value(view, tree_inclusive(tree, best)))
                best = child;
        node = best;
    }
    return tree_node(tree, node)->function;
}

/* Maps each thread number to its costliest root in the site tree, handlers and coroutines aside. */
static GHashTable *thread_roots(struct view *view)
{
    GHashTable *roots = g_hash_table_new(NULL, NULL);
    const struct tree *tree = analysis_site_tree(view->analysis);
    for (uint32_t id = 1; id < view->profile->roots.end; id++) {
        const struct context_root *root = rows_at(&view->profile->roots, id);
        uint32_t node = analysis_context_node(view->analysis, root->context);
        uint32_t best = GPOINTER_TO_UINT(g_hash_table_lookup(roots, GUINT_TO_POINTER(root->thread)));
        const struct function *function = profile_function(view->profile, tree_node(tree, node)->function);
        if (node && function->kind != FUNCTION_ROOT &&
            (!best ||
             view_value(view, tree_inclusive(tree, node)) > view_value(view, tree_inclusive(tree, best))))
            g_hash_table_insert(roots, GUINT_TO_POINTER(root->thread), GUINT_TO_POINTER(node));
    }
    return roots;
}

bool view_threads(struct view *view, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) rows = view_sort(view, analysis_threads(view->analysis), false);
    g_autoptr(GHashTable) roots = thread_roots(view);
    uint32_t count = MIN(rows->len, view_limit(view, UINT32_MAX));
    view_header(view, false);
    terminal_heading(&view->terminal, "Threads");
    struct table *table = table_new();
    view_cost_columns(view, table, "");
    table_column(table, COLUMN_NUMBER, "thread");
    table_column(table, COLUMN_TEXT, "name");
    table_column(table, COLUMN_NAME, "runs");
    bool has_others = false;
    for (uint32_t i = 0; i < count; i++) {
        const struct cost_row *row = rows->pdata[i];
        uint32_t root = GPOINTER_TO_UINT(g_hash_table_lookup(roots, GUINT_TO_POINTER(row->id)));
        has_others |= !row->id;
        view_cost_cells(view, table, row->self);
        if (row->id)
            number_cell(table, row->id);
        else
            table_cell(table, STYLE_PLAIN, rows->len > 1 ? "others" : "all");
        table_cell(table, STYLE_PLAIN, thread_name(view->profile, row->id));
        if (root)
            view_name_cell(view, table, first_function(view, root), "", 0);
        table_skip_to(table, 0);
    }
    table_print(table, &view->terminal);
    print_rest(view, rows->len - count);
    if (has_others)
        terminal_paragraph(&view->terminal, STYLE_DIM,
                           "To tell all threads apart, record with --separate-threads=yes.");
    return true;
}

/* What the focus and the thread keep of a part; nothing if the part lacks them. */
static bool filtered_totals(struct view *view, const struct part *part, uint64_t *totals, GError **error)
{
    const struct filter *filter = &view->analysis->filter;
    struct filter kept = {.focus = filter->focus,
                          .thread = part->thread ? part->thread : filter->thread,
                          .real_frames = filter->real_frames,
                          .shorten = filter->shorten};
    if (filter->thread && kept.thread != filter->thread)
        return true;
    struct load_options load = {.part = part->number, .inlines = view->options->inlines};
    struct profile *profile =
        profile_load((char *[]){view->options->files[part->input - 1], NULL}, &load, error);
    if (!profile)
        return false;
    struct analysis *analysis = analysis_new(profile, &kept, NULL);
    if (analysis)
        memcpy(totals, analysis->totals, profile->event_count * sizeof *totals);
    analysis_free(analysis);
    profile_free(profile);
    return true;
}

bool view_parts(struct view *view, GError **error)
{
    const struct profile *profile = view->profile;
    uint32_t count = MIN(profile->parts.end - 1, view_limit(view, UINT32_MAX));
    bool is_filtered = profile->has_paths && (view->options->focus || view->options->thread);
    if (is_filtered && !view_has_own_inputs(view, error))
        return false;
    if (is_filtered && count > MOST_FILTERED_PARTS) {
        report_fail(error, "at most %d parts can be listed under --focus or --thread; give a --limit",
                    MOST_FILTERED_PARTS);
        return false;
    }
    g_autofree uint64_t *totals = g_new0(uint64_t, (size_t)count * profile->event_count);
    for (uint32_t i = 0; is_filtered && i < count; i++)
        if (!filtered_totals(view, profile_part(profile, i + 1), totals + (size_t)i * profile->event_count,
                             error))
            return false;

    view_header(view, false);
    terminal_heading(&view->terminal, "Parts");
    struct table *table = table_new();
    view_cost_columns(view, table, "");
    table_column(table, COLUMN_NUMBER, "part");
    table_column(table, COLUMN_NUMBER, "thread");
    table_column(table, COLUMN_PATH, "file");
    table_column(table, COLUMN_TEXT, "trigger");
    for (uint32_t i = 0; i < count; i++) {
        const struct part *part = profile_part(profile, i + 1);
        view_cost_cells(view, table, is_filtered ? totals + (size_t)i * profile->event_count : part->totals);
        number_cell(table, part->number);
        number_cell(table, part->thread);
        table_cell(table, STYLE_PLAIN,
                   profile->inputs.end > 2 ? profile_input(profile, part->input)->path : "");
        table_cell(table, STYLE_PLAIN, part->trigger);
    }
    table_print(table, &view->terminal);
    print_rest(view, profile->parts.end - 1 - count);
    return true;
}

/* By node of the site tree, whether it is at or under a function that --focus names. */
static bool *find_focus(struct view *view, const struct tree *tree)
{
    g_autofree bool *matches = g_new(bool, view->profile->functions.end);
    for (uint32_t id = 0; id < view->profile->functions.end; id++)
        matches[id] = analysis_matches(view->analysis, view->options->focus, id);
    bool *in_focus = g_new0(bool, tree->nodes.end);
    for (uint32_t id = 1; id < tree->nodes.end; id++)
        in_focus[id] = in_focus[tree_node(tree, id)->parent] || matches[tree_node(tree, id)->function];
    return in_focus;
}

bool view_marks(struct view *view, GError **error G_GNUC_UNUSED)
{
    const struct options *options = view->options;
    const struct tree *tree = analysis_site_tree(view->analysis);
    g_autofree bool *in_focus = options->focus ? find_focus(view, tree) : NULL;
    view_header(view, false);
    struct table *table = table_new();
    table_column(table, COLUMN_NUMBER, "clock");
    table_column(table, COLUMN_NUMBER, "since last");
    table_column(table, COLUMN_NUMBER, "thread");
    table_column(table, COLUMN_TEXT, "marker");
    table_column(table, COLUMN_TEXT, "payload");
    table_column(table, COLUMN_NAME, "set in");
    uint32_t count = 0, limit = view_limit(view, UINT32_MAX);
    uint64_t last = UINT64_MAX;
    for (uint32_t id = 1; id < view->profile->marks.end; id++) {
        const struct mark *mark = profile_mark(view->profile, id);
        uint32_t node = mark->context ? analysis_context_node(view->analysis, mark->context) : 0;
        if ((options->thread && mark->thread != options->thread) || (in_focus && !in_focus[node]) ||
            count++ >= limit)
            continue;
        table_take(table, STYLE_PLAIN, text_count(mark->clock));
        view_count_cell(table, mark->clock > last ? mark->clock - last : 0);
        last = mark->clock;
        number_cell(table, mark->thread);
        table_cell(table, STYLE_BOLD, mark->name);
        table_cell(table, STYLE_PLAIN, mark->payload);
        if (node)
            view_name_cell(view, table, tree_node(tree, node)->function, "", 0);
        table_skip_to(table, 0);
    }
    terminal_heading(&view->terminal, count ? "Markers (the clock counts instructions)" : "No markers");
    table_print(table, &view->terminal);
    print_rest(view, count - MIN(count, limit));
    return true;
}
