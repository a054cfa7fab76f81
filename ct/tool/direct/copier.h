/* Makes copies: the code for the way in, then the block's body, then its ending. */
#ifndef TOOL_COPIER_H
#define TOOL_COPIER_H

#include "tool/direct/copies.h"

/* The live copy for this address and way, which is made if there is none. */
Copy *copier_get(Address address, Way way);

#endif
