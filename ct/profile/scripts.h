/* The functions of Python and JavaScript programs. Their runtimes name generated code after them in a perf
 * map:
 *
 *     py::Report.build:/home/me/report.py
 *     JS:*build /home/me/report.js:3:21
 *
 * Such a *script function* keeps that whole name, and gets its file, line and short name from it. */
#ifndef PROFILE_SCRIPTS_H
#define PROFILE_SCRIPTS_H

#include "profile/profile.h"

/* Gives each script function its file and line, and sets the profile's `script_rank`. */
void scripts_place(struct profile *profile);

/* The name without the language and the file, to be freed with g_free; NULL for any other kind of name. */
char *scripts_short_name(const char *name);

/* "Python" or "JavaScript"; NULL for any other kind of name. */
const char *scripts_language(const char *name);

/* Whether it is a script function from the user's files, rather than the runtime's or an installed package's.
 * If the profile has none of those, the packages' count instead, and failing that the runtime's. */
bool scripts_is_own(const struct profile *profile, const struct function *function);

/* V8 compiles a function several times, and each run of a program has its code elsewhere. For each function,
 * this gives the one that stands for all the code with its source; as a rule, itself. Freed with g_free. */
uint32_t *scripts_find_originals(const struct profile *profile);

#endif
