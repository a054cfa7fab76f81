/* Matches the lines of two versions of a source file, so that costs can be compared across an edit.
 *
 * Lines are compared without the spaces at their ends. First those that stay in order are matched, as diff
 * does; then blocks that were moved; and last, lines that were changed in place. */
#ifndef PROFILE_LINE_MAP_H
#define PROFILE_LINE_MAP_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Lines count from 1, and 0 means that the other version has no such line. */
struct line_map {
    uint32_t old_count, new_count;
    uint32_t *new_of_old, *old_of_new;
    bool *is_edited; /* by new line: its text is not that of its old line */
};

/* The arrays hold the lines as texts. Returns NULL if the versions differ in more than LINE_MAP_MOST_EDITS
 * lines, not counting those whose text is in one version only. */
struct line_map *line_map_new(const GPtrArray *old, const GPtrArray *new);
void line_map_free(struct line_map *map);

enum { LINE_MAP_MOST_EDITS = 4000 };

#endif
