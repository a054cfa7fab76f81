/* What a report on a whole suite says, worked out once for all its formats. Benchmarks are loaded one at a
 * time, and each leaves only a *standing*: its totals, its verdicts and, if it failed, the cause. */
#ifndef ANNOTATE_STANDINGS_H
#define ANNOTATE_STANDINGS_H

#include "annotate/diff/cause.h"
#include "annotate/suite/folders.h"

/* In the order of the report. */
enum standing_state {
    STANDING_BROKEN,     /* its run failed, on the new side */
    STANDING_UNREADABLE, /* its profiles cannot be read, compared or judged */
    STANDING_MEASURED,   /* on every side */
    STANDING_REPAIRED,   /* its run failed on the old side only */
    STANDING_NEW,
    STANDING_GONE,
    STANDING_UNMATCHED /* it has nothing that a filter, --per or its limits name */
};

struct total {
    char *event;
    bool is_bytes;
    uint64_t per; /* as in struct metric */
    struct change change;
};

/* What is kept of a struct gate once its profiles are gone. */
struct verdict {
    char *subject, *event, *limit, *text, *scope;
    char *function;       /* for a limit on single calls; else NULL */
    const char *figure;   /* of those calls, such as "median" */
    struct change change; /* in that figure */
    bool failed;
};

struct standing {
    const char *name;
    enum standing_state state;
    char *problem; /* why it is broken, unreadable, repaired or unmatched: words that follow its name */
    bool has_side[DIFF_SIDES];
    uint64_t iterations; /* of its last side */
    GArray *totals;      /* the first is that of the table */
    GArray *verdicts;
    bool is_above; /* a limit */
    struct cause *cause;
    guint cause_total; /* the index of the event that the cause is in */
};

struct standings {
    const struct options *options;
    GArray *rows;     /* with --diff, worst first */
    GPtrArray *notes; /* sentences */
    bool is_gated;
    bool has_iterations;
    enum status status;
};

/* `width` is the room for a cause's path. Clear the result even if this fails. */
bool standings_find(struct standings *standings, const struct folders *folders, const struct options *options,
                    size_t width, GError **error);
void standings_clear(struct standings *standings);

static inline struct standing *standings_row(const struct standings *standings, guint index)
{
    return &g_array_index(standings->rows, struct standing, index);
}

/* "1 of 57 benchmarks failed", "Compared: no change in 3 benchmarks" and the like. Freed with g_free. */
char *standings_summarise(const struct standings *standings);

/* "broken", "measured" and so on, as JSON has them. */
const char *standing_state_name(enum standing_state state);

/* Whether it is a reason for the exit status. */
bool standing_has_failed(const struct standing *standing);

/* Just enough of a metric to print the total with. */
struct metric total_metric(const struct total *total);

/* Writes a report on whole folders. */
typedef enum status suite_writer(const struct folders *folders, const struct options *options, FILE *out,
                                 GError **error);

suite_writer standings_write_text, standings_write_markdown, standings_write_json;

#endif
