/* Colour is written with ANSI escape sequences, and a paragraph is wrapped at its spaces. */
#include "annotate/text/terminal.h"

#include "annotate/text/text.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { MINIMUM_WIDTH = 40, DEFAULT_WIDTH = 120, MAXIMUM_WIDTH = 100000 };

struct terminal terminal_open(FILE *out)
{
    const char *columns = g_getenv("COLUMNS"), *no_colour = g_getenv("NO_COLOR");
    guint64 width = DEFAULT_WIDTH;
    struct winsize size;
    if (!(columns && g_ascii_string_to_unsigned(columns, 10, 1, MAXIMUM_WIDTH, &width, NULL)) &&
        ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col)
        width = size.ws_col;
    return (struct terminal){
        .out = out,
        .width = MAX(width, MINIMUM_WIDTH),
        .colour = isatty(fileno(out)) && !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb"),
        .cuts = true,
    };
}

void terminal_print(struct terminal *terminal, enum style style, const char *text)
{
    static const char *const codes[] = {[STYLE_BOLD] = "1",  [STYLE_DIM] = "2",   [STYLE_HOT] = "1;31",
                                        [STYLE_WARM] = "33", [STYLE_GOOD] = "32", [STYLE_PLACE] = "36"};
    g_autofree char *clean = text_clean(text);
    if (terminal->colour && style != STYLE_PLAIN && *clean)
        fprintf(terminal->out, "\033[%sm%s\033[0m", codes[style], clean);
    else
        fputs(clean, terminal->out);
    terminal->started = true;
}

static void print_wrapped(struct terminal *terminal, enum style style, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *clean = text_clean(text);
    g_auto(GStrv) words = g_strsplit(clean, " ", -1);
    g_autoptr(GString) line = g_string_new(NULL);
    size_t used = 0;
    for (char **word = words; *word; word++) {
        size_t limit = terminal->cuts ? terminal->width - 2 : SIZE_MAX;
        g_autofree char *fitted = text_fit(*word, limit, TEXT_CUT_MIDDLE);
        if (used && used + 1 + text_width(fitted) > terminal->width) {
            terminal_print(terminal, style, line->str);
            fputc('\n', terminal->out);
            g_string_assign(line, " ");
            used = 1;
        }
        g_string_append(g_string_append(line, used ? " " : ""), fitted);
        used += (used > 0) + text_width(fitted);
    }
    terminal_print(terminal, style, line->str);
    fputc('\n', terminal->out);
}

void terminal_paragraph(struct terminal *terminal, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_wrapped(terminal, style, format, arguments);
    va_end(arguments);
}

void terminal_heading(struct terminal *terminal, const char *format, ...)
{
    if (terminal->started)
        fputc('\n', terminal->out);
    va_list arguments;
    va_start(arguments, format);
    print_wrapped(terminal, STYLE_BOLD, format, arguments);
    va_end(arguments);
}

void terminal_print_limited(struct terminal *terminal, uint32_t left_out)
{
    if (left_out)
        terminal_paragraph(terminal, STYLE_DIM, "%u more; a higher --limit shows them.", left_out);
}

enum style terminal_heat(uint64_t part, uint64_t total)
{
    return part == 0            ? STYLE_DIM
           : part >= total / 4  ? STYLE_HOT
           : part >= total / 20 ? STYLE_WARM
                                : STYLE_PLAIN;
}
