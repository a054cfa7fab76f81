/* Reports look inlined calls up in the objects' files. For a file that is gone, or that never had a name,
 * such as a memfd, only the symbolizer still can, so its answers go into the profile. */
#ifndef TOOL_WRITE_SCOPES_H
#define TOOL_WRITE_SCOPES_H

#include "tool/dump/write_records.h"

/* Comes after all of a part's counters and edges. */
void write_scopes(Records *records);

#endif
