/* What the files behind analysis.h share. expand.c makes the site tree, filter.c cuts it down, and tally.c
 * sums it into tables. flat.c makes the tables of a profile without a tree.
 *
 * A function's *shared set* holds the counts that the recorder kept for several of its contexts together. The
 * nodes of those contexts are its *sharers*. It is known how much of the set's cost each sharer has, but not
 * on which lines. */
#ifndef PROFILE_ANALYSIS_STATE_H
#define PROFILE_ANALYSIS_STATE_H

#include "profile/analysis/types.h"

enum table_kind {
    TABLE_FUNCTIONS,
    TABLE_OBJECTS,
    TABLE_FILES,
    TABLE_PAIRS,
    TABLE_SITES,
    TABLE_LINES,
    TABLE_FUNCTION_LINES,
    TABLE_THREADS,
    TABLE_KINDS
};

/* What the filter did with a node. */
enum fate {
    FATE_KEPT,
    FATE_ON_THE_WAY, /* above the focus: it is shown, without its self cost */
    FATE_ABSORBED,   /* hidden or too deep: its self cost went to a node above */
    FATE_DROPPED
};

/* Shared cost at one place of a real function. No single node holds it. */
struct shared_cost {
    uint32_t function, scope, position;
    uint64_t costs[];
};

/* A node whose self cost holds some of a function's shared cost. */
struct sharer {
    uint32_t function, node;
    uint64_t costs[];
};

struct function_state {
    uint32_t sole_context; /* the one context that has all of the shared set, if there is one */
    bool has_detail;       /* its shared set has lines or inlined code */
    bool has_folded_self;
    bool has_label_sharer; /* some of its shared set is the self cost of a label */
    bool shared_is_split;  /* the filter kept only some of the shared set, so nothing can be said of it */
    bool is_hidden;
};

struct root_thread {
    uint32_t node, thread;
};

struct analysis_state {
    bool is_filtered;
    uint32_t folded_function, hidden_function;
    struct function_state *functions;

    bool has_sites;
    struct tree sites;
    uint32_t *context_nodes;
    uint8_t *context_fates; /* NULL unless filtered */
    struct rows root_threads, spots, shared_costs, sharers;
    uint32_t *spot_starts, *sharer_starts; /* by node, and by function; made on demand */

    struct tree merged;
    uint32_t *merged_nodes;

    struct cost_table *tables[TABLE_KINDS];
    uint32_t *function_rows; /* by function: the index of its row in the table of functions, plus 1 */
};

/* Puts the spots in the order of their nodes. */
static inline void analysis_sort_spots(struct analysis_state *state)
{
    if (!state->spot_starts)
        state->spot_starts = rows_group(&state->spots, offsetof(struct spot, node), state->sites.nodes.end);
}

/* A function's row in the table of functions, or NULL. That table must have been made. */
static inline const struct cost_row *analysis_function_row(const struct analysis_state *state,
                                                           uint32_t function)
{
    uint32_t row = state->function_rows[function];
    return row ? &state->tables[TABLE_FUNCTIONS]->rows[row - 1] : NULL;
}

#endif
