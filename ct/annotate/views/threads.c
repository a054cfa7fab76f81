/* The cost by thread, and what each thread is for. */
#include "annotate/views/writers.h"

#include <string.h>

#include "annotate/report/frames.h"

static const char *thread_name(struct profile *profile, uint32_t number)
{
    uint32_t id = rows_find(&profile->threads, &number);
    return id ? profile_thread(profile, id)->name : "";
}

/* The child that goes on with the start-up, or else the costliest; 0 if there is none. The dynamic linker may
 * well cost more than a main thread that only waits. */
static uint32_t next_node(struct view *view, const struct tree *tree, uint32_t node)
{
    uint32_t best = 0;
    for (uint32_t child = node + 1; child < tree_node(tree, node)->end; child = tree_node(tree, child)->end) {
        const struct function *function = profile_function(view->profile, tree_node(tree, child)->function);
        if (frames_is_start_up(view->profile, function) || strcmp(function->name, "main") == 0)
            return child;
        if (!best ||
            view_value(view, tree_inclusive(tree, child)) > view_value(view, tree_inclusive(tree, best)))
            best = child;
    }
    return best;
}

/* The function that a thread exists to run: the first of the user's, since C++ and Rust start a thread
 * through layers of their library, or without one the first past the start-up code. */
static uint32_t first_function(struct view *view, uint32_t root)
{
    const struct tree *tree = analysis_site_tree(view->analysis);
    uint32_t first = root;
    bool follows_start_up = false;
    for (uint32_t node = root; node; node = next_node(view, tree, node)) {
        const struct function *function = profile_function(view->profile, tree_node(tree, node)->function);
        if (frames_is_own(view->profile, function))
            return tree_node(tree, node)->function;
        if (follows_start_up)
            first = node;
        follows_start_up = frames_is_start_up(view->profile, function) ||
                           (follows_start_up && function->kind == FUNCTION_INLINED);
    }
    return tree_node(tree, first)->function;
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
            view_number_cell(table, row->id);
        else
            table_cell(table, STYLE_PLAIN, rows->len > 1 ? "others" : "all");
        table_cell(table, STYLE_PLAIN, thread_name(view->profile, row->id));
        if (root)
            view_name_cell(view, table, first_function(view, root), "", 0);
        table_skip_to(table, 0);
    }
    table_print(table, &view->terminal);
    terminal_print_limited(&view->terminal, rows->len - count);
    if (has_others)
        terminal_paragraph(&view->terminal, STYLE_DIM,
                           "To tell all threads apart, record with --separate-threads=yes.");
    return true;
}
