#include "annotate/diff/routes.h"

#include <string.h>

#include "annotate/text/text.h"

/* A longer cycle is written out. Of a very deep route only this many frames are considered for its text. */
enum { LONGEST_CYCLE = 8, MOST_WORDED = 200 };

static struct route *route_at(const struct rows *routes, uint32_t id)
{
    return rows_at(routes, id);
}

/* If a call of `match` from this route completes the second turn of a cycle, the end of the first. Else 0. */
static uint32_t end_of_first_turn(const struct rows *routes, uint32_t id, uint32_t match)
{
    uint32_t ids[2 * LONGEST_CYCLE], matches[2 * LONGEST_CYCLE] = {match}, count = 1;
    for (; id && count < G_N_ELEMENTS(ids); id = route_at(routes, id)->parent) {
        ids[count] = id;
        matches[count++] = route_at(routes, id)->match;
    }
    for (uint32_t length = 1; 2 * length <= count; length++)
        if (memcmp(matches, matches + length, length * sizeof *matches) == 0)
            return ids[length];
    return 0;
}

void routes_find(const struct changes *changes, struct rows *routes)
{
    const struct rows *paths = diff_paths(changes->diff);
    g_autofree uint32_t *ids = g_new0(uint32_t, paths->end);
    g_autofree bool *is_start_up = g_new0(bool, paths->end);
    rows_init(routes, sizeof(struct route), offsetof(struct route, recurses));
    for (uint32_t id = 1; id < paths->end; id++) {
        struct diff_row *path = rows_at(paths, id);
        is_start_up[id] = changes_is_start_up(changes, path->match);
        uint32_t parent = is_start_up[path->parent] ? 0 : ids[path->parent];
        uint32_t earlier = end_of_first_turn(routes, parent, path->match);
        ids[id] = earlier ? earlier : rows_intern(routes, (uint32_t[]){parent, path->match});
        struct route *route = route_at(routes, ids[id]);
        route->recurses |= earlier != 0;
        change_add(&route->self, changes_cost(changes, path, false));
        change_add(&route->calls, changes_scaled_calls(changes, path->calls));
    }
    for (uint32_t id = routes->end - 1; id > 0; id--) {
        struct route *route = route_at(routes, id);
        change_add(&route->inclusive, route->self);
        if (route->parent)
            change_add(&route_at(routes, route->parent)->inclusive, route->inclusive);
    }
}

struct order {
    const struct rows *routes;
    bool by_inclusive;
};

static uint64_t size_in(const struct order *order, uint32_t id)
{
    const struct route *route = route_at(order->routes, id);
    return change_size(order->by_inclusive ? route->inclusive : route->self);
}

static gint compare_routes(gconstpointer left, gconstpointer right, gpointer order)
{
    uint64_t first = size_in(order, *(const uint32_t *)left),
             second = size_in(order, *(const uint32_t *)right);
    return (first < second) - (first > second);
}

GArray *routes_changed(const struct rows *routes, bool by_inclusive)
{
    struct order order = {routes, by_inclusive};
    GArray *ids = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t id = 1; id < routes->end; id++)
        if (size_in(&order, id))
            g_array_append_val(ids, id);
    g_array_sort_with_data(ids, compare_routes, &order);
    return ids;
}

void routes_ask_names(const struct changes *changes, const struct rows *routes, const GArray *ids,
                      guint count)
{
    g_autofree bool *is_asked = g_new0(bool, routes->end);
    for (guint i = 0; i < count; i++)
        for (uint32_t id = g_array_index(ids, uint32_t, i); id && !is_asked[id];
             id = route_at(routes, id)->parent) {
            is_asked[id] = true;
            changes_name(changes, route_at(routes, id)->match);
        }
}

/* A frame of a route that is being worded. */
struct step {
    char *name;
    unsigned worth; /* frames are given up in increasing order of it */
    bool is_shown;
};

static void clear_step(gpointer step)
{
    g_free(((struct step *)step)->name);
}

/* `steps` is innermost first. */
static char *join_steps(const GArray *steps, bool is_whole)
{
    GString *text = g_string_new(is_whole ? "" : "...");
    for (guint i = steps->len; i-- > 0;) {
        const struct step *step = &g_array_index(steps, struct step, i);
        bool follows_gap = i + 1 < steps->len ? !step[1].is_shown : !is_whole;
        if (step->is_shown || !follows_gap)
            g_string_append(g_string_append(text, text->len ? " > " : ""),
                            step->is_shown ? step->name : "...");
    }
    return g_string_free(text, false);
}

static bool give_up_step(GArray *steps)
{
    struct step *least = NULL;
    for (guint i = 1; i < steps->len; i++) {
        struct step *step = &g_array_index(steps, struct step, i);
        if (step->is_shown && (!least || step->worth < least->worth))
            least = step;
    }
    if (least)
        least->is_shown = false;
    return least;
}

/* `branches` has for each route the number of ways in which the described routes go on from it, or end there.
 */
static char *describe(const struct changes *changes, const struct rows *routes, uint32_t id,
                      const uint32_t *branches, size_t width)
{
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct step));
    g_array_set_clear_func(steps, clear_step);
    for (; id && steps->len < MOST_WORDED; id = route_at(routes, id)->parent) {
        const struct route *route = route_at(routes, id);
        g_autofree char *name = text_clean(changes_name(changes, route->match));
        /* A frame that tells it from another route is worth most, then one of the user's, then an inner one.
         */
        unsigned rank = 2 * (branches[route->parent] > 1) + changes_is_own(changes, route->match);
        struct step step = {g_strconcat(name, route->recurses ? " [recursive]" : "", NULL),
                            (rank + 1) * MOST_WORDED - steps->len, true};
        g_array_append_val(steps, step);
    }
    char *text = join_steps(steps, !id);
    while (text_width(text) > width && give_up_step(steps)) {
        g_free(text);
        text = join_steps(steps, !id);
    }
    return text;
}

GPtrArray *routes_describe(const struct changes *changes, const struct rows *routes, const GArray *ids,
                           guint count, size_t width)
{
    g_autofree uint32_t *branches = g_new0(uint32_t, routes->end);
    for (guint i = 0; i < count; i++)
        for (uint32_t id = g_array_index(ids, uint32_t, i); !branches[id]++ && id;)
            id = route_at(routes, id)->parent;
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(texts, describe(changes, routes, g_array_index(ids, uint32_t, i), branches, width));
    return texts;
}
