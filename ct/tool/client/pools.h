/* The requests by which a pool or an arena reports its blocks. */
#ifndef TOOL_POOLS_H
#define TOOL_POOLS_H

#include "tool/client/client.h"

Word pools_allocate(const Request *request);
Word pools_free(const Request *request);
Word pools_free_all(const Request *request);
Word pools_take_chunk(const Request *request);

#endif
