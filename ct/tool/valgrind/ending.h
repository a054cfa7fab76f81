/* How the process ended. The core calls the tool's last function with a status of 0 whatever happened. */
#ifndef TOOL_ENDING_H
#define TOOL_ENDING_H

#include "tool/valgrind/core.h"

typedef struct {
    int signal; /* the fatal one, or 0 if the process exited */
    int status;
} Ending;

/* Only for the time when the process has ended. Returns false if this core keeps the answer elsewhere. */
bool ending_read(Ending *ending);

#endif
