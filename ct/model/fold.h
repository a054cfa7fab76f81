/* Keeps the tree within its limit by folding the coldest subtrees into their parents.
 *
 * A fold is a few passes over the array of contexts: sum the inclusive costs, keep the heaviest, add the
 * others to their arcs, and close the gaps. It frees a fixed share of the tree, so its cost per new context
 * is constant. A folded context that is entered again starts afresh, and stays if it has become hot. */
#ifndef MODEL_FOLD_H
#define MODEL_FOLD_H

#include "model/tree.h"

/* Makes a context count as this many instructions heavier in the next fold_choose. */
void fold_add_weight(Tree *tree, uint32_t id, uint64_t weight);
/* Chooses the contexts that stay, among them those that tree_pin has pinned. The result
 * maps each old id to the new one, or to 0, and is valid until the next fold. */
const uint32_t *fold_choose(Tree *tree);
/* Folds the others. Contexts move, as that result says. */
void fold_tree(Tree *tree);

/* The inclusive cost of every context: event_count numbers each, by id. Release with fold_release_costs. */
uint64_t *fold_inclusive_costs(const Tree *tree);
void fold_release_costs(const Tree *tree, uint64_t *inclusive);

/* Adds a context, whose inclusive costs are given, to the sums of its arc, which are allocated if NULL. */
void fold_add_to_sums(const Tree *tree, uint32_t id, const uint64_t *inclusive, ArcSums **sums);
/* The same for one event, of a context that had these flags in its ContextDetail. */
void fold_add_cost(const Tree *tree, ArcSums **sums, uint32_t flags, uint32_t event, uint64_t self,
                   uint64_t inclusive);

#endif
