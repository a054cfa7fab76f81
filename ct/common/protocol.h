/* What the tool and ctrace-symbolizer say to each other over their socket. The two come from one build, but
 * may differ in word size.
 *
 * A message is a header, and then a series of fields. A field is a number (64 bits, unaligned), a text that
 * ends in a zero byte, or bytes (their count as a number, and then they). Unless it says otherwise below, a
 * request starts with the number of an object, and gets any number of notices and then one answer. The answer
 * is empty if the symbolizer knows nothing. */
#ifndef COMMON_PROTOCOL_H
#define COMMON_PROTOCOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum message_kind {
    /* Introduces an object: its number, path and build-id, with a descriptor of the file. No answer. */
    MESSAGE_OBJECT,
    /* Comes with the socket of a child that is about to be forked, and has no fields. No answer. */
    MESSAGE_FORK,
    /* Ends this connection, and has no fields. The answer is 1 if it was the last, and else 0. */
    MESSAGE_FINISH,
    /* For an object that has no .symtab. The answer is the bytes of one from elsewhere, and of its names. */
    MESSAGE_SYMBOLS,
    /* Lists an offset, a symbol and its plain name for each function. The answer has each one's readable
     * name, which is empty if it is the same. */
    MESSAGE_NAMES,
    /* Lists offsets. The answer is the count of paths, the paths, and for each offset the number of its path
     * (from 1, or 0 for none) and its line. */
    MESSAGE_LINES,
    /* Lists offsets in increasing order. The answer has the count of inlined functions, and for each its
     * name, key, path and line; then the count of inlined calls, and for each its parent, function, path and
     * line; then the innermost call at each offset. Both are numbered from 1, as in profile/dwarf/scopes.h.
     */
    MESSAGE_SCOPES,
    /* Has the offset of a function. The answer is the bytes of its signature (common/signature.h). */
    MESSAGE_SIGNATURE,

    /* From the symbolizer: a text to show, and an answer. */
    MESSAGE_NOTICE,
    MESSAGE_ANSWER,
};

struct message_header {
    uint32_t kind, size;
};

/* The fields of a message that are yet to be taken. Past the end, numbers are 0 and texts are empty. */
struct fields {
    const char *next, *end;
};

static inline bool fields_remain(const struct fields *fields)
{
    return fields->next < fields->end;
}

static inline uint64_t fields_number(struct fields *fields)
{
    uint64_t number = 0;
    if ((size_t)(fields->end - fields->next) < sizeof number) {
        fields->next = fields->end;
        return 0;
    }
    __builtin_memcpy(&number, fields->next, sizeof number);
    fields->next += sizeof number;
    return number;
}

static inline const char *fields_text(struct fields *fields)
{
    const char *text = fields->next;
    while (fields_remain(fields))
        if (!*fields->next++)
            return text;
    return "";
}

static inline const char *fields_bytes(struct fields *fields, size_t *size)
{
    uint64_t wanted = fields_number(fields);
    *size = wanted <= (size_t)(fields->end - fields->next) ? wanted : 0;
    fields->next += *size;
    return fields->next - *size;
}

#endif
