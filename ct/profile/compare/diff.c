/* Both sides' costs are summed by match number, for functions and for paths. */
#include "profile/compare/diff.h"

#include "profile/costs.h"
#include "profile/compare/matching.h"

static bool are_comparable(struct analysis *const *sides, GError **error)
{
    g_autofree char *old_events = profile_join_events(sides[DIFF_OLD]->profile);
    g_autofree char *new_events = profile_join_events(sides[DIFF_NEW]->profile);
    if (strcmp(old_events, new_events) != 0) {
        g_set_error(error, PROFILE_ERROR, 0, "the profiles have different events: '%s' and '%s'", old_events,
                    new_events);
        return false;
    }
    for (int side = 0; side < DIFF_SIDES; side++)
        if (costs_are_zero(sides[side]->totals, sides[side]->profile->event_count)) {
            g_set_error(error, PROFILE_ERROR, 0, "the %s profile is empty: it has no cost to compare",
                        side == DIFF_OLD ? "old" : "new");
            return false;
        }
    return true;
}

struct diff *diff_new(struct analysis *old, struct analysis *new, GError **error)
{
    if (!are_comparable((struct analysis *[]){old, new}, error))
        return NULL;
    struct diff *diff = g_new(struct diff, 1);
    *diff = (struct diff){.sides = {old, new}, .event_count = new->profile->event_count};
    size_t row_size = sizeof(struct diff_row) + 2 * DIFF_SIDES * diff->event_count * sizeof(uint64_t);
    rows_init(&diff->functions, row_size, 0);
    rows_init(&diff->paths, row_size, 2 * sizeof(uint32_t));
    matching_number_functions(diff);
    return diff;
}

void diff_free(struct diff *diff)
{
    rows_clear(&diff->functions);
    rows_clear(&diff->paths);
    g_free(diff->matches[DIFF_OLD]);
    g_free(diff->matches[DIFF_NEW]);
    g_free(diff->examples);
    g_free(diff);
}

static void add_functions(struct diff *diff, enum diff_side side)
{
    struct cost_table *table = analysis_groups(diff->sides[side], diff->matches[side], diff->match_end);
    for (const struct cost_row *from = table->rows; from < table->rows + table->count; from++) {
        struct diff_row *row = rows_at(&diff->functions, from->id);
        row->calls[side] = from->calls;
        costs_add(diff_self(diff, row, side), from->self, diff->event_count);
        costs_add(diff_inclusive(diff, row, side), from->inclusive, diff->event_count);
    }
    cost_table_free(table);
}

const struct rows *diff_functions(struct diff *diff)
{
    if (diff->functions.end == 1) {
        for (uint32_t match = 1; match < diff->match_end; match++)
            ((struct diff_row *)rows_add(&diff->functions))->match = match;
        add_functions(diff, DIFF_OLD);
        add_functions(diff, DIFF_NEW);
    }
    return &diff->functions;
}

static void add_paths(struct diff *diff, enum diff_side side)
{
    const struct tree *tree = analysis_site_tree(diff->sides[side]);
    g_autofree uint32_t *paths = g_new0(uint32_t, tree->nodes.end);
    for (uint32_t id = 1; id < tree->nodes.end; id++) {
        const struct node *node = tree_node(tree, id);
        uint32_t key[] = {paths[node->parent], diff->matches[side][node->function]};
        bool is_frame = !(node->flags & NODE_INLINED) || !node->parent;
        paths[id] = is_frame ? rows_intern(&diff->paths, key) : paths[node->parent];
        struct diff_row *row = rows_at(&diff->paths, paths[id]);
        row->calls[side] += node->calls;
        costs_add(diff_self(diff, row, side), tree_self(tree, id), diff->event_count);
        if (is_frame)
            costs_add(diff_inclusive(diff, row, side), tree_inclusive(tree, id), diff->event_count);
    }
}

const struct rows *diff_paths(struct diff *diff)
{
    if (!diff->sides[DIFF_OLD]->profile->has_paths || !diff->sides[DIFF_NEW]->profile->has_paths)
        return NULL;
    if (diff->paths.end == 1) {
        add_paths(diff, DIFF_OLD);
        add_paths(diff, DIFF_NEW);
    }
    return &diff->paths;
}
