/* The hot path follows the costliest callee from the roots down. A step is a set of nodes, so that the call
 * sites and threads of a function, and the levels of its recursion, count as one. A long path keeps the rows
 * that tell the most: the user's own functions, and those where the cost divides. */
#include "annotate/views/writers.h"

#include <string.h>

#include "annotate/report/frames.h"
#include "profile/costs.h"

/* The path ends before a callee that has less than this fraction of the total. */
enum { SMALLEST_FRACTION = 12, LONGEST_PATH = 500 };

/* A real frame is always worth this much, and an inlined one must earn it. */
static const double LEAST_WORTH = 0.04;

struct step {
    uint32_t function, position;
    uint64_t calls;
    bool is_own, follows_gap;
    bool is_repeat; /* its function is further up the path too */
    uint64_t self[PROFILE_MAX_EVENTS], inclusive[PROFILE_MAX_EVENTS];
};

struct descent {
    struct view *view;
    const struct tree *tree;
    uint64_t *weights;          /* by function; zero between steps */
    uint32_t *nodes, *children; /* of the current step; each has room for the whole tree */
    uint32_t node_count, child_count;
};

/* Adds up the current step, whose nodes grow by its direct recursion, and lists their other children. */
static void finish_step(struct descent *descent, struct step *step)
{
    const struct tree *tree = descent->tree;
    descent->child_count = 0;
    for (uint32_t i = 0; i < descent->node_count; i++) {
        uint32_t id = descent->nodes[i];
        step->calls += tree_node(tree, id)->calls;
        costs_add(step->self, tree_self(tree, id), tree->event_count);
        for (uint32_t child = id + 1; child < tree_node(tree, id)->end; child = tree_node(tree, child)->end)
            if (tree_node(tree, child)->function == step->function)
                descent->nodes[descent->node_count++] = child;
            else
                descent->children[descent->child_count++] = child;
    }
}

/* Makes the costliest function among the children the current step. */
static struct step begin_step(struct descent *descent)
{
    const struct tree *tree = descent->tree;
    const uint32_t *end = descent->children + descent->child_count;
    struct step step = {0};
    for (const uint32_t *id = descent->children; id < end; id++) {
        uint32_t function = tree_node(tree, *id)->function;
        if (view_is_outside(descent->view, function))
            continue;
        descent->weights[function] += view_value(descent->view, tree_inclusive(tree, *id));
        if (descent->weights[function] > descent->weights[step.function])
            step.function = function;
    }
    descent->node_count = 0;
    uint64_t heaviest = 0;
    for (const uint32_t *id = descent->children; id < end; id++) {
        const struct node *node = tree_node(tree, *id);
        descent->weights[node->function] = 0;
        if (node->function != step.function)
            continue;
        descent->nodes[descent->node_count++] = *id;
        costs_add(step.inclusive, tree_inclusive(tree, *id), tree->event_count);
        if (view_value(descent->view, tree_inclusive(tree, *id)) > heaviest) {
            heaviest = view_value(descent->view, tree_inclusive(tree, *id));
            step.position = node->position;
        }
    }
    step.is_own =
        frames_is_own(descent->view->profile, profile_function(descent->view->profile, step.function));
    return step;
}

static GArray *find_path(struct view *view)
{
    const struct tree *tree = analysis_site_tree(view->analysis);
    g_autofree uint64_t *weights = g_new0(uint64_t, view->profile->functions.end);
    g_autofree bool *is_on_path = g_new0(bool, view->profile->functions.end);
    g_autofree uint32_t *nodes = g_new0(uint32_t, tree->nodes.end),
                        *children = g_new(uint32_t, tree->nodes.end);
    struct descent descent = {view, tree, weights, nodes, children, .node_count = 1};
    GArray *path = g_array_new(false, false, sizeof(struct step));
    const struct cost_row *outside = view_outside(view);
    uint64_t total = view_total(view) - (outside ? view_value(view, outside->self) : 0);
    struct step step = {0};
    do {
        finish_step(&descent, &step);
        step.is_repeat = is_on_path[step.function];
        is_on_path[step.function] = true;
        if (step.function)
            g_array_append_val(path, step);
        step = begin_step(&descent);
    } while (step.function && path->len < LONGEST_PATH &&
             (path->len == 0 || view_value(view, step.inclusive) >= total / SMALLEST_FRACTION));
    return path;
}

/* Drops the frames that every program starts with. */
static void drop_start_up(const struct view *view, GArray *path)
{
    guint start = 0;
    for (guint i = 0; i < path->len; i++) {
        const struct step *step = &g_array_index(path, struct step, i);
        const struct function *function = profile_function(view->profile, step->function);
        if (step->is_own)
            break;
        if (i + 1 < path->len && (frames_is_start_up(view->profile, function) ||
                                  (i == start && function->kind == FUNCTION_INLINED)))
            start = i + 1;
    }
    g_array_remove_range(path, 0, start);
}

/* How much a step in the middle of the path tells, as a share of the total. */
static double worth(const struct view *view, const struct step *step)
{
    if (step->is_repeat)
        return 0;
    bool is_inlined = profile_function(view->profile, step->function)->kind == FUNCTION_INLINED;
    uint64_t left = view_value(view, step->inclusive) - view_value(view, step[1].inclusive);
    uint64_t entered = view_value(view, step[-1].inclusive) - view_value(view, step->inclusive);
    double divides =
        ((double)left + (step->follows_gap ? 0 : (double)entered / 2)) / (double)view_total(view);
    bool is_called_by_user = step[-1].is_own && !step->follows_gap;
    return divides + (step->is_own ? 1 : is_called_by_user ? 0.5 : 0) + (is_inlined ? 0 : LEAST_WORTH);
}

static void shorten_path(const struct view *view, GArray *path, uint32_t limit)
{
    while (path->len > 2) {
        struct step *steps = (struct step *)path->data;
        guint least = 1;
        for (guint i = 2; i + 1 < path->len; i++)
            if (worth(view, &steps[i]) < worth(view, &steps[least]))
                least = i;
        if (path->len <= limit && (view->options->limit || worth(view, &steps[least]) >= LEAST_WORTH))
            break;
        steps[least + 1].follows_gap = true;
        g_array_remove_index(path, least);
    }
}

void view_hot_path(struct view *view, uint32_t limit)
{
    g_autoptr(GArray) path = find_path(view);
    bool is_cut = path->len == LONGEST_PATH;
    drop_start_up(view, path);
    /* A path that fades out in a recursion ends where it last met something new. */
    while (path->len > 1 && g_array_index(path, struct step, path->len - 1).is_repeat)
        g_array_set_size(path, path->len - 1);
    guint whole_length = path->len;
    shorten_path(view, path, limit);

    terminal_heading(&view->terminal, "Hot path%s",
                     is_cut                     ? " (its start; it is too deep to follow)"
                     : path->len < whole_length ? " (... skips frames)"
                                                : "");
    struct table *table = table_new();
    view_cost_columns(view, table, "inclusive");
    if (view->shown->len == 1)
        view_cost_columns(view, table, "self");
    table_column(table, COLUMN_NUMBER, "calls");
    table_column(table, COLUMN_NAME, "function");
    table_column(table, COLUMN_PLACE, "called at");
    for (guint i = 0; i < path->len; i++) {
        const struct step *step = &g_array_index(path, struct step, i);
        view_cost_cells(view, table, step->inclusive);
        if (view->shown->len == 1)
            view_cost_cells(view, table, step->self);
        view_calls_cell(view, table, step->calls);
        view_name_cell(view, table, step->function, step->follows_gap ? "... " : "", 0);
        view_position_cell(view, table, i ? step->position : 0);
    }
    table_print(table, &view->terminal);
}
