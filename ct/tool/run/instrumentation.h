/* The switch for instrumentation. While it is off, the program runs with no counting, and no stack is known.
 */
#ifndef TOOL_INSTRUMENTATION_H
#define TOOL_INSTRUMENTATION_H

#include "tool/valgrind/core.h"

bool instrumentation_is_on(void);
bool instrumentation_was_ever_off(void);
/* A change discards all translations and tells the features. The clock must have been charged. */
void instrumentation_switch(bool on);

#endif
