/* One part of a profile while it is written: what the writers of its standard body and of its records share.
 */
#ifndef TOOL_PART_H
#define TOOL_PART_H

#include "tool/valgrind/output.h"

#include "model/recorder.h"

typedef struct {
    Output *out;
    uint32_t serial;      /* tells this part's DumpIds from those of earlier ones */
    const Thread *thread; /* the one thread that it covers, or NULL for all */
    NodeGroup *nodes;
    const uint32_t
        *contexts; /* those with any cost or call at or below them, parents first, trunk by trunk */
    size_t context_count;
    const uint64_t *inclusive; /* as fold_inclusive_costs gives it */
    uint32_t *context_ids; /* by context: its number in the file, or 0; set by the writer of the records */
    uint64_t totals[MAX_EVENTS];
    uint64_t clock_begin;
    uint64_t number;
    bool is_final; /* the process writes no later dump */
    bool untraced_exec;
    bool is_first; /* of the parts of this dump; it carries what belongs to no thread */
} Part;

#endif
