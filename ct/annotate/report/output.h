/* Where a report goes. A regular file is written under another name and renamed at the end, so that an error
 * or an interruption leaves the old file intact and nothing beside it. */
#ifndef ANNOTATE_OUTPUT_H
#define ANNOTATE_OUTPUT_H

#include "annotate/report/report.h"

struct output {
    FILE *stream;
    const char *name;         /* for messages */
    char *temporary, *target; /* NULL if the stream is written in place */
};

/* A NULL path or "-" is standard output. Only one output may be open at a time. */
bool output_open(struct output *output, const char *path, GError **error);

/* Keeps what was written unless `status` is STATUS_ERROR. Returns `status`, or STATUS_ERROR if any write
 * failed. */
enum status output_close(struct output *output, enum status status, GError **error);

/* Whether keeping the output would replace this file. */
bool output_replaces(const struct output *output, const char *path);

#endif
