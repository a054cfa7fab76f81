/* Reads a Callgrind-format file part by part. */
#ifndef PROFILE_READER_H
#define PROFILE_READER_H

#include "profile/read/load.h"

struct reader;

/* The path `-` is standard input. A failure to open the file shows in the first reader_next_part. */
struct reader *reader_open(const char *path, const struct load_options *options);
void reader_close(struct reader *reader);

/* The next part, as a profile with one part row, and with one input row unless it is a merged file that lists
 * its own. Returns NULL at the end of the file, and also on an error, which it sets. */
struct profile *reader_next_part(struct reader *reader, GError **error);

#endif
