/* A diff's call paths as people read them. A *route* is a path without the frames that run before main, and
 * with each recursion written once: main > a > a > a > b and main > a > b are the one route main > a > b.
 * Otherwise a change in a recursive function would be scattered over a row for each depth. */
#ifndef ANNOTATE_ROUTES_H
#define ANNOTATE_ROUTES_H

#include "annotate/diff/changes.h"

/* Parents come first. Route 0 stands above the roots. */
struct route {
    uint32_t parent, match;
    bool recurses;
    struct change self, inclusive, calls;
};

/* Fills `routes`, of struct route. The diff must have paths. */
void routes_find(const struct changes *changes, struct rows *routes);

/* The ids of the routes whose cost changed, largest change first. */
GArray *routes_changed(const struct rows *routes, bool by_inclusive);

/* Asks for the names of the first `count` of those, so that they can be settled. */
void routes_ask_names(const struct changes *changes, const struct rows *routes, const GArray *ids,
                      guint count);

/* A text such as "main > a > b" for each of the first `count`. One that is wider than `width` gives up frames
 * for "...", and keeps longest those at which it parts from the others. */
GPtrArray *routes_describe(const struct changes *changes, const struct rows *routes, const GArray *ids,
                           guint count, size_t width);

#endif
