/* Both forms keep readable text as it is, and spell out only what a parser or a terminal would act on. */
#include "annotate/text/escape.h"

#include <stdbool.h>
#include <string.h>

#include "annotate/text/text.h"

static bool is_plain(gunichar c)
{
    if (c < 0x80)
        return c >= ' ' && c != 0x7f && !strchr("\"\\<", c);
    return c > 0xffff || (g_unichar_isprint(c) && c != 0x2028 && c != 0x2029);
}

void escape_append_json(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    while (*text) {
        gunichar c = (signed char)*text >= 0 ? (gunichar)*text : g_utf8_get_char_validated(text, -1);
        if (!g_unichar_validate(c)) {
            g_string_append_printf(out, "\\\\x%02x", (unsigned char)*text++);
            continue;
        }
        const char *next = g_utf8_next_char(text);
        /* Template brackets stay readable: only `</` and `<!` can end or upset a script element. */
        if (is_plain(c) || (c == '<' && *next != '/' && *next != '!'))
            g_string_append_len(out, text, next - text);
        else if (c == '"' || c == '\\')
            g_string_append_printf(out, "\\%c", *text);
        else
            g_string_append_printf(out, "\\u%04x", c);
        text = next;
    }
    g_string_append_c(out, '"');
}

void escape_print_json(FILE *out, const char *text)
{
    g_autoptr(GString) quoted = g_string_sized_new(strlen(text) + 2);
    escape_append_json(quoted, text);
    fwrite(quoted->str, 1, quoted->len, out);
}

char *escape_folded(const char *text)
{
    g_autofree char *clean = text_clean(*text ? text : "???");
    g_auto(GStrv) pieces = g_strsplit(clean, ";", -1);
    return g_strjoinv("\\x3b", pieces);
}
