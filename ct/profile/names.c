#include "profile/names.h"

#include <fnmatch.h>
#include <glib.h>
#include <string.h>

#include "common/coroutine_body.h"
#include "profile/scripts.h"

uint8_t *names_parse(const char *name)
{
    uint8_t *parts = g_malloc(strlen(name) + 1);
    symbol_parse(name, parts);
    return parts;
}

static char *shorten(const char *name, const uint8_t *parts)
{
    char *short_name = scripts_short_name(name);
    if (!short_name) {
        short_name = g_malloc(strlen(name) + 1);
        symbol_select(name, parts, SYMBOL_SHORT, short_name);
    }
    return short_name;
}

char *names_shorten(const char *name)
{
    g_autofree uint8_t *parts = names_parse(name);
    return shorten(name, parts);
}

char **names_aliases(const struct function *function)
{
    return g_strsplit(function->aliases ? function->aliases : "", "\n", 0);
}

static bool matches(char *const *patterns, const char *name)
{
    g_autofree uint8_t *parts = names_parse(name);
    g_autofree char *short_name = shorten(name, parts);
    /* A C++ name may hold brackets and stars, so it need not be a glob for itself. */
    for (; *patterns; patterns++)
        if (strcmp(*patterns, name) == 0 || fnmatch(*patterns, name, 0) == 0 ||
            fnmatch(*patterns, short_name, 0) == 0 || symbol_prints_as(name, parts, *patterns))
            return true;
    return false;
}

static bool matches_focus(char *const *patterns, const char *name)
{
    g_autofree char *owner = g_malloc(strlen(name) + 1);
    return matches(patterns, name) || (coroutine_body_owner(name, owner) && matches(patterns, owner));
}

static bool matches_any_name(char *const *patterns, const struct function *function,
                             bool (*match)(char *const *, const char *))
{
    if (!patterns)
        return false;
    g_auto(GStrv) aliases = names_aliases(function);
    for (char **alias = aliases; *alias; alias++)
        if (match(patterns, *alias))
            return true;
    return match(patterns, function->name);
}

bool names_match(char *const *patterns, const struct function *function)
{
    return matches_any_name(patterns, function, matches);
}

bool names_match_focus(char *const *patterns, const struct function *function)
{
    return matches_any_name(patterns, function, matches_focus);
}
