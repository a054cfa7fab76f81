/* Writes a profile as one part of a Callgrind-format file (docs/format.md). */
#ifndef PROFILE_WRITER_H
#define PROFILE_WRITER_H

#include <stdio.h>

#include "profile/profile.h"

/* A profile without paths gets no `#ct` records. The timeline is kept only if there is one input. */
void writer_write(FILE *out, struct profile *profile, const char *version);

/* Whether the standard body gives the offset of each instruction, as it does if an input's did. */
static inline bool writer_gives_offsets(const struct profile *profile)
{
    return profile->has_paths ? profile->body_extras & BODY_INSTRUCTIONS : profile->has_addresses;
}

/* The standard body, from the first `ob=` line to the last cost line. */
void writer_write_body(FILE *out, struct profile *profile);

/* A name in a standard line, where a control character would end the line or reach a terminal. */
void writer_write_name(FILE *out, const char *name);

/* Each of `count` numbers, after a space. */
void writer_write_costs(FILE *out, const uint64_t *costs, size_t count);

#endif
