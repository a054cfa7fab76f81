/* Both sides' costs are summed by match number, for functions and for paths. */
#include "profile/compare/diff.h"

#include "profile/costs.h"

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

static size_t row_size(const struct diff *diff)
{
    return sizeof(struct diff_row) + 2 * DIFF_SIDES * diff->event_count * sizeof(uint64_t);
}

struct diff *diff_new(struct analysis *old, struct analysis *new, GError **error)
{
    if (!are_comparable((struct analysis *[]){old, new}, error))
        return NULL;
    struct diff *diff = g_new(struct diff, 1);
    *diff = (struct diff){.sides = {old, new}, .event_count = new->profile->event_count};
    rows_init(&diff->functions, row_size(diff), 0);
    diff->match_end = matching_number_functions(old->profile, new->profile, diff->matches, &diff->examples);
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

/* `ids` receives the path of each node, and may be NULL. */
static void add_paths(const struct diff *diff, enum diff_side side, const struct tree *tree,
                      struct rows *paths, uint32_t *ids)
{
    g_autofree uint32_t *own_ids = ids ? NULL : g_new(uint32_t, tree->nodes.end);
    if (!ids)
        ids = own_ids;
    ids[0] = 0;
    for (uint32_t id = 1; id < tree->nodes.end; id++) {
        const struct node *node = tree_node(tree, id);
        uint32_t key[] = {ids[node->parent], diff->matches[side][node->function]};
        bool is_frame = !(node->flags & NODE_INLINED) || !node->parent;
        ids[id] = is_frame ? rows_intern(paths, key) : ids[node->parent];
        struct diff_row *row = rows_at(paths, ids[id]);
        row->calls[side] += node->calls;
        costs_add(diff_self(diff, row, side), tree_self(tree, id), diff->event_count);
        if (is_frame) {
            row->flags |= node->flags;
            costs_add(diff_inclusive(diff, row, side), tree_inclusive(tree, id), diff->event_count);
        }
    }
}

void diff_join(const struct diff *diff, struct analysis *old, struct analysis *new, struct rows *paths,
               uint32_t *new_paths)
{
    rows_init(paths, row_size(diff), offsetof(struct diff_row, flags));
    add_paths(diff, DIFF_OLD, analysis_site_tree(old), paths, NULL);
    add_paths(diff, DIFF_NEW, analysis_site_tree(new), paths, new_paths);
}

const struct rows *diff_paths(struct diff *diff)
{
    if (!diff->sides[DIFF_OLD]->profile->has_paths || !diff->sides[DIFF_NEW]->profile->has_paths)
        return NULL;
    if (!diff->paths.data)
        diff_join(diff, diff->sides[DIFF_OLD], diff->sides[DIFF_NEW], &diff->paths, NULL);
    return &diff->paths;
}
