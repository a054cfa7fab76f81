/* The costs of a profile as reports show them: filtered, with inlined frames, and with inclusive cost counted
 * once per stack. Each table is computed when it is first asked for, and belongs to the analysis. Several
 * analyses of one profile can exist at once, for instance one per thread.
 *
 * Nothing is estimated. Cost that the recorder counted for a function as a whole stays with the real function
 * in the trees, yet goes to its lines and inlined functions in the tables, unless the filter keeps only some
 * of the contexts that share it. */
#ifndef PROFILE_ANALYSIS_H
#define PROFILE_ANALYSIS_H

#include "profile/analysis/types.h"

/* `filter` may be NULL. Fails if the focus matches nothing, if there is no such thread, or if the filter
 * needs paths and the profile has none. */
struct analysis *analysis_new(struct profile *profile, const struct filter *filter, GError **error);
void analysis_free(struct analysis *analysis);

/* For one input or part of a profile to which the filter applies as a whole. NULL if the piece lacks the
 * focus or the thread, and so has none of the cost. If it lacks all that --only or --mine keeps, its cost is
 * <hidden>. */
struct analysis *analysis_of_piece(struct profile *profile, const struct filter *filter);

/* Whether the filter leaves anything out, inlined frames aside. */
bool analysis_is_filtered(const struct analysis *analysis);

/* Whether --hide, --only or --mine leaves the function out. */
bool analysis_hides(const struct analysis *analysis, uint32_t function);

/* The function <hidden>, which has the cost that no shown frame is above. */
uint32_t analysis_hidden_function(const struct analysis *analysis);

/* Whether a function matches one of the patterns, by the filter's rules. */
bool analysis_matches(const struct analysis *analysis, char *const *patterns, uint32_t function);

/* Whether the filter's focus names this function. */
bool analysis_is_focus(const struct analysis *analysis, uint32_t function);

/* Whether --exclude names this function. */
bool analysis_excludes(const struct analysis *analysis, uint32_t function);

/* Succeeds if the profile has paths. Otherwise the error says that `what` needs them. */
bool analysis_require_paths(const struct analysis *analysis, const char *what, GError **error);

/* One node per call path, all threads together. NULL without paths. */
const struct tree *analysis_tree(struct analysis *analysis);

/* The same with a node per call site and thread, so that siblings may have the same function. */
const struct tree *analysis_site_tree(struct analysis *analysis);

/* The node of analysis_tree that holds a node of the site tree. */
uint32_t analysis_merged_node(struct analysis *analysis, uint32_t site_node);

/* The site-tree node that holds a context's cost, such as a mark's; 0 if the filter dropped it. */
uint32_t analysis_context_node(struct analysis *analysis, uint32_t context);

/* Whether the filter dropped a context, as opposed to charging it to a caller. */
bool analysis_drops_context(const struct analysis *analysis, uint32_t context);

/* The pieces of a node's self cost whose lines are known. */
const struct spot *analysis_spots(struct analysis *analysis, uint32_t site_node, uint32_t *count);

/* Self costs sum to the totals. Under a filter, folded cost is a row <folded>; otherwise it is with its own
 * functions. */
const struct cost_table *analysis_functions(struct analysis *analysis);

/* The row of analysis_functions for a function, or NULL. */
const struct cost_row *analysis_function(struct analysis *analysis, uint32_t function);

/* The same by `groups[function]`, which is below `group_end` and becomes the row's id. A stack that holds
 * several functions of a group counts once, unless it was folded. The caller frees it with cost_table_free.
 */
struct cost_table *analysis_groups(struct analysis *analysis, const uint32_t *groups, uint32_t group_end);

/* Calls and inclusive cost by caller and callee, and the same by calling line too. Roots have no row. */
const struct cost_table *analysis_pairs(struct analysis *analysis);
const struct cost_table *analysis_sites(struct analysis *analysis);

/* One row per source line. Self cost is that of the line's own instructions; inclusive cost adds the code
 * inlined and called there. `id` is the function, inlined or real, that has the line (of several, the
 * costliest). Cost with no known line has no row. */
const struct cost_table *analysis_lines(struct analysis *analysis);

/* The same by function and line, so that functions which share a line, such as the instances of a template,
 * each have only their own part of it. A function's row with file and line 0 holds what has no known line.
 * The self costs of its rows add up to its own, and so do the inclusive costs unless it is recursive. */
const struct cost_table *analysis_function_lines(struct analysis *analysis);

/* By each function's object or file, where id 0 is the unknown one, and by thread number, where 0 stands for
 * the threads that have no tree of their own. A label's cost is in the object and file of the code that ran.
 * Where the tree was folded, the inclusive cost of an object or file is a lower bound. */
const struct cost_table *analysis_objects(struct analysis *analysis);
const struct cost_table *analysis_files(struct analysis *analysis);
const struct cost_table *analysis_threads(struct analysis *analysis);

/* A real function's instructions, in order of offset. Inclusive cost adds the calls made there, and `id` is
 * the innermost inlined function, or the function itself. Empty unless the profile has addresses. The caller
 * frees it with cost_table_free. */
struct cost_table *analysis_addresses(struct analysis *analysis, uint32_t function);

#endif
