/* Calling a Rust `async fn` or a C++ coroutine only builds its state. The work is done later by another
 * function, its *body*, which the compiler names after it:
 *
 *     app::handle::{{closure}}, app::handle::{closure#0}                          Rust
 *     app::handle(long) [clone .resume]                                           Clang
 *     app::handle(app::handle(long)::_ZN3app6handleEl.Frame*) [clone .actor]      GCC
 *
 * Rust gives an ordinary closure the same kind of name, so that counts as a body too. */
#ifndef COMMON_COROUTINE_BODY_H
#define COMMON_COROUTINE_BODY_H

#include <stdbool.h>

/* If the demangled `name` is that of a body, writes the name of its function to `owner`, which has room for
 * `name`. */
bool coroutine_body_owner(const char *name, char *owner);

#endif
