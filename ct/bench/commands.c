/* A named command. As with make, a shell runs it only if it uses the shell's syntax, since the shell's own
 * instructions then count too. */
#include <string.h>

#include "bench/benchmark.h"

static bool needs_shell(const char *text)
{
    char quote = 0;
    for (const char *at = text; *at; at++) {
        if (*at == '\\' && quote != '\'' && at[1])
            at++;
        else if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = quote ? 0 : *at;
        else if (!quote && *at == '#' && at > text && g_ascii_isspace(at[-1]))
            break;
        else if (strchr(!quote ? "|&;<>()$`*?[~\n" : quote == '"' ? "$`" : "", *at))
            return true;
    }
    /* It may also start by setting a variable, or with a word that only a shell knows. */
    return g_regex_match_simple("^\\s*(\\w+=|(exec|eval|command|[.!])\\s)", text, G_REGEX_RAW, 0);
}

static bool list(struct listing *listing, GError **error)
{
    g_autofree char *text = source_text(listing->source);
    g_auto(GStrv) words = NULL;
    if (needs_shell(text))
        words = g_strdupv((char *[]){"/bin/sh", "-c", text, NULL});
    else if (!g_shell_parse_argv(text, NULL, &words, error))
        return false;
    words_add(listing_add(listing, NULL)->words, (const char *const *)words);
    return true;
}

const struct framework command_framework = {.measures = "regions", .list = list};
