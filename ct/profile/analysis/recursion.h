/* Collapses the recursion in a call tree.
 *
 * A call of a function that is already on its path goes back to that function's node. So `a > b > a > c`
 * becomes `a > c`, and the calls and the self cost of the inner `a` are added to the outer one's. Each
 * function is then on a path once. An inlined function is never gone back to, since it repeats wherever it is
 * used twice. */
#ifndef PROFILE_RECURSION_H
#define PROFILE_RECURSION_H

#include "profile/analysis/tree.h"

/* Makes `collapsed` from a tree whose siblings are merged. Gives, by new node, whether calls went back to it;
 * that is freed with g_free. */
bool *recursion_collapse(const struct tree *tree, uint32_t function_end, struct tree *collapsed);

#endif
