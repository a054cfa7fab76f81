/* The standard Callgrind body of a part: costs by position, and calls, node by node. */
#ifndef TOOL_WRITE_BODY_H
#define TOOL_WRITE_BODY_H

#include "tool/dump/part.h"

void write_body(const Part *part);

#endif
