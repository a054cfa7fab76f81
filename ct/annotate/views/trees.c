/* The top-down and bottom-up trees. A branch that does not divide goes straight down, so that a deep stack
 * stays narrow. Both are walked with an explicit stack, since a profile can be a million deep. */
#include "annotate/views/writers.h"

#include <string.h>

#include "annotate/report/caveats.h"
#include "annotate/report/frames.h"
#include "annotate/text/text.h"
#include "profile/analysis/recursion.h"
#include "profile/costs.h"

/* Each level of the bottom-up tree visits every stack that reaches it, so by default its depth is bounded. */
enum { GUIDE_WIDTH = 3, USUAL_CALLERS = 200 };

/* A smaller part of the total does not show in a share. */
enum { NOTICEABLE_FRACTION = 1000 };

/* A shorter chain of frames is not worth folding. */
enum { SHORTEST_FOLD = 3 };

/* A row that waits to be printed. */
struct branch {
    uint32_t node;   /* top-down: the node. Bottom-up: the costliest of the strands' nodes */
    GArray *strands; /* bottom-up only */
    uint64_t value;
    uint64_t calls; /* with --sort=calls; else 0 */
    uint32_t level;
    size_t indent;     /* the length of the guides that it inherits */
    const char *joint; /* "|- ", "`- " or "" */
    uint32_t position;
};

/* The self cost of `leaf`, followed up its stack as far as `node`. */
struct strand {
    uint32_t leaf, node, below;
};

struct walk {
    struct view *view;
    const struct tree *tree;
    struct table *table;
    GArray *waiting; /* of struct branch; the last is next */
    GString *guides;
    const bool *is_start_up; /* bottom-up only; by node */
    uint8_t *leads;          /* by node, its enum lead; NULL if nothing is to be folded */
    struct tree *collapsed;  /* with --collapse-recursion, this is `tree` */
    bool *is_recursive;      /* and this is by node */
    bool has_left_out, has_counted_guides, has_folded;
};

static gint compare_branches(gconstpointer left, gconstpointer right)
{
    const struct branch *a = left, *b = right;
    if (a->calls != b->calls)
        return a->calls < b->calls ? 1 : -1;
    return a->value != b->value ? (a->value < b->value) - (a->value > b->value)
                                : (a->node > b->node) - (a->node < b->node);
}

/* Queues the siblings, costliest first, and frees the array. */
static void queue(struct walk *walk, GArray *siblings, uint32_t level, uint32_t limit)
{
    g_array_sort(siblings, compare_branches);
    for (guint i = siblings->len; i-- > 0;) {
        struct branch *branch = &g_array_index(siblings, struct branch, i);
        branch->level = level;
        branch->indent = level ? walk->guides->len : 0;
        branch->joint = level == 0 || siblings->len == 1 ? "" : i + 1 < siblings->len ? "|- " : "`- ";
        if (i < limit)
            g_array_append_val(walk->waiting, *branch);
        else
            g_array_unref(branch->strands);
    }
    g_array_unref(siblings);
}

static struct branch next_branch(struct walk *walk)
{
    struct branch branch = g_array_index(walk->waiting, struct branch, walk->waiting->len - 1);
    g_array_set_size(walk->waiting, walk->waiting->len - 1);
    return branch;
}

/* Adds the name with its guides, and leaves the guides as its children inherit them. Guides that would crowd
 * out the name give way to their count. */
static void add_name(struct walk *walk, const struct branch *branch, uint32_t flags, const char *tag)
{
    g_string_truncate(walk->guides, branch->indent);
    size_t room = walk->view->terminal.width / 5 / GUIDE_WIDTH * GUIDE_WIDTH;
    size_t hidden = branch->indent > room ? (branch->indent - 1) / room * room : 0;
    walk->has_counted_guides |= hidden > 0;
    g_autofree char *count = hidden ? g_strdup_printf("[%zu]", hidden / GUIDE_WIDTH) : g_strdup("");
    g_autofree char *prefix = g_strconcat(count, walk->guides->str + hidden, branch->joint, NULL);
    view_name_cell(walk->view, walk->table, tree_node(walk->tree, branch->node)->function, prefix, flags);
    if (tag || (walk->is_recursive && walk->is_recursive[branch->node]))
        table_decorate(walk->table, prefix, tag ? tag : " [recursive]");
    view_position_cell(walk->view, walk->table, branch->position);
    if (*branch->joint)
        g_string_append(walk->guides, *branch->joint == '|' ? "|  " : "   ");
}

static struct walk walk_begin(struct view *view, struct analysis *analysis, const char *heading)
{
    view_header(view, false);
    terminal_heading(&view->terminal, "%s", heading);
    view_prefer_shares(view);
    struct walk walk = {.view = view,
                        .tree = analysis_tree(analysis),
                        .table = table_new(),
                        .waiting = g_array_new(false, false, sizeof(struct branch)),
                        .guides = g_string_new(NULL)};
    if (view->options->collapse_recursion) {
        walk.collapsed = g_new(struct tree, 1);
        walk.is_recursive = recursion_collapse(walk.tree, view->profile->functions.end, walk.collapsed);
        walk.tree = walk.collapsed;
    }
    if (view->options->fold_start)
        walk.leads = frames_find_leads(view->profile, walk.tree, view->options->focus);
    return walk;
}

/* Says why a function's self cost here may be above its row in the lists. */
static void explain_cold_inlines(struct view *view)
{
    uint64_t cost = caveats_cold_inlined_cost(view->analysis, view->primary);
    g_autofree char *share = text_percent(cost, view_total(view));
    if (cost > view_total(view) / NOTICEABLE_FRACTION)
        terminal_paragraph(&view->terminal, STYLE_DIM,
                           "%s is in inlined code on cold paths, which trees give to the real function.",
                           share);
}

static void walk_end(struct walk *walk)
{
    table_print(walk->table, &walk->view->terminal);
    if (walk->has_counted_guides)
        terminal_paragraph(&walk->view->terminal, STYLE_DIM, "[N] stands for N more levels of indentation.");
    if (walk->has_folded)
        terminal_paragraph(&walk->view->terminal, STYLE_DIM,
                           "[+N frames] stands for a chain of calls; --fold-start=no shows them.");
    if (walk->collapsed)
        terminal_paragraph(&walk->view->terminal, STYLE_DIM,
                           "A [recursive] row has all levels of its function, and all that they call.");
    explain_cold_inlines(walk->view);
    if (walk->has_left_out)
        terminal_paragraph(&walk->view->terminal, STYLE_DIM,
                           "Paths under %g%% are left out; a higher --threshold shows more.",
                           100 - walk->view->threshold);
    g_array_unref(walk->waiting);
    g_string_free(walk->guides, true);
    if (walk->collapsed)
        rows_clear(&walk->collapsed->nodes);
    g_free(walk->collapsed);
    g_free(walk->is_recursive);
    g_free(walk->leads);
}

static void queue_callees(struct walk *walk, uint32_t id, uint32_t level)
{
    const struct tree *tree = walk->tree;
    GArray *callees = g_array_new(false, false, sizeof(struct branch));
    for (uint32_t child = id + 1; child < tree_node(tree, id)->end; child = tree_node(tree, child)->end) {
        struct branch branch = {.node = child,
                                .value = view_value(walk->view, tree_inclusive(tree, child)),
                                .calls = walk->view->by_calls ? tree_node(tree, child)->calls : 0,
                                .position = tree_node(tree, child)->position};
        if (view_meets_threshold(walk->view, branch.value))
            g_array_append_val(callees, branch);
        else
            walk->has_left_out |= branch.value > 0;
    }
    queue(walk, callees, level, UINT32_MAX);
}

/* The next frame of a chain that only leads to a point of interest, or 0 if the chain ends at this node. */
static uint32_t next_in_chain(const struct walk *walk, uint32_t id)
{
    const struct tree *tree = walk->tree;
    if (!walk->leads || walk->leads[id] != LEAD_ABOVE ||
        view_meets_threshold(walk->view, view_value(walk->view, tree_self(tree, id))))
        return 0;
    uint32_t next = 0, count = 0;
    for (uint32_t child = id + 1; child < tree_node(tree, id)->end; child = tree_node(tree, child)->end) {
        if (view_meets_threshold(walk->view, view_value(walk->view, tree_inclusive(tree, child)))) {
            next = child;
            count++;
        }
    }
    bool is_small = next && !view_meets_threshold(walk->view, view_value(walk->view, tree_self(tree, next)));
    return count == 1 && is_small && walk->leads[next] == LEAD_ABOVE ? next : 0;
}

/* Adds the name of a row, which may stand for a chain. Gives the node whose callees come next. */
static uint32_t add_top_down_name(struct walk *walk, const struct branch *branch)
{
    uint32_t last = branch->node, length = 1;
    for (uint32_t next; (next = next_in_chain(walk, last)); length++)
        last = next;
    g_autofree char *tag = length >= SHORTEST_FOLD ? g_strdup_printf(" [+%u frames]", length - 1) : NULL;
    add_name(walk, branch, tree_node(walk->tree, branch->node)->flags, tag);
    walk->has_folded |= tag != NULL;
    return tag ? last : branch->node;
}

bool view_top_down(struct view *view, GError **error)
{
    if (!analysis_require_paths(view->analysis, "the top-down view", error))
        return false;
    struct walk walk = walk_begin(view, view->analysis, "Call tree (a row calls the one straight below it)");
    view->by_inclusive = true;
    view_row_columns(view, walk.table);
    table_column(walk.table, COLUMN_NUMBER, "calls");
    table_column(walk.table, COLUMN_NAME, "function");
    table_column(walk.table, COLUMN_PLACE, "called at");
    queue_callees(&walk, 0, 0);
    for (bool is_first = true; walk.waiting->len; is_first = false) {
        struct branch branch = next_branch(&walk);
        const struct node *node = tree_node(walk.tree, branch.node);
        if (branch.level == 0 && !is_first)
            table_blank_row(walk.table);
        view_row_cells(view, walk.table,
                       &(struct cost_row){.self = tree_self(walk.tree, branch.node),
                                          .inclusive = tree_inclusive(walk.tree, branch.node)});
        view_calls_cell(view, walk.table, node->calls);
        queue_callees(&walk, add_top_down_name(&walk, &branch), branch.level + 1);
    }
    walk_end(&walk);
    return true;
}

/* Groups strands by the function that they have reached. `groups` is by function, and zero between calls. */
static void queue_callers(struct walk *walk, const GArray *strands, uint32_t level, uint32_t *groups)
{
    const struct tree *tree = walk->tree;
    g_autoptr(GArray) all = g_array_new(false, true, sizeof(struct branch));
    g_autoptr(GArray) heaviest = g_array_new(false, true, sizeof(uint64_t));
    for (guint i = 0; i < strands->len; i++) {
        struct strand strand = g_array_index(strands, struct strand, i);
        uint32_t *group = &groups[tree_node(tree, strand.node)->function];
        if (!*group) {
            struct branch branch = {.node = strand.node, .strands = g_array_new(false, false, sizeof strand)};
            *group = g_array_append_val(all, branch)->len;
            g_array_set_size(heaviest, all->len);
        }
        struct branch *branch = &g_array_index(all, struct branch, *group - 1);
        uint64_t value = view_value(walk->view, tree_self(tree, strand.leaf));
        g_array_append_val(branch->strands, strand);
        branch->value += value;
        branch->calls += walk->view->by_calls ? tree_node(tree, strand.leaf)->calls : 0;
        if (value >= g_array_index(heaviest, uint64_t, *group - 1)) {
            g_array_index(heaviest, uint64_t, *group - 1) = value;
            branch->node = strand.node;
            branch->position = tree_node(tree, strand.below)->position;
        }
    }
    GArray *callers = g_array_new(false, false, sizeof(struct branch));
    for (guint i = 0; i < all->len; i++) {
        struct branch *branch = &g_array_index(all, struct branch, i);
        groups[tree_node(tree, branch->node)->function] = 0;
        if (view_meets_threshold(walk->view, branch->value)) {
            g_array_append_val(callers, *branch);
        } else {
            g_array_unref(branch->strands);
            walk->has_left_out |= branch->value > 0;
        }
    }
    queue(walk, callers, level, level ? UINT32_MAX : view_limit(walk->view, UINT32_MAX));
}

/* A stack ends where only start-up code is left, or at the user's outermost frame if a runtime is above that.
 */
static bool has_callers_to_show(const struct walk *walk, uint32_t node)
{
    bool is_first = walk->leads && !walk->view->options->focus && walk->leads[node] == LEAD_FIRST;
    uint32_t callers = 0;
    while (callers < SHORTEST_FOLD && (node = tree_node(walk->tree, node)->parent) &&
           !walk->is_start_up[node])
        callers++;
    return callers > 0 && !(is_first && callers == SHORTEST_FOLD);
}

/* Prints a branch's costs, and moves its strands one frame up. */
static void climb(struct walk *walk, GArray *strands)
{
    const struct tree *tree = walk->tree;
    uint64_t costs[PROFILE_MAX_EVENTS] = {0}, calls = 0;
    guint kept = 0;
    for (guint i = 0; i < strands->len; i++) {
        struct strand strand = g_array_index(strands, struct strand, i);
        uint32_t parent = tree_node(tree, strand.node)->parent;
        costs_add(costs, tree_self(tree, strand.leaf), tree->event_count);
        calls += tree_node(tree, strand.leaf)->calls;
        if (has_callers_to_show(walk, strand.node))
            g_array_index(strands, struct strand, kept++) = (struct strand){strand.leaf, parent, strand.node};
    }
    g_array_set_size(strands, kept);
    view_cost_cells(walk->view, walk->table, costs);
    view_calls_cell(walk->view, walk->table, calls);
}

static void print_bottom_up(struct view *view, struct analysis *analysis)
{
    struct walk walk =
        walk_begin(view, analysis, "Self cost by caller (a row is called by the one straight below it)");
    view_cost_columns(view, walk.table, view->shown->len > 1 ? "" : "self");
    table_column(walk.table, COLUMN_NUMBER, "calls");
    table_column(walk.table, COLUMN_NAME, "function");
    table_column(walk.table, COLUMN_PLACE, "calls at");
    g_autofree bool *is_start_up = frames_find_start_up(view->profile, walk.tree);
    walk.is_start_up = is_start_up;
    g_autofree uint32_t *groups = g_new0(uint32_t, view->profile->functions.end);
    g_autoptr(GArray) leaves = g_array_sized_new(false, false, sizeof(struct strand), walk.tree->nodes.end);
    for (uint32_t id = 1; id < walk.tree->nodes.end; id++)
        g_array_append_val(leaves, ((struct strand){id, id, 0}));
    queue_callers(&walk, leaves, 0, groups);
    uint32_t depth = view->options->depth ? view->options->depth : USUAL_CALLERS;
    bool is_cut = false;
    for (bool is_first = true; walk.waiting->len; is_first = false) {
        struct branch branch = next_branch(&walk);
        const char *name = profile_function(view->profile, tree_node(walk.tree, branch.node)->function)->name;
        if (branch.level == 0 && !is_first)
            table_blank_row(walk.table);
        climb(&walk, branch.strands);
        add_name(&walk, &branch, 0, NULL);
        is_cut |= !view->options->depth && branch.level + 1 == depth && branch.strands->len;
        if (branch.level + 1 < depth && strcmp(name, "main") != 0)
            queue_callers(&walk, branch.strands, branch.level + 1, groups);
        g_array_unref(branch.strands);
    }
    walk_end(&walk);
    if (is_cut)
        terminal_paragraph(&view->terminal, STYLE_DIM,
                           "Paths are cut at %u frames; a higher --depth shows more.", depth);
}

bool view_bottom_up(struct view *view, GError **error)
{
    if (!analysis_require_paths(view->analysis, "the bottom-up view", error))
        return false;
    /* Here --depth counts levels from the leaves, so the tree must not be cut from its roots. */
    struct filter filter = view->analysis->filter;
    filter.depth = 0;
    struct analysis *analysis =
        view->options->depth ? analysis_new(view->profile, &filter, error) : view->analysis;
    if (!analysis)
        return false;
    print_bottom_up(view, analysis);
    if (analysis != view->analysis)
        analysis_free(analysis);
    return true;
}
