/* The markers that the program set, in order, with the clock and the function that set each. */
#include "annotate/views/writers.h"

#include "annotate/text/text.h"

/* By node of the site tree, whether it is at or under a function that --focus names. */
static bool *find_focus(struct view *view, const struct tree *tree)
{
    g_autofree bool *matches = g_new(bool, view->profile->functions.end);
    for (uint32_t id = 0; id < view->profile->functions.end; id++)
        matches[id] = analysis_is_focus(view->analysis, id);
    bool *in_focus = g_new0(bool, tree->nodes.end);
    for (uint32_t id = 1; id < tree->nodes.end; id++)
        in_focus[id] = in_focus[tree_node(tree, id)->parent] || matches[tree_node(tree, id)->function];
    return in_focus;
}

/* 0 for marks of different processes, each of which has its own clock. */
static uint64_t clock_between(const struct profile *profile, const struct mark *first,
                              const struct mark *second)
{
    bool is_one_clock =
        profile_input(profile, first->input)->pid == profile_input(profile, second->input)->pid;
    return is_one_clock && second->clock > first->clock ? second->clock - first->clock : 0;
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
    table_column(table, COLUMN_PATH, "file");
    table_column(table, COLUMN_NUMBER, "thread");
    table_column(table, COLUMN_TEXT, "marker");
    table_column(table, COLUMN_TEXT, "payload");
    table_column(table, COLUMN_NAME, "set in");
    uint32_t count = 0, limit = view_limit(view, UINT32_MAX);
    const struct mark *last = NULL;
    for (uint32_t id = 1; id < view->profile->marks.end; id++) {
        const struct mark *mark = profile_mark(view->profile, id);
        uint32_t node = mark->context ? analysis_context_node(view->analysis, mark->context) : 0;
        if ((options->thread && mark->thread != options->thread) || (in_focus && !in_focus[node]) ||
            (options->exclude && analysis_drops_context(view->analysis, mark->context)) || count++ >= limit)
            continue;
        table_take(table, STYLE_PLAIN, text_count(mark->clock));
        view_count_cell(table, last ? clock_between(view->profile, last, mark) : 0);
        last = mark;
        view_input_cell(view, table, mark->input);
        view_number_cell(table, mark->thread);
        table_cell(table, STYLE_BOLD, mark->name);
        table_cell(table, STYLE_PLAIN, mark->payload);
        if (node)
            view_name_cell(view, table, tree_node(tree, node)->function, "", 0);
        table_skip_to(table, 0);
    }
    terminal_heading(&view->terminal, count ? "Markers (the clock counts instructions)" : "No markers");
    table_print(table, &view->terminal);
    terminal_print_limited(&view->terminal, count - MIN(count, limit));
    return true;
}
