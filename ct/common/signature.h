/* A *signature* tells the recorder where a function's arguments are when it is entered, where its result is
 * when it returns, and how to show them. It is worked out from DWARF by a program with libdw, and sent to the
 * tool as one block of bytes: a header, its values, its enumerators, and then the names.
 *
 * The two programs may differ in word size, so these structures have no padding and no pointer. */
#ifndef COMMON_SIGNATURE_H
#define COMMON_SIGNATURE_H

#include <stdint.h>

enum { SOURCE_MAX_LOADS = 4, SIGNATURE_MAX_ARGUMENTS = 32 };

enum source_base {
    SOURCE_NONE,
    SOURCE_REGISTER, /* `number` is DWARF's number for it. Of a vector register, the low 64 bits count */
    SOURCE_CONSTANT,
    SOURCE_OBJECT_OFFSET, /* the run-time address of the object offset `number` */
    SOURCE_FRAME, /* a register as it is after the prologue, which the tool traces back to the entry */
    SOURCE_SLOT,  /* a register as it is at the entry, but memory as the prologue leaves it */
};

/* A way to get up to 64 bits: start with the base, and for each load, add its offset and read memory there.
 * The last load reads `size` bytes, and the others a pointer. */
struct value_source {
    uint64_t number;
    uint64_t dropped; /* the bits that are no part of the value */
    int32_t offsets[SOURCE_MAX_LOADS];
    uint16_t base, loads;
    uint32_t size;
};

enum value_kind {
    VALUE_NONE,    /* the result of a function that has none */
    VALUE_UNKNOWN, /* nothing says for certain where it is */
    VALUE_AGGREGATE,
    VALUE_SIGNED,
    VALUE_UNSIGNED,
    VALUE_CHARACTER,
    VALUE_BOOLEAN,
    VALUE_FLOATING,
    VALUE_POINTER,
    VALUE_C_STRING,
    VALUE_COUNTED_STRING, /* `first` gives the address of its bytes, and `second` their number */
    VALUE_LIBCXX_STRING,  /* `first` gives the address of a std::string of libc++, which has two layouts */
};

struct signature_value {
    struct value_source first, second; /* a number of more than 8 bytes has the rest in `second` */
    /* Where DWARF has an argument that the two above take from the calling convention. If the prologue shows
     * that the function does not keep to the convention, these take their place. */
    struct value_source first_by_dwarf, second_by_dwarf;
    uint32_t kind, size;
    uint32_t name; /* an offset into the names */
    uint32_t first_enumerator, enumerator_count;
    /* Set for a result that the compiler may have dropped. It has not if any caller reads it. */
    uint32_t needs_reader;
};

struct signature_enumerator {
    uint64_t value, name;
};

struct signature {
    uint32_t argument_count, enumerator_count;
    uint64_t prologue_length;        /* in bytes; 0 if it is not known */
    struct signature_value values[]; /* the arguments, and then the result */
};

static inline const struct signature_enumerator *signature_enumerators(const struct signature *signature)
{
    return (const struct signature_enumerator *)&signature->values[signature->argument_count + 1];
}

static inline const char *signature_name(const struct signature *signature, uint32_t name)
{
    return (const char *)&signature_enumerators(signature)[signature->enumerator_count] + name;
}

#endif
