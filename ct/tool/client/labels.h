/* Frames that the program pushes. A label is chained to the native frame that it stands in, so it follows
 * that frame's stack and ends with it, and nothing has to keep track of it.
 *
 * Sleep is the label <asleep>, right above the first frame of a stack, where it outlasts any return. */
#ifndef TOOL_LABELS_H
#define TOOL_LABELS_H

#include "tool/client/client.h"

#include "model/stack.h"

Word labels_push(const Request *request);
Word labels_push_at(const Request *request);
Word labels_resume_at(const Request *request);
Word labels_pop(const Request *request);
Word labels_sleep(const Request *request);
Word labels_wake(const Request *request);

bool labels_is_asleep(const Stack *stack);

#endif
