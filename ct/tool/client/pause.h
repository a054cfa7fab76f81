/* Holding all threads but one.
 *
 * Valgrind runs one thread at a time, so while a thread asks for a pause, no other is in the program's code.
 * Each has to pass start_client_code before it is again, whether it comes from a system call, a signal or its
 * own creation. There it gets a time slice of no blocks, and in stop_client_code it sleeps without the core's
 * lock. It cannot sleep in the first of the two, because the core has by then chosen a translation, which the
 * pausing thread might discard.
 *
 * A held thread wakes now and then, so that the core can end it, and so that a pause *lapses* at
 * --pause-limit: the pausing thread may be waiting for a lock that a held one has. */
#ifndef TOOL_PAUSE_H
#define TOOL_PAUSE_H

#include "tool/client/client.h"

Word pause_begin(const Request *request);
Word pause_end(const Request *request);

bool pause_holds(ThreadId tid);
bool pause_has_lapsed(ThreadId tid);
/* For a thread that is held: lets the pause lapse if it has reached its limit. */
void pause_check_limit(void);

#endif
