/* Short forms of C++ and Rust function names, for reports that people read. */
#ifndef ANNOTATE_NAMES_H
#define ANNOTATE_NAMES_H

/* Returns the qualified name without its return type, template and parameter lists, clone suffix or Rust
 * hash. A name that is no well-formed C++ or Rust name comes back unchanged. The result is not escaped, and
 * is freed with g_free. */
char *names_shorten(const char *name);

#endif
