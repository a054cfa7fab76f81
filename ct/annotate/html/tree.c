/* A path's *rank* grows with its largest share of any column's total, so no path outranks its caller, and
 * keeping the highest ranks keeps a tree. The cost of what is cut stays in the caller's row, as `rest`. */
#include "annotate/html/tree.h"

#include "annotate/text/text.h"
#include "profile/costs.h"

enum {
    MOST_NUMBERS = 4000000, /* in the trees of one page: 800,000 paths if there is one event */
    PATHS_PER_LISTING = 40, /* one path in so many has room for its line costs */
    RANKS = 1 << 16,
};

struct cut {
    struct page *page;
    const struct tree *tree;
    struct tree both;    /* in a diff, the tree: it has the page's functions, and its columns as events */
    uint32_t *both_ids;  /* in a diff, the node that holds each node of the new side's site tree */
    uint16_t *ranks;     /* 0 for a path with no cost, and for folded cost */
    uint32_t *page_rows; /* by node; 0 if it is cut */
};

/* By path, its place in preorder. A path's callees follow it, each with room for all that is under it. */
static uint32_t *number_in_preorder(const struct rows *paths)
{
    g_autofree uint32_t *sizes = g_new0(uint32_t, paths->end), *next = g_new(uint32_t, paths->end);
    for (uint32_t id = paths->end - 1; id > 0; id--)
        sizes[((struct diff_row *)rows_at(paths, id))->parent] += ++sizes[id];
    uint32_t *places = g_new0(uint32_t, paths->end);
    next[0] = 1;
    for (uint32_t id = 1; id < paths->end; id++) {
        uint32_t parent = ((struct diff_row *)rows_at(paths, id))->parent;
        places[id] = next[parent];
        next[parent] += sizes[id];
        next[id] = places[id] + 1;
    }
    return places;
}

/* Makes the diff's paths the tree that is cut. */
static void join_sides(struct cut *cut, struct analysis *const *analyses)
{
    struct page *page = cut->page;
    uint32_t site_end = analysis_site_tree(analyses[SIDE_NEW])->nodes.end;
    struct rows paths;
    cut->both_ids = g_new(uint32_t, site_end);
    diff_join(page->diff, analyses[SIDE_OLD], analyses[SIDE_NEW], &paths, cut->both_ids);
    g_autofree uint32_t *places = number_in_preorder(&paths);
    for (uint32_t id = 0; id < site_end; id++)
        cut->both_ids[id] = places[cut->both_ids[id]];

    tree_init(&cut->both, page_columns(page));
    rows_extend_to(&cut->both.nodes, paths.end - 1);
    for (uint32_t id = 1; id < paths.end; id++) {
        struct diff_row *path = rows_at(&paths, id);
        struct node *node = tree_node(&cut->both, places[id]);
        node->parent = places[path->parent];
        node->function = page_matched_function(page, path->match);
        node->flags = path->flags;
        node->calls = path->calls[DIFF_NEW];
        page_add_costs(page, SIDE_NEW, node->costs, diff_self(page->diff, path, DIFF_NEW));
        page_add_costs(page, SIDE_OLD, node->costs, diff_self(page->diff, path, DIFF_OLD));
    }
    rows_clear(&paths);
    tree_finish(&cut->both);
    cut->tree = &cut->both;
}

static uint32_t function_of(const struct cut *cut, const struct node *node)
{
    return cut->both_ids ? node->function : page_function(cut->page, SIDE_NEW, node->function);
}

static uint64_t column_of(const struct cut *cut, const uint64_t *costs, uint32_t column)
{
    return cut->both_ids ? costs[column] : metric_value(cut->page->metrics->pdata[column], costs);
}

/* The upper bits of a positive float are in the same order as its value. */
static void rank_paths(struct cut *cut, uint32_t *with_rank)
{
    const struct tree *tree = cut->tree;
    cut->ranks = g_new0(uint16_t, tree->nodes.end);
    for (uint32_t column = 0; column < page_columns(cut->page); column++) {
        uint64_t total = column_of(cut, tree_inclusive(tree, 0), column);
        for (uint32_t id = 1; total && id < tree->nodes.end; id++) {
            union {
                float value;
                uint32_t bits;
            } share = {(float)column_of(cut, tree_inclusive(tree, id), column) / (float)total};
            if (!(tree_node(tree, id)->flags & NODE_FOLDED))
                cut->ranks[id] = MAX(cut->ranks[id], share.bits >> 15);
        }
    }
    for (uint32_t id = 1; id < tree->nodes.end; id++)
        with_rank[cut->ranks[id]]++;
}

static uint32_t lowest_rank(const uint32_t *with_rank, uint32_t room)
{
    uint32_t rank = RANKS;
    for (; rank > 1 && with_rank[rank - 1] <= room; rank--)
        room -= with_rank[rank - 1];
    return rank;
}

static void add_columns(const struct cut *cut, uint64_t *sum, const uint64_t *costs)
{
    for (uint32_t column = 0; column < page_columns(cut->page); column++)
        sum[column] += column_of(cut, costs, column);
}

/* Returns the cost that was cut, in the first column. */
static uint64_t write_paths(struct cut *cut, uint32_t lowest)
{
    struct page *page = cut->page;
    const struct tree *tree = cut->tree;
    struct rows table;
    page_table_init(page, &table);
    cut->page_rows = g_new0(uint32_t, tree->nodes.end);
    uint64_t cut_cost = 0;
    for (uint32_t id = 0; id < tree->nodes.end;) {
        const struct node *node = tree_node(tree, id);
        struct page_row *parent = rows_at(&table, cut->page_rows[node->parent]);
        if (id && cut->ranks[id] < lowest) {
            add_columns(cut, parent->costs + page_columns(page), tree_inclusive(tree, id));
            cut_cost += node->flags & NODE_FOLDED ? 0 : column_of(cut, tree_inclusive(tree, id), 0);
            id = node->end;
            continue;
        }
        uint64_t depth = id ? parent->key[0] + 1 : 0;
        cut->page_rows[id++] = table.end;
        struct page_row *row = rows_add(&table);
        row->key[0] = depth;
        row->key[1] = function_of(cut, node);
        row->calls = node->calls;
        add_columns(cut, row->costs, node->costs);
    }
    page_table_write(page, "tree", &table, (const char *[]){"depth", "id", NULL, "calls", "self", "rest"});
    return cut_cost;
}

/* The row for a line of a site-tree node, or NULL if it gets none. */
static struct page_row *line_row(struct cut *cut, struct analysis *analysis, struct rows *table,
                                 uint32_t lowest, uint32_t site_node, uint32_t position_id)
{
    if (cut->both_ids && tree_node(analysis_site_tree(analysis), site_node)->flags & NODE_INLINED)
        return NULL;
    uint32_t node = cut->both_ids ? cut->both_ids[site_node] : analysis_merged_node(analysis, site_node);
    if (cut->ranks[node] < lowest)
        return NULL;
    return page_line_row(cut->page, table, cut->page_rows[node] - 1,
                         profile_position(analysis->profile, position_id));
}

static void add_self_cost(const struct page *page, struct page_row *row, const uint64_t *costs)
{
    if (row) {
        page_add_costs(page, SIDE_NEW, row->costs, costs);
        page_add_costs(page, SIDE_NEW, row->costs + page_columns(page), costs);
    }
}

static void fill_lines(struct cut *cut, struct analysis *analysis, struct rows *table, uint32_t lowest)
{
    struct page *page = cut->page;
    const struct tree *sites = analysis_site_tree(analysis);
    uint64_t costs[PROFILE_MAX_EVENTS] = {0}, rest[PROFILE_MAX_EVENTS];
    for (uint32_t id = 1; id < sites->nodes.end; id++) {
        const struct node *node = tree_node(sites, id);
        struct page_row *row = line_row(cut, analysis, table, lowest, node->parent, node->position);
        if (row)
            page_add_costs(page, SIDE_NEW, row->costs + page_columns(page), tree_inclusive(sites, id));

        memcpy(rest, node->costs, sites->event_count * sizeof *rest);
        uint32_t count;
        const struct spot *spots = analysis_spots(analysis, id, &count);
        for (const struct spot *spot = spots; spot < spots + count; spot++) {
            costs[spot->event] = spot->cost;
            add_self_cost(page, line_row(cut, analysis, table, lowest, id, spot->position), costs);
            costs[spot->event] = 0;
            rest[spot->event] -= spot->cost;
        }
        if (!costs_are_zero(rest, sites->event_count))
            add_self_cost(page, line_row(cut, analysis, table, lowest, id, 0), rest);
    }
}

static void note_cut(struct cut *cut, const uint32_t *with_rank, uint32_t lowest, uint64_t cost,
                     const char *scope)
{
    uint64_t paths = 0;
    for (uint32_t rank = 1; rank < lowest; rank++)
        paths += with_rank[rank];
    if (!paths)
        return;
    const struct metric *metric = cut->page->metrics->pdata[0];
    g_autofree char *left_out = text_count(paths);
    g_autofree char *all = text_count(cut->tree->nodes.end - 1 - with_rank[0]);
    g_autofree char *share = text_percent(cost, column_of(cut, tree_inclusive(cut->tree, 0), 0));
    page_note(
        cut->page,
        "The graphs%s%s leave out the %s smallest of %s call paths, which hold %s of %s. That cost is drawn "
        "striped, and the tables count it in full.",
        scope ? " of " : "", scope ? scope : "", left_out, all, share, metric->name);
}

void html_write_tree(struct page *page, struct analysis *const *analyses, double share, const char *scope)
{
    struct rows lines;
    page_table_init(page, &lines);
    struct cut cut = {.page = page};
    if (page->profiles[SIDE_NEW]->has_paths && page->profiles[page->side_count - 1]->has_paths) {
        if (page->diff)
            join_sides(&cut, analyses);
        else
            cut.tree = analysis_tree(analyses[SIDE_NEW]);
        g_autofree uint32_t *with_rank = g_new0(uint32_t, RANKS);
        rank_paths(&cut, with_rank);
        uint32_t room = share * MOST_NUMBERS / (3 + 2 * page_columns(page));
        uint32_t lowest = lowest_rank(with_rank, room);
        note_cut(&cut, with_rank, lowest, write_paths(&cut, lowest), scope);
        fill_lines(&cut, analyses[SIDE_NEW], &lines, lowest_rank(with_rank, room / PATHS_PER_LISTING));
    } else {
        json_null(page->json, "tree");
    }
    page_lines_write(page, &lines);

    if (cut.both_ids)
        rows_clear(&cut.both.nodes);
    g_free(cut.both_ids);
    g_free(cut.ranks);
    g_free(cut.page_rows);
}
