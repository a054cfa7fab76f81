/* Works out how much inclusive cost a table's rows get from shared sets, which belong to no single node.
 *
 * Suppose that `helper` is inlined in `work`, and that the shared set of `work` has 100 instructions of it.
 * The row of `helper` then *claims* those 100. But its inclusive cost already holds the subtrees under its
 * outermost frames. If one of those calls `work` again, some of the 100 may have been counted there. So a
 * claim adds only what is certain to lie outside the row's subtrees. That is exact when the nodes that share
 * the set are all inside them or all outside, and otherwise it is a lower bound. */
#ifndef PROFILE_CLAIMS_H
#define PROFILE_CLAIMS_H

#include "profile/analysis/sums.h"

/* One set of claims serves one table. Add all the claims, then the subtrees, and then settle. */
struct claims *claims_new(struct analysis *analysis, struct sums *sums);
void claims_add(struct claims *claims, uint32_t row, const struct shared_cost *shared);

/* A row's subtrees come in preorder. */
void claims_add_subtree(struct claims *claims, uint32_t row, uint32_t first_node, uint32_t end);

/* Says that calls pass through the row, so that folded contexts may be under it. */
void claims_note_calls(struct claims *claims, uint32_t row);

/* Adds what is left of each claim to its row's inclusive cost, and frees the claims. */
void claims_settle(struct claims *claims);

#endif
