/* The forms of a function's name that reports print and patterns match. common/symbol.h defines them. */
#ifndef PROFILE_NAMES_H
#define PROFILE_NAMES_H

#include "common/symbol.h"
#include "profile/profile.h"

/* The part of the name that each byte is in. Freed with g_free. */
uint8_t *names_parse(const char *name);

/* The qualified name without its return type, template and parameter lists or hash. It is not escaped, and is
 * freed with g_free. */
char *names_shorten(const char *name);

/* A function's other names: those of the other symbols at its entry, and its name as c++filt prints it. The
 * list ends with NULL, and is freed with g_strfreev. */
char **names_aliases(const struct function *function);

/* Whether one of the patterns matches the function's name or an alias: as a glob for the whole name or the
 * short one, or as a report may print it. The list ends with NULL, or is NULL. */
bool names_match(char *const *patterns, const struct function *function);

/* The same for --focus, where the name of an async function or a coroutine also stands for its body. */
bool names_match_focus(char *const *patterns, const struct function *function);

#endif
