/* The symbolizer's answers to requests about one object. common/protocol.h lists the fields of each. */
#ifndef SYMBOLIZER_ANSWERS_H
#define SYMBOLIZER_ANSWERS_H

#include "common/protocol.h"
#include "symbolizer/binary.h"

/* `request` has the fields after the object's number. */
typedef void answerer(struct binary *binary, struct fields *request, GString *answer);

answerer answer_symbols, answer_names, answer_lines, answer_scopes, answer_signature;

static inline void answer_number(GString *answer, uint64_t number)
{
    g_string_append_len(answer, (const char *)&number, sizeof number);
}

/* NULL is written as the empty text. */
static inline void answer_text(GString *answer, const char *text)
{
    g_string_append_c(g_string_append(answer, text ? text : ""), '\0');
}

static inline void answer_bytes(GString *answer, const void *bytes, size_t size)
{
    answer_number(answer, size);
    g_string_append_len(answer, bytes, (gssize)size);
}

#endif
