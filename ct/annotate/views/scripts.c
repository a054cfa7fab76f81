/* What the summary says of a Python or JavaScript program. */
#include "annotate/views/writers.h"

#include "annotate/report/frames.h"
#include "profile/costs.h"
#include "profile/scripts.h"

/* The cost that one of the user's functions caused in one object. */
struct share {
    uint32_t function, object;
    uint64_t costs[];
};

static void add_shares(struct view *view, const struct tree *tree, struct rows *shares)
{
    const struct profile *profile = view->profile;
    g_autofree uint32_t *originals = scripts_find_originals(profile);
    for (uint32_t id = 1; id < profile->functions.end; id++)
        originals[id] = frames_is_own(profile, profile_function(profile, id)) ? originals[id] : 0;
    g_autofree uint32_t *owners = g_new0(uint32_t, tree->nodes.end),
                        *objects = g_new0(uint32_t, tree->nodes.end);
    for (uint32_t id = 1; id < tree->nodes.end; id++) {
        const struct node *node = tree_node(tree, id);
        uint32_t object = profile_function(profile, node->function)->object;
        owners[id] = originals[node->function] ? originals[node->function] : owners[node->parent];
        objects[id] = object ? object : objects[node->parent];
        if (owners[id])
            costs_add(((struct share *)rows_get(shares, &(struct share){owners[id], objects[id]}))->costs,
                      tree_self(tree, id), tree->event_count);
    }
}

void view_script_objects(struct view *view, uint32_t limit)
{
    struct filter filter = view->analysis->filter;
    filter.is_mine = NULL;
    filter.only = filter.hide = NULL;
    filter.depth = 0;
    filter.real_frames = true;
    struct analysis *whole = analysis_new(view->profile, &filter, NULL);
    struct rows shares;
    rows_init(&shares, sizeof(struct share) + view->profile->event_count * sizeof(uint64_t),
              sizeof(struct share));
    add_shares(view, analysis_site_tree(whole), &shares);
    analysis_free(whole);

    g_autofree struct cost_row *rows = g_new(struct cost_row, shares.end);
    for (uint32_t id = 1; id < shares.end; id++) {
        struct share *share = rows_at(&shares, id);
        rows[id - 1] = (struct cost_row){share->object, share->function, .self = share->costs,
                                         .inclusive = share->costs};
    }
    g_autoptr(GPtrArray) sorted = view_sort(view, &(struct cost_table){rows, shares.end - 1, NULL}, false);
    terminal_heading(&view->terminal, "Where your functions spend their cost");
    struct table *table = table_new();
    view_cost_columns(view, table, "own");
    table_column(table, COLUMN_NAME, "function");
    table_column(table, COLUMN_PLACE, "in");
    table_column(table, COLUMN_TEXT, "runs code of");
    for (guint i = 0; i < MIN(sorted->len, limit); i++) {
        const struct cost_row *row = sorted->pdata[i];
        view_cost_cells(view, table, row->self);
        view_name_cell(view, table, row->caller, "", 0);
        view_home_cell(view, table, row->caller);
        table_cell(table, STYLE_PLAIN,
                   printed_path(view->report->paths, profile_object(view->profile, row->id)->path));
    }
    table_print(table, &view->terminal);
    rows_clear(&shares);
}

void view_script_hint(struct view *view)
{
    static const struct {
        const char *function, *hint;
    } runtimes[] = {
        {"_PyEval_EvalFrameDefault", "to see Python functions, run Python 3.12 or later with -X perf."},
        {"Builtins_JSEntry",
         "to see JavaScript functions, run node with --perf-basic-prof --interpreted-frames-native-stack."},
    };
    const struct profile *profile = view->profile;
    for (size_t i = 0; i < G_N_ELEMENTS(runtimes) && profile->has_paths && !profile->script_rank; i++)
        for (uint32_t id = 1; id < profile->functions.end; id++)
            if (strcmp(profile_function(profile, id)->name, runtimes[i].function) == 0) {
                terminal_paragraph(&view->terminal, STYLE_WARM, "Note: %s", runtimes[i].hint);
                break;
            }
}
