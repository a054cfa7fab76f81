#include "common/coroutine_body.h"

#include <stddef.h>

#include "common/symbol.h"

/* Debug information has the last two, where symbols have one of the first. */
static const char *const rust_bodies[] = {"::{{closure}}", "::{closure#", "::{async_fn#", "::{async_block#",
                                          NULL};

/* The compiler splits the body in up to three: to run it, to destroy it, and to clean up without freeing. */
static const char *const cxx_bodies[] = {" [clone .actor]", " [clone .resume]", " [clone .destroy]",
                                         " [clone .cleanup]", NULL};

static bool starts_with(const char *text, const char *start)
{
    while (*start && *text == *start)
        text++, start++;
    return !*start;
}

static bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && !starts_with(text, *starts))
        starts++;
    return *starts;
}

/* Where the last step of the short name starts, if that is a body's such as `::{{closure}}`; otherwise NULL.
 */
static const char *find_rust_body(const char *name, uint8_t *parts)
{
    symbol_parse(name, parts);
    const char *last = name;
    for (const char *at = name; *at; at++)
        if (parts[at - name] == SYMBOL_NAME && starts_with(at, "::"))
            last = at;
    return starts_with_any(last, rust_bodies) ? last : NULL;
}

/* GCC's body takes one parameter, which points to a type that is local to the coroutine. If the name up to
 * `*end` is of that form, this narrows it to that type's scope, which is the coroutine's name. */
static void narrow_to_frame_owner(const char **start, const char **end, uint8_t *parts)
{
    static const char *const endings[] = {".Frame*)", ".frame*)", NULL};
    size_t ending_length = sizeof ".Frame*)" - 1;
    if ((size_t)(*end - *start) < ending_length || !starts_with_any(*end - ending_length, endings))
        return;
    symbol_parse(*start, parts);
    const char *open = NULL, *scope = NULL;
    for (const char *at = *start; at < *end; at++) {
        if (!open && parts[at - *start] == SYMBOL_PARAMETERS)
            open = at;
        if (open && starts_with(at, "::"))
            scope = at;
    }
    if (scope)
        *start = open + 1, *end = scope;
}

bool coroutine_body_owner(const char *name, char *owner)
{
    const char *start = name, *end = name;
    while (*end && !starts_with_any(end, cxx_bodies))
        end++;
    if (*end)
        narrow_to_frame_owner(&start, &end, (uint8_t *)owner);
    else if (!(end = find_rust_body(name, (uint8_t *)owner)))
        return false;
    while (start < end)
        *owner++ = *start++;
    *owner = '\0';
    return true;
}
