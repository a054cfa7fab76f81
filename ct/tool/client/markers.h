/* The program's markers since costs were last zeroed. */
#ifndef TOOL_MARKERS_H
#define TOOL_MARKERS_H

#include "tool/client/client.h"

Word markers_add(const Request *request);

#endif
