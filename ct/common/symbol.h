/* Takes a demangled C++ or Rust name apart, by saying of each byte which part of the name it is in:
 *
 *     void std::sort<int*>(int*, int*) [clone .isra.0]
 *     RRRRRNNNNNNNNNDDDDDDPPPPPPPPPPPPBBBBBBBBBBBBBBBB
 *
 * Every other form of a name is a choice of those parts. The *short name*, which reports print, is
 * `std::sort`. A name that is well formed in neither language is short already. */
#ifndef COMMON_SYMBOL_H
#define COMMON_SYMBOL_H

#include <stdbool.h>
#include <stdint.h>

enum symbol_part {
    SYMBOL_NAME = 1,
    SYMBOL_RETURN_TYPE = 2,
    SYMBOL_PARAMETERS = 4, /* the function's own, with any `const` or `&` after them */
    SYMBOL_DETAIL = 8,     /* template arguments, ABI tags, an enclosing function's parameters and the like */
    SYMBOL_TRAIT = 16,     /* all but the type in Rust's `<Type as Trait>` and `<impl Trait for Type>` */
    SYMBOL_BUILD = 32,     /* what differs from build to build: Rust's hashes, and `[clone .part.0]` */
    SYMBOL_CLONE = 64,     /* the `.part.0` of a C function, which differs too, but is in the short name */

    SYMBOL_SHORT = SYMBOL_NAME | SYMBOL_CLONE,
};

/* In a printed name, this stands for any text that is no part of the short name. */
#define SYMBOL_ELLIPSIS "..."

/* Fills `parts`, which has room for the name and its NUL, with the part of each byte and then a 0. */
void symbol_parse(const char *name, uint8_t *parts);

/* Copies the bytes that are in one of the `wanted` parts, and a NUL. `out` may be the same array as `parts`.
 */
void symbol_select(const char *name, const uint8_t *parts, unsigned wanted, char *out);

/* How many parameters of its own the name lists. A `...` is not one. */
unsigned symbol_parameter_count(const char *name, const uint8_t *parts);

/* Whether a report could print the name as `printed`: that is, the short name with any of the other parts,
 * which may have ellipses in them. `std::sort`, `std::sort<int*>` and `std::sort(int*, ...)` all stand for
 * the name above. A `printed` of more than 1,023 bytes stands for nothing. */
bool symbol_prints_as(const char *name, const uint8_t *parts, const char *printed);

#endif
