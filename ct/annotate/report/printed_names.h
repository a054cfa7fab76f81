/* What one report calls each function. That is its short name, unless the report also shows another function
 * with that short name: then both get the part in which they differ.
 *
 * A report first asks for every name that it will show, then settles them, and then asks again. */
#ifndef ANNOTATE_PRINTED_NAMES_H
#define ANNOTATE_PRINTED_NAMES_H

#include "profile/analysis/timeline.h"

struct printed_names;

/* With `full`, names are never shortened. */
struct printed_names *printed_names_new(bool full);
void printed_names_free(struct printed_names *names);

/* The result is not escaped, and lives as long as `names`. */
const char *printed_name(struct printed_names *names, const struct profile *profile, uint32_t function);

/* Tells apart the names that have been asked for, and returns whether any of them changed. Functions with one
 * whole name and one place get their offsets. An inlined function is not told from a real one, since reports
 * tag it. */
bool printed_names_settle(struct printed_names *names);

/* Asks for the name of every call in a timeline, and settles them. */
void printed_names_settle_calls(struct printed_names *names, const struct profile *profile,
                                const struct timeline *timeline);

/* For a report that has no column of places, after settling: adds the file, and if need be the object or the
 * line, to the names that are still alike, such as those of two static functions. */
void printed_names_add_places(struct printed_names *names);

#endif
