/* The inclusive cost that a table's rows get from shared sets, which belong to no single node.
 *
 * A row *claims* the shared cost of the inlined code or the line that it stands for. Some of that may already
 * be in the row's *spans*, the subtrees under its outermost frames, so a claim adds only what is certain to
 * lie outside them. That is exact when a function's hosts are all inside or all outside, and else a lower
 * bound. */
#ifndef PROFILE_CLAIMS_H
#define PROFILE_CLAIMS_H

#include "profile/analysis/sums.h"

/* One set of claims serves one table, and comes in this order: claims, spans, settling. */
struct claims *claims_new(struct analysis *analysis, struct sums *sums);
void claims_add(struct claims *claims, uint32_t row, const struct shared_cost *shared);

/* A row's spans come in preorder. */
void claims_add_span(struct claims *claims, uint32_t row, uint32_t first_node, uint32_t end);

/* Says that calls pass through the row, so that folded contexts may be under it. */
void claims_note_calls(struct claims *claims, uint32_t row);

/* Adds what is left of each claim to its row's inclusive cost, and frees the claims. */
void claims_settle(struct claims *claims);

#endif
