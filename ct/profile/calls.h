/* The rows of a profile that --trace-calls adds. Reports read them through analysis/per_call.h. */
#ifndef PROFILE_CALLS_H
#define PROFILE_CALLS_H

#include <glib.h>
#include <stdbool.h>

#include "common/calls.h"

/* The calls of a function, in the tree of one thread, whose costs are in one bin. */
struct call_bin {
    uint32_t function, thread, index;
    struct cost_bin costs;
};

/* One of the slowest calls of its function in its thread and part. Context 0 means that its path is lost. */
struct slow_call {
    uint64_t clock, cost;
    uint32_t function, input, thread, context;
    const char *values;
};

/* A row holds the values of a call as one text, with a line for each field of the record: the ending, the
 * result, and each argument's name and value. This is that text taken apart. */
struct call_values {
    enum call_ending ending;
    const char *result; /* empty if there is none */
    char **arguments;   /* a name, its value, the next name, and so on up to a NULL */
    char **fields;
};

struct call_values call_values_split(const char *text);
void call_values_clear(struct call_values *values);

/* "returned", "unwound" or "unfinished". */
const char *call_ending_name(enum call_ending ending);

/* As it follows a function's name: `(n=3, name="x") = 5`, or `(n=3) [unwound]`. Freed with g_free. */
char *call_values_describe(const char *text);

#endif
