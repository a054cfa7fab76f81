/* Makes the folder of -o appear whole or not at all. Results are written into a hidden folder beside it,
 * which then takes its place. */
#ifndef BENCH_DESTINATION_H
#define BENCH_DESTINATION_H

#include <glib.h>
#include <stdbool.h>

struct destination {
    const char *name; /* as it was given */
    char *path;       /* absolute, and through no link */
    char *holder;     /* the hidden folder, which holds `staging` and later the earlier result */
    char *staging;    /* where to write */
};

/* Fails unless the folder is absent, empty or an earlier result with nothing else in it. With a NULL name the
 * results are only temporary. Call destination_close even if this fails. */
bool destination_open(struct destination *destination, const char *name, GError **error);

/* Puts the results in their place, and returns where they now are. */
const char *destination_commit(struct destination *destination, GError **error);

void destination_close(struct destination *destination);

#endif
