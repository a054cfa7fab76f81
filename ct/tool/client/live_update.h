/* Where a function is active on all stacks, and moving those frames to another function. */
#ifndef TOOL_LIVE_UPDATE_H
#define TOOL_LIVE_UPDATE_H

#include "tool/client/client.h"

Word live_update_offsets(const Request *request);
Word live_update_replace(const Request *request);

#endif
