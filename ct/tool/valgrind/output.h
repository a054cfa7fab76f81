/* A file being written, so that it is either whole or not there. The core's own files ignore write errors.
 *
 * A regular file is written under a temporary name and renamed. Anything else, such as /dev/null or a pipe,
 * is written in place, and so is a regular file that cannot be replaced. After the first error the rest is
 * dropped, and output_close reports it. */
#ifndef TOOL_OUTPUT_H
#define TOOL_OUTPUT_H

#include "tool/valgrind/core.h"

enum { OUTPUT_BUFFER = 128 * 1024, OUTPUT_LONGEST_NUMBER = 24 };

typedef struct {
    char *next; /* in `buffer`, with room for a number after it */
    int fd;
    UWord error;
    const char *name;
    char *target, *temporary; /* both NULL when writing in place */
    Off64T kept;              /* when appending, the length to go back to after an error; else -1 */
    char buffer[OUTPUT_BUFFER + OUTPUT_LONGEST_NUMBER];
} Output;

/* Whether the name is of something other than a regular file, and so has no siblings with suffixes. */
bool output_is_special(const char *name);
/* Why a file of this name could not be written, or NULL. Leaves nothing behind. */
const char *output_check(const char *name);

/* Only one is open at a time. */
Output *output_open(const char *name, bool append);
/* Says whether the file was written whole. If not, a message is printed, and a file that was to be replaced
 * is intact. */
bool output_close(Output *out);

void output_flush(Output *out);

static inline void output_char(Output *out, char character)
{
    *out->next++ = character;
    if (out->next >= out->buffer + OUTPUT_BUFFER)
        output_flush(out);
}

void output_string(Output *out, const char *string);
void output_format(Output *out, const char *format, ...) PRINTF_CHECK(2, 3);
/* These put the character `before` first, unless it is 0. */
void output_number(Output *out, char before, uint64_t number);
void output_hex(Output *out, char before, uint64_t number);
/* A list of costs, each after a space, without the zeros at its end. */
void output_costs(Output *out, const uint64_t *costs, size_t count);
/* Users' text in a line of the standard part, where only control characters need escapes. */
void output_name(Output *out, const char *name);
/* A space and a text field of a `#ct` record. */
void output_field(Output *out, const char *text, bool is_last);

#endif
