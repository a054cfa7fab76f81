/* Starts ctrace-symbolizer so that the program cannot notice it.
 *
 * A child that has called exec sends SIGCHLD when it ends, and the program's `wait` would wait for it. Nor
 * can it be made an orphan, since the first process of a container, which the program may be, adopts all
 * orphans. So a *keeper* stands between the two: a child that has no exit signal and never calls exec, which
 * a plain `wait` does not see. It has a session of its own, out of the reach of Ctrl-C, and holds none of the
 * program's descriptors. It lives until it is killed, or the program's process ends. */
#ifndef TOOL_SYMBOLIZER_PROCESS_H
#define TOOL_SYMBOLIZER_PROCESS_H

#include "tool/valgrind/core.h"

/* Gives `socket` to a new symbolizer, and returns the keeper's pid. The socket's other end reads as closed
 * only when the symbolizer has ended and been reaped. On failure it returns 0, and sets `fault` to the
 * reason.
 */
Int symbolizer_process_start(Int socket, const char **fault);

/* Kills and reaps the keeper, and the symbolizer if that is still there. It does nothing unless the keeper is
 * a child of this process. */
void symbolizer_process_end(Int keeper);

#endif
