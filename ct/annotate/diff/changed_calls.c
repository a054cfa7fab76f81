/* The diff's views of calls: one function's callers and callees, and the two trees. */
#include "annotate/diff/diff_views.h"

#include <string.h>

#include "annotate/diff/routes.h"
#include "annotate/diff/sheet.h"
#include "annotate/text/text.h"

/* A tree leaves out a branch that holds less than one part in this many of all the change. */
enum { SMALLEST_FRACTION = 100, DEEPEST_INDENT = 24, MOST_FUNCTIONS = 5 };

/* ---- Callers and callees ---- */

struct neighbour {
    uint32_t match;
    struct change cost, calls;
};

static int compare_neighbours(const void *left, const void *right)
{
    const struct neighbour *first = left, *second = right;
    int order = change_compare(first->cost, second->cost);
    return order ? order : (first->cost.new < second->cost.new) - (first->cost.new > second->cost.new);
}

static void add_neighbours(const struct changes *changes, enum diff_side side, uint32_t match,
                           bool are_callers, struct rows *neighbours)
{
    const struct report *report = side == DIFF_OLD ? changes->report->old : changes->report;
    const uint32_t *matches = changes->diff->matches[side];
    const struct cost_table *pairs = analysis_pairs(report->analysis);
    for (const struct cost_row *pair = pairs->rows; pair < pairs->rows + pairs->count; pair++) {
        if (matches[are_callers ? pair->id : pair->caller] != match)
            continue;
        uint32_t id = rows_intern(neighbours, &matches[are_callers ? pair->caller : pair->id]);
        struct neighbour *neighbour = rows_at(neighbours, id);
        *(side == DIFF_OLD ? &neighbour->cost.old : &neighbour->cost.new) +=
            division_cost(&report->division, changes->metric, pair->inclusive);
        *(side == DIFF_OLD ? &neighbour->calls.old : &neighbour->calls.new) +=
            division_calls(&report->division, pair->calls);
    }
}

static struct sheet *costs_sheet(const char *heading, const char *last_title)
{
    struct sheet *sheet = sheet_new(g_strdup(heading));
    static const char *const titles[] = {"change", "", "old", "new", "calls"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        sheet_column(sheet, COLUMN_NUMBER, titles[i]);
    sheet_column(sheet, COLUMN_NAME, last_title);
    return sheet;
}

static void add_costs_row(struct sheet *sheet, const struct changes *changes, struct neighbour row,
                          const char *name)
{
    sheet_change_row(sheet, changes->metric, row.cost, changes_total(changes, changes->metric).old);
    sheet_cell(sheet, change_exact(changes->metric, row.cost.old));
    sheet_cell(sheet, change_exact(changes->metric, row.cost.new));
    sheet_cell(sheet, changes_calls(changes, row.calls));
    sheet_cell(sheet, g_strdup(name));
}

static void print_neighbours(const struct changes *changes, uint32_t match, bool are_callers,
                             struct terminal *terminal)
{
    struct rows neighbours;
    rows_init(&neighbours, sizeof(struct neighbour), sizeof(uint32_t));
    for (int side = 0; side < DIFF_SIDES; side++)
        add_neighbours(changes, side, match, are_callers, &neighbours);
    struct neighbour *rows = rows_at(&neighbours, 1);
    uint32_t all = neighbours.end - 1, count = MIN(all, changes->limit);
    qsort(rows, all, sizeof *rows, compare_neighbours);
    for (uint32_t i = 0; i < count; i++)
        changes_name(changes, rows[i].match);
    changes_settle_names(changes);

    struct sheet *sheet = costs_sheet(are_callers ? "Its callers" : "Its callees", "function");
    for (uint32_t i = 0; i < count; i++) {
        add_costs_row(sheet, changes, rows[i], changes_name(changes, rows[i].match));
        sheet_decorate(sheet, "", changes_tag(changes, rows_at(&changes->diff->functions, rows[i].match)));
    }
    sheet_leave_out(sheet, all - count);
    sheet_print(sheet, terminal, false);
    rows_clear(&neighbours);
}

bool diff_view_check_callers(const struct changes *changes, GError **error)
{
    char *pattern = changes->report->options->function;
    if (!pattern)
        return !report_fail(error, "the callers view needs --function");
    g_autofree bool *wanted = changes_select(changes, pattern, error);
    return wanted;
}

void diff_view_callers(const struct changes *changes, struct terminal *terminal)
{
    g_autofree bool *wanted = changes_select(changes, changes->report->options->function, NULL);
    g_autoptr(GArray) functions = g_array_new(false, false, sizeof(struct neighbour));
    for (uint32_t match = 1; match < changes->diff->match_end; match++) {
        struct diff_row *row = rows_at(&changes->diff->functions, match);
        struct neighbour function = {match, changes_cost(changes, row, true),
                                     changes_scaled_calls(changes, row->calls)};
        if (wanted[match])
            g_array_append_val(functions, function);
    }
    g_array_sort(functions, compare_neighbours);
    guint count = MIN(functions->len, changes->report->options->limit ? changes->limit : MOST_FUNCTIONS);
    for (guint i = 0; i < count; i++)
        changes_name(changes, g_array_index(functions, struct neighbour, i).match);
    changes_settle_names(changes);
    for (guint i = 0; i < count; i++) {
        struct neighbour function = g_array_index(functions, struct neighbour, i);
        struct diff_row *row = rows_at(&changes->diff->functions, function.match);
        terminal_heading(terminal, "%s%s", changes_name(changes, function.match), changes_tag(changes, row));
        struct sheet *sheet = costs_sheet(NULL, "");
        add_costs_row(sheet, changes, function, "inclusive");
        add_costs_row(sheet, changes, (struct neighbour){.cost = changes_cost(changes, row, false)}, "self");
        sheet_print(sheet, terminal, false);
        print_neighbours(changes, function.match, true, terminal);
        print_neighbours(changes, function.match, false, terminal);
    }
    terminal_print_limited(terminal, functions->len - count);
}

/* ---- Trees ----
 *
 * Both are rows of struct route. The *weight* of a node is the sum of the sizes of the changes that it holds,
 * so a node whose gains and losses cancel still shows. */

struct branch {
    uint32_t id, depth;
    uint64_t weight;
};

static gint compare_branches(gconstpointer left, gconstpointer right)
{
    const struct branch *first = left, *second = right;
    return first->weight != second->weight ? (first->weight > second->weight ? 1 : -1)
                                           : (first->id < second->id) - (first->id > second->id);
}

/* The nodes to show, in preorder with the heaviest child first. */
static GArray *walk(const struct rows *tree, const uint64_t *weights, uint64_t least, uint32_t most_roots)
{
    g_autofree uint32_t *first_child = g_new0(uint32_t, tree->end), *sibling = g_new0(uint32_t, tree->end);
    for (uint32_t id = 1; id < tree->end; id++) {
        uint32_t parent = ((struct route *)rows_at(tree, id))->parent;
        if (weights[id] >= MAX(least, 1)) {
            sibling[id] = first_child[parent];
            first_child[parent] = id;
        }
    }
    GArray *shown = g_array_new(false, false, sizeof(struct branch));
    g_autoptr(GArray) pending = g_array_new(false, true, sizeof(struct branch));
    for (g_array_set_size(pending, 1); pending->len;) {
        struct branch branch = g_array_index(pending, struct branch, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        if (branch.depth == 1 && !most_roots--)
            break;
        if (branch.id)
            g_array_append_val(shown, branch);
        guint start = pending->len;
        for (uint32_t child = first_child[branch.id]; child; child = sibling[child])
            g_array_append_vals(pending, &(struct branch){child, branch.depth + 1, weights[child]}, 1);
        qsort(&g_array_index(pending, struct branch, start), pending->len - start, sizeof branch,
              compare_branches);
    }
    return shown;
}

static void print_tree(const struct changes *changes, const struct rows *tree, const GArray *shown,
                       bool is_top_down, struct terminal *terminal)
{
    for (guint i = 0; i < shown->len; i++)
        changes_name(changes,
                     ((struct route *)rows_at(tree, g_array_index(shown, struct branch, i).id))->match);
    changes_settle_names(changes);
    struct sheet *sheet =
        sheet_new(g_strdup(is_top_down ? "The call tree, where it changed"
                                       : "Functions whose self cost changed, and their callers"));
    sheet_column(sheet, COLUMN_NUMBER, is_top_down ? "inclusive" : "self");
    sheet_column(sheet, COLUMN_NUMBER, "");
    sheet_column(sheet, COLUMN_NUMBER, "self");
    sheet_column(sheet, COLUMN_NUMBER, "calls");
    sheet_column(sheet, COLUMN_NAME, "function");
    for (guint i = 0; i < shown->len; i++) {
        const struct branch *branch = &g_array_index(shown, struct branch, i);
        const struct route *node = rows_at(tree, branch->id);
        uint32_t levels = branch->depth - 1, folded = levels / DEEPEST_INDENT * DEEPEST_INDENT;
        g_autofree char *count = folded ? g_strdup_printf("[%u] ", folded) : g_strdup("");
        g_autofree char *indent =
            g_strdup_printf("%s%*s%s", count, (int)(levels - folded), "", is_top_down || !levels ? "" : "< ");
        sheet_change_row(sheet, changes->metric, node->inclusive,
                         changes_total(changes, changes->metric).old);
        sheet_cell(sheet, is_top_down && change_size(node->self) ? change_amount(changes->metric, node->self)
                                                                 : g_strdup(""));
        sheet_cell(sheet, changes_calls(changes, node->calls));
        sheet_cell(sheet, g_strdup(changes_name(changes, node->match)));
        sheet_decorate(sheet, indent, node->recurses ? " [recursive]" : "");
    }
    sheet_print(sheet, terminal, false);
}

bool diff_view_check_tree(const struct changes *changes, GError **error)
{
    const char *text = changes->report->options->threshold;
    double threshold;
    if (text && !report_parse_percentage("--threshold", text, &threshold, error))
        return false;
    return analysis_require_paths(changes->report->old->analysis, "a tree", error) &&
           analysis_require_paths(changes->report->analysis, "a tree", error);
}

/* The weight below which a branch is left out. --threshold is the percentage of the change to keep. */
static uint64_t least_weight(const struct changes *changes, const struct rows *routes)
{
    long double all = 0;
    for (uint32_t id = 1; id < routes->end; id++)
        all += change_size(((struct route *)rows_at(routes, id))->self);
    const char *threshold = changes->report->options->threshold;
    return (uint64_t)(threshold ? all * (100 - g_ascii_strtod(threshold, NULL)) / 100
                                : all / SMALLEST_FRACTION);
}

void diff_view_top_down(const struct changes *changes, struct terminal *terminal)
{
    struct rows routes;
    routes_find(changes, &routes);
    g_autofree uint64_t *weights = g_new0(uint64_t, routes.end);
    for (uint32_t id = routes.end - 1; id > 0; id--) {
        const struct route *route = rows_at(&routes, id);
        weights[id] += change_size(route->self);
        weights[route->parent] += weights[id];
    }
    g_autoptr(GArray) shown = walk(&routes, weights, least_weight(changes, &routes), UINT32_MAX);
    print_tree(changes, &routes, shown, true, terminal);
    rows_clear(&routes);
}

/* A changed route on its way up the inverted tree: `at` is its frame that `node` stands for. */
struct climber {
    uint32_t route, at, node;
};

/* The tree grows a level at a time, and only under nodes that will show. Inverting every route whole would
 * take the square of the depth. */
void diff_view_bottom_up(const struct changes *changes, struct terminal *terminal)
{
    struct rows routes, tree, weights;
    routes_find(changes, &routes);
    rows_init(&tree, sizeof(struct route), offsetof(struct route, recurses));
    rows_init(&weights, sizeof(uint64_t), 0);
    uint64_t least = least_weight(changes, &routes);
    g_autoptr(GArray) climbers = g_array_new(false, false, sizeof(struct climber));
    for (uint32_t id = 1; id < routes.end; id++) {
        const struct route *route = rows_at(&routes, id);
        if (change_size(route->self))
            g_array_append_vals(climbers, &(struct climber){id, id, 0}, 1);
    }
    while (climbers->len) {
        struct climber *all = (struct climber *)climbers->data;
        for (struct climber *climber = all; climber < all + climbers->len; climber++) {
            const struct route *route = rows_at(&routes, climber->route),
                               *frame = rows_at(&routes, climber->at);
            climber->node = rows_intern(&tree, (uint32_t[]){climber->node, frame->match});
            climber->at = frame->parent;
            struct route *node = rows_at(&tree, climber->node);
            node->recurses |= frame->recurses;
            change_add(&node->inclusive, route->self);
            change_add(&node->calls, route->calls);
            *(uint64_t *)rows_extend_to(&weights, climber->node) += change_size(route->self);
        }
        for (guint i = climbers->len; i-- > 0;)
            if (!all[i].at || *(uint64_t *)rows_at(&weights, all[i].node) < least)
                g_array_remove_index_fast(climbers, i);
    }
    g_autoptr(GArray) shown = walk(&tree, rows_at(&weights, 0), least, changes->limit);
    print_tree(changes, &tree, shown, false, terminal);
    rows_clear(&weights);
    rows_clear(&tree);
    rows_clear(&routes);
}
