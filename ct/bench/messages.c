#include "bench/messages.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "annotate/text/text.h"
#include "profile/profile.h"

enum { QUOTED_LINES = 10, QUOTED_WIDTH = 200 };

void messages_show_status(const char *text)
{
    static bool is_shown;
    struct winsize size;
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = text && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1;
    if (!is_shown)
        return;
    g_autofree char *clean = text_clean(text), *fitted = text_fit(clean, size.ws_col - 1, TEXT_CUT_END);
    fputs(fitted, stderr);
}

static void G_GNUC_PRINTF(2, 0) print(const char *prefix, const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments), *clean = text_clean(message);
    messages_show_status(NULL);
    fprintf(stderr, "%s%s\n", prefix, clean);
}

void messages_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print("", format, arguments);
    va_end(arguments);
}

void messages_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print("ctrace_bench: warning: ", format, arguments);
    va_end(arguments);
}

void messages_quote_end(const char *output)
{
    const char *start = output + strlen(output);
    while (start > output && g_ascii_isspace(start[-1]))
        start--;
    for (int lines = 0; start > output && (start[-1] != '\n' || ++lines < QUOTED_LINES);)
        start--;
    while (*start) {
        size_t length = strcspn(start, "\n");
        g_autofree char *line = text_clean_source(start, MIN(length, QUOTED_WIDTH));
        if (*g_strchomp(line))
            messages_print("    | %s", line);
        start += length + (start[length] == '\n');
    }
}

bool messages_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(PROFILE_ERROR, 0, format, arguments));
    va_end(arguments);
    return false;
}
