#include "annotate/diff/cause.h"

#include <string.h>

#include "annotate/diff/line_changes.h"
#include "annotate/diff/routes.h"

/* A line is named only if it holds at least one part in SMALLEST_FRACTION of the growth. */
enum { MOST_LINES = 3, MOST_EDITED = 2, SMALLEST_FRACTION = 10 };

static uint64_t growth_of(struct change change)
{
    return change.new > change.old ? change.new - change.old : 0;
}

static void clear_line(gpointer pointer)
{
    struct cause_line *line = pointer;
    g_free(line->path);
    g_free(line->place);
    g_free(line->text);
}

static bool is_users(const struct line_changes *lines, const struct line_change *line)
{
    return !sources_is_system(file_pair_path(line_changes_file(lines, line->file))) &&
           changes_is_own(lines->changes, line->match);
}

static void add_line(struct cause *cause, const struct line_changes *lines, const struct line_change *line,
                     struct change change)
{
    const struct file_pair *file = line_changes_file(lines, line->file);
    char *text = line_changes_text(lines, line);
    struct cause_line named = {g_strdup(file_pair_path(file)),  line_changes_place(lines, line),
                               text ? g_strstrip(text) : NULL,  line->lines[DIFF_NEW],
                               line_changes_state(lines, line), change};
    if (!cause->lines->len) /* an edited line would come first */
        cause->may_be_folder = !named.state && file->paths[DIFF_OLD] && file->paths[DIFF_NEW] &&
                               strlen(file->paths[DIFF_OLD]) != strlen(file->paths[DIFF_NEW]);
    g_array_append_val(cause->lines, named);
}

/* First come the lines that were edited, with all that they call. Then comes the line that runs the extra
 * instructions or, if those are in a library, the innermost line of the user's that leads there. */
static void find_lines(struct cause *cause, const struct changes *changes)
{
    struct line_changes *lines = line_changes_new(changes, NULL);
    g_autoptr(GPtrArray) by_inclusive = line_changes_sort(lines, true),
                         by_self = line_changes_sort(lines, false);
    uint64_t growth = growth_of(changes_total(changes, changes->metric));
    const struct line_change *innermost = NULL;
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    for (guint i = 0; i < by_inclusive->len; i++) {
        struct line_change *line = by_inclusive->pdata[i];
        uint64_t grown = growth_of(line->inclusive);
        if (!is_users(lines, line) || grown <= growth / SMALLEST_FRACTION)
            continue;
        if (line_changes_state(lines, line) && named->len < MOST_EDITED) {
            add_line(cause, lines, line, line->inclusive);
            g_ptr_array_add(named, line);
        }
        if (!innermost || (grown > growth / 2 && line->inclusive.new < innermost->inclusive.new))
            innermost = line;
    }
    for (guint i = 0; i < by_self->len && cause->lines->len < MOST_LINES; i++) {
        const struct line_change *line = by_self->pdata[i];
        if (is_users(lines, line) && growth_of(line->self) > growth / SMALLEST_FRACTION &&
            !g_ptr_array_find(named, line, NULL))
            add_line(cause, lines, line, line->self);
    }
    if (innermost && !cause->lines->len)
        add_line(cause, lines, innermost, innermost->inclusive);
    line_changes_free(lines);
}

static void find_route(struct cause *cause, const struct changes *changes, size_t width)
{
    struct rows routes;
    routes_find(changes, &routes);
    g_autoptr(GArray) ids = routes_changed(&routes, false);
    guint first = 0;
    while (first < ids->len &&
           !growth_of(((struct route *)rows_at(&routes, g_array_index(ids, uint32_t, first)))->self))
        first++;
    g_array_remove_range(ids, 0, first);
    if (ids->len) {
        g_autoptr(GPtrArray) texts = routes_describe(changes, &routes, ids, 1, width);
        cause->route = g_strdup(texts->pdata[0]);
        for (uint32_t id = g_array_index(ids, uint32_t, 0); id;) {
            const struct route *route = rows_at(&routes, id);
            g_ptr_array_add(cause->path, g_strdup(changes_function(changes, route->match)->name));
            id = route->parent;
        }
    }
    rows_clear(&routes);
}

struct cause *cause_find(const struct changes *changes, size_t width)
{
    struct diff_row *worst = NULL;
    for (guint i = 0; i < changes->functions->len; i++) {
        struct diff_row *row = changes->functions->pdata[i];
        if (growth_of(changes_cost(changes, row, false)) >
            (worst ? growth_of(changes_cost(changes, worst, false)) : 0))
            worst = row;
    }
    if (!worst)
        return NULL;
    struct change calls = changes_scaled_calls(changes, worst->calls);
    struct cause *cause = g_new(struct cause, 1);
    *cause = (struct cause){g_strdup(changes_name(changes, worst->match)),
                            g_strdup(changes_function(changes, worst->match)->name),
                            changes_tag(changes, worst),
                            change_size(calls) ? changes_calls(changes, calls) : NULL,
                            changes_cost(changes, worst, false),
                            .path = g_ptr_array_new_with_free_func(g_free),
                            .lines = g_array_new(false, false, sizeof(struct cause_line))};
    g_array_set_clear_func(cause->lines, clear_line);
    if (changes->paths)
        find_route(cause, changes, width);
    find_lines(cause, changes);
    return cause;
}

void cause_free(struct cause *cause)
{
    if (!cause)
        return;
    g_free(cause->function);
    g_free(cause->full_name);
    g_free(cause->calls);
    g_free(cause->route);
    g_ptr_array_unref(cause->path);
    g_array_unref(cause->lines);
    g_free(cause);
}
