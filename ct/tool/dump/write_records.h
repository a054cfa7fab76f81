/* The `#ct` records of a part, as docs/format.md specifies them. */
#ifndef TOOL_WRITE_RECORDS_H
#define TOOL_WRITE_RECORDS_H

#include "tool/dump/part.h"

typedef struct Records {
    const Part *part;
    Output *out;
    uint32_t objects, files, functions, edges; /* defined so far */
    ARRAY(Counter *) counters;
    const char *open_kind; /* of the line that further records can join */
    uint32_t on_line;
} Records;

/* Writes all but the scopes, and leaves the last line open. The caller releases `counters`. */
void write_records(Records *records);

/* For features that have records of their own. */

/* Starts a line with a record of this kind. The caller writes the fields, and no newline. */
void records_begin(Records *records, const char *kind);
/* The same for a kind whose fields are all numbers, which may share a line; writes the first field. `kind`
 * must be the same pointer each time. */
void records_pack(Records *records, const char *kind, uint64_t first);
/* Writes a note, unless the count is zero. Of the parts of one dump, only the first gets it. */
void records_note(Records *records, const char *name, uint64_t count);
/* The same for a count that is only about the threads of this part, so that each part gets its own. */
void records_own_note(Records *records, const char *name, uint64_t count);
/* Writes a fact of the run. Every part gets it. */
void records_fact(Records *records, const char *name, const char *value);
/* These give the number in this part, and write the definition first if there is none yet. */
uint32_t records_function(Records *records, Function *function);
uint32_t records_file(Records *records, uint32_t file);

#endif
