/* Turns a symbol into the name that users know the function by. That takes two steps: the *plain* name is
 * what `c++filt` and Valgrind print, and the *readable* name is what ctrace shows. */
#ifndef PROFILE_DEMANGLE_H
#define PROFILE_DEMANGLE_H

#include <stdbool.h>

/* NULL if the symbol is not a mangled one of C++ or Rust. To be given back with g_free. */
char *demangle_plain(const char *symbol);

/* `plain` is the plain name, or the symbol if it has none. The result is NULL if that is already the readable
 * name, and otherwise to be given back with g_free.
 *
 *     __heat_MOD_step._omp_fn.0       heat::step::{OpenMP region#0}
 *     heat__step__2, in Ada           heat.step
 *     <alloc::vec::Vec<u8>>::push     alloc::vec::Vec::push
 */
char *demangle_readable(const char *symbol, const char *plain, bool is_ada);

/* Whether the symbol has another readable name in Ada than in C. Nothing in it tells the language. */
bool demangle_may_be_ada(const char *symbol);

#endif
