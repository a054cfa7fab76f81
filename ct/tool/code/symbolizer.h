/* The tool's end of the socket to ctrace-symbolizer, the process that reads debug information for it.
 *
 * A request is begun, given its fields (common/protocol.h) and asked, and the tool waits for the answer. If
 * the symbolizer is missing, has ended or stays silent, there is one warning, and all answers are empty. */
#ifndef TOOL_SYMBOLIZER_H
#define TOOL_SYMBOLIZER_H

#include "tool/valgrind/core.h"

#include "common/protocol.h"

/* Starts the symbolizer, or takes over the one that this process had before exec. */
void symbolizer_start(void);
/* With `is_traced`, the new program's tool takes it over. */
void symbolizer_before_exec(bool is_traced);
/* Unless other processes still use it, waits for its end, so that its time counts as this process's. */
void symbolizer_finish(void);

/* Introduces an object. The caller keeps the descriptor. */
void symbolizer_add_object(uint32_t object, const char *path, const char *build_id, Int descriptor);

void symbolizer_begin(enum message_kind kind, uint32_t object);
void symbolizer_number(uint64_t number);
void symbolizer_text(const char *text);
/* The answer lasts until the next request is asked. */
struct fields symbolizer_ask(void);

#endif
