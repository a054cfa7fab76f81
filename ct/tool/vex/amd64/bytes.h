/* Short forms for writing and matching amd64 machine code. Each `put` returns the end of what it wrote. */
#ifndef TOOL_AMD64_BYTES_H
#define TOOL_AMD64_BYTES_H

#include "tool/valgrind/core.h"

static inline UChar *put_bytes(UChar *at, const UChar *bytes, size_t count)
{
    while (count--)
        *at++ = *bytes++;
    return at;
}

static inline UChar *put_32(UChar *at, UInt value)
{
    __builtin_memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

static inline UInt get_32(const UChar *at)
{
    UInt value;
    __builtin_memcpy(&value, at, sizeof value);
    return value;
}

static inline bool has_bytes(const UChar *at, const UChar *bytes, size_t count)
{
    while (count && *at++ == *bytes++)
        count--;
    return !count;
}

#define BYTES(...) (const UChar[]){__VA_ARGS__}, sizeof((const UChar[]){__VA_ARGS__})
#define PUT(at, ...) put_bytes(at, BYTES(__VA_ARGS__))
#define IS(at, ...) has_bytes(at, BYTES(__VA_ARGS__))

#endif
