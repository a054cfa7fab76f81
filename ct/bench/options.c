#include "bench/options.h"

#include <fnmatch.h>
#include <string.h>

#include "bench/messages.h"

enum { LONGEST_TIMEOUT = 30 * 24 * 3600 };

void settings_init(struct settings *settings)
{
    *settings = (struct settings){0, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
}

bool settings_affect_run(const struct settings *settings)
{
    return settings->timeout || settings->environment->len || settings->recording->len;
}

bool settings_add_timeout(struct settings *settings, const char *text, GError **error)
{
    char *unit;
    settings->timeout = g_ascii_strtod(text, &unit);
    return (settings->timeout > 0 && settings->timeout <= LONGEST_TIMEOUT &&
            (!*unit || g_str_equal(unit, "s"))) ||
           messages_fail(error, "takes a number of seconds, such as 60 or 0.5, not '%s'", text);
}

bool settings_add_variable(struct settings *settings, const char *text, GError **error)
{
    if (!*text || *text == '=')
        return messages_fail(error, "takes NAME or NAME=VALUE, not '%s'", text);
    if (strchr(text, '='))
        g_ptr_array_add(settings->environment, g_strdup(text));
    else if (g_getenv(text))
        g_ptr_array_add(settings->environment, g_strconcat(text, "=", g_getenv(text), NULL));
    else
        messages_warn("the variable %s is not set, so it cannot be passed on", text);
    return true;
}

bool settings_add_recording(struct settings *settings, const char *text, GError **error)
{
    static const char *const ours[] = {"--ctrace-out-file",
                                       "--callgrind-out-file",
                                       "--combine-dumps",
                                       "--benchmarks",
                                       "--tool",
                                       "--log-file",
                                       "--log-fd",
                                       "--log-socket",
                                       NULL};
    static const char *const dumping[] = {"--dump-every-bb", "--dump-before", "--dump-after", NULL};
    g_autofree char *name = g_strndup(text, strcspn(text, "="));
    if (g_strv_contains(ours, name))
        return messages_fail(error, "cannot be %s, which ctrace_bench sets itself", name);
    if (g_strv_contains(dumping, name))
        return messages_fail(error, "cannot be %s, since a benchmark is recorded in one part", name);
    if (!g_str_has_prefix(text, "--"))
        return messages_fail(error, "takes options of ctrace, such as --cache-sim=yes, not '%s'", text);
    g_ptr_array_add(settings->recording, g_strdup(text));
    return true;
}

/* ctrace_annotate gives a limit its meaning. Its form is checked here, before a long run. */
bool settings_add_limit(struct settings *settings, const char *text, GError **error)
{
    if (!g_regex_match_simple("^([A-Za-z].*[:=])?(\\d+|\\d+\\.?%|\\d*\\.\\d{1,6}%)$", text, G_REGEX_RAW, 0))
        return messages_fail(error, "takes a percentage or a count, as in 1%%, 5000 or D1mr:2.5%%, not '%s'",
                             text);
    g_ptr_array_add(settings->limits, g_strdup(text));
    return true;
}

struct source *options_add_source(struct options *options, enum source_kind kind, const char *name,
                                  const char *text)
{
    struct source *source = g_new(struct source, 1);
    *source = (struct source){kind, g_strdup(name), g_strdup(text), .folder = g_get_current_dir()};
    settings_init(&source->settings);
    g_ptr_array_add(options->sources, source);
    return source;
}

/* Names often hold brackets and backslashes, so those are not special. */
bool options_glob_matches(const char *pattern, const char *name)
{
    g_autoptr(GString) glob = g_string_new(NULL);
    for (; *pattern; pattern++)
        g_string_append_c(g_string_append(glob, *pattern == '[' || *pattern == '\\' ? "\\" : ""), *pattern);
    return fnmatch(glob->str, name, 0) == 0;
}
