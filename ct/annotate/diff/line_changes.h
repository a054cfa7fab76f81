/* A diff by source line.
 *
 * Where both versions of a file are at hand, its lines are matched by their text
 * (profile/compare/line_map.h), and where a saved profile has digests of them, by those (profile/digests.h).
 * Otherwise a line is matched by its distance from the start of its function, which is right unless lines
 * were added or removed in that function itself. */
#ifndef ANNOTATE_LINE_CHANGES_H
#define ANNOTATE_LINE_CHANGES_H

#include "annotate/diff/changes.h"
#include "annotate/report/sources.h"
#include "profile/compare/line_map.h"

/* A source file on both sides. Each of its pointers may be NULL. */
struct file_pair {
    const char *paths[DIFF_SIDES];
    const struct source *sources[DIFF_SIDES]; /* unless it has changed since it was profiled */
    struct line_map *map;
    bool is_read;
    bool is_doubtful; /* it has no map, and there are signs of an edit */
};

struct line_change {
    uint32_t file;              /* an index into `files` */
    uint32_t lines[DIFF_SIDES]; /* 0 where a side has no such line */
    uint32_t match;             /* its function's, on the new side if it ran there */
    struct change self, inclusive;
};

struct line_changes {
    const struct changes *changes;
    struct sources *sources[DIFF_SIDES];
    GArray *files;
    struct rows lines; /* every line that has a cost on either side */
};

/* With `wanted`, which is by match number, only the costs of those functions count. */
struct line_changes *line_changes_new(const struct changes *changes, const bool *wanted);
void line_changes_free(struct line_changes *lines);

struct file_pair *line_changes_file(const struct line_changes *lines, uint32_t file);

/* The new path, or else the old. */
const char *file_pair_path(const struct file_pair *file);

/* The lines whose cost changed, largest change first. */
GPtrArray *line_changes_sort(const struct line_changes *lines, bool by_inclusive);

/* "new", "gone" or "edited", as far as the sources tell; otherwise NULL. */
const char *line_changes_state(const struct line_changes *lines, const struct line_change *line);

/* "file.c:12", and the cleaned text of the line or NULL. Both are freed with g_free. */
char *line_changes_place(const struct line_changes *lines, const struct line_change *line);
char *line_changes_text(const struct line_changes *lines, const struct line_change *line);

/* A sentence about the files of these lines that could not be matched by their text, or NULL. */
char *line_changes_caveat(const struct line_changes *lines, const GPtrArray *shown);

#endif
