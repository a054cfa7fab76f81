/* Symbols, paths, labels and source lines come from outside, and any byte can be in them. Each passes through
 * here before it reaches a terminal or a Markdown page. */
#include "annotate/text/text.h"

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

enum { TAB_WIDTH = 4 };

static const char ellipsis[] = "...";

static bool is_printable(gunichar c)
{
    if (!g_unichar_validate(c))
        return false;
    GUnicodeType type = g_unichar_type(c);
    return type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT && type != G_UNICODE_LINE_SEPARATOR &&
           type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

static size_t character_width(gunichar c)
{
    return c < 0x80 ? 1 : g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
}

static char *clean(const char *text, size_t length, bool expand_tabs)
{
    GString *out = g_string_sized_new(length);
    size_t column = 0;
    for (const char *at = text, *end = text + length; at < end;) {
        gunichar c = g_utf8_get_char_validated(at, end - at);
        if (is_printable(c)) {
            const char *next = g_utf8_next_char(at);
            g_string_append_len(out, at, next - at);
            column += character_width(c);
            at = next;
        } else if (*at == '\t' && expand_tabs) {
            do
                g_string_append_c(out, ' ');
            while (++column % TAB_WIDTH);
            at++;
        } else {
            g_string_append_printf(out, "\\x%02x", (unsigned char)*at++);
            column += strlen("\\x00");
        }
    }
    return g_string_free(out, FALSE);
}

char *text_clean(const char *text)
{
    return clean(text, strlen(text), false);
}

char *text_clean_source(const char *text, size_t length)
{
    return clean(text, length, true);
}

size_t text_width(const char *clean)
{
    size_t width = 0;
    for (const char *at = clean; *at; at = g_utf8_next_char(at))
        width += character_width(g_utf8_get_char(at));
    return width;
}

/* The end of the longest start of the text that is at most `width` wide. */
static const char *advance(const char *at, size_t width)
{
    for (size_t used = 0; *at && (used += character_width(g_utf8_get_char(at))) <= width;)
        at = g_utf8_next_char(at);
    return at;
}

/* Where a name goes on after its first `scope::`, or NULL if the rest would not say what it names. */
static const char *outer_scope_end(const char *name)
{
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        if (!depth && at[0] == ':' && at[1] == ':')
            return at[2] && at[2] != '{' ? at + 2 : NULL;
        depth += *at == '<' || *at == '(';
        depth -= depth && (*at == '>' || *at == ')');
    }
    return NULL;
}

/* How many of the `kept` columns of a text that is cut go before the ellipsis. */
static size_t head_width(const char *clean, size_t kept, enum text_cut cut)
{
    const char *line = cut == TEXT_CUT_PLACE ? strrchr(clean, ':') : NULL;
    if (line)
        return kept - MIN(kept, text_width(line));
    return cut == TEXT_CUT_END || cut == TEXT_CUT_PLACE ? kept : cut == TEXT_CUT_START ? 0 : kept / 3;
}

char *text_fit(const char *clean, size_t width, enum text_cut cut)
{
    size_t whole = text_width(clean);
    for (const char *scope; cut == TEXT_CUT_NAME && whole > width && (scope = outer_scope_end(clean));) {
        g_autofree char *shed = g_strndup(clean, scope - clean);
        whole -= text_width(shed);
        clean = scope;
    }
    if (whole <= width)
        return g_strdup(clean);
    if (width <= strlen(ellipsis))
        return g_strndup(ellipsis, width);
    size_t kept = width - strlen(ellipsis);
    size_t head = head_width(clean, kept, cut);
    const char *tail = advance(clean, whole - (kept - head));
    if (text_width(tail) > kept - head)
        tail = g_utf8_next_char(tail);
    return g_strdup_printf("%.*s%s%s", (int)(advance(clean, head) - clean), clean, ellipsis, tail);
}

char *text_markdown_sentence(const char *text)
{
    g_autofree char *safe = text_clean(text);
    GString *out = g_string_new(NULL);
    /* At the start of a line, "# ", "- " and "1. " are markup too, and so is an indentation. */
    size_t digits = strspn(safe, G_CSET_DIGITS);
    for (const char *at = safe; *at; at++) {
        bool is_markup =
            strchr("\\`*_[]<>&~|$", *at) || (at == safe + digits && strchr(digits ? ".)" : "#+-", *at));
        if (at == safe && *at == ' ')
            g_string_append(out, "&#32;");
        else
            g_string_append_printf(out, "%s%c", is_markup ? "\\" : "", *at);
    }
    return g_string_free(out, FALSE);
}

char *text_fit_from(const char *clean, size_t kept_byte, size_t width)
{
    /* Some of the word before it comes along, but no more than the cut in the middle will keep. */
    const char *start = clean + kept_byte;
    for (size_t back = 0; start > clean && back < width / 8 && g_ascii_isalnum(start[-1]); back++)
        start--;
    while ((*start & 0xc0) == 0x80)
        start--;
    if (start == clean || width <= strlen(ellipsis))
        return text_fit(clean, width, TEXT_CUT_MIDDLE);
    g_autofree char *rest = text_fit(start, width - strlen(ellipsis), TEXT_CUT_MIDDLE);
    return g_strconcat(ellipsis, rest, NULL);
}

char *text_markdown_code(const char *text)
{
    g_autofree char *safe = text_clean(text);
    size_t longest = 0;
    for (const char *at = strchr(safe, '`'); at; at = strchr(at + strspn(at, "`"), '`'))
        longest = MAX(longest, strspn(at, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    const char *padding = longest || !*safe ? " " : "";
    GString *out = g_string_new(fence);
    g_string_append(out, padding);
    for (const char *at = safe; *at; at++) {
        /* A table is split at its bars before code spans are read, and renderers disagree on `\\|`. */
        if (at[0] == '\\' && at[1] == '|')
            g_string_append(out, "\\x5c");
        else if (*at == '|')
            g_string_append(out, "\\|");
        else
            g_string_append_c(out, *at);
    }
    g_string_append(g_string_append(out, padding), fence);
    return g_string_free(out, FALSE);
}

char *text_count(uint64_t count)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%" PRIu64, count);
    for (gssize at = (gssize)out->len - 3; at > 0; at -= 3)
        g_string_insert_c(out, at, ',');
    return g_string_free(out, FALSE);
}

char *text_bytes(uint64_t bytes)
{
    if (bytes < 1000)
        return g_strdup_printf("%u B", (unsigned)bytes);
    const char *prefix = "KMGTPE";
    double value = (double)bytes / 1024;
    for (; value >= 999.5; prefix++)
        value /= 1024;
    return g_strdup_printf("%.*f %ciB", (value < 99.95) + (value < 9.995), value, *prefix);
}

char *text_quotient(uint64_t value, uint64_t divisor)
{
    divisor = MAX(divisor, 1);
    uint64_t whole = value / divisor, rest = value % divisor;
    if (!rest || whole >= 100)
        return text_count(whole + (rest >= divisor - divisor / 2));
    double quotient = (double)value / (double)divisor;
    return quotient < 0.001 ? g_strdup("<0.001")
                            : g_strdup_printf("%.*f", 1 + (whole < 10) + (quotient < 0.1), quotient);
}

char *text_counted(uint64_t count, const char *noun)
{
    g_autofree char *number = text_count(count);
    return g_strconcat(number, " ", noun, count == 1 ? "" : "s", NULL);
}

char *text_percent(uint64_t part, uint64_t total)
{
    if (total == 0)
        return g_strdup("-");
    if (part == total)
        return g_strdup("100%");
    double percent = 100.0 * (double)part / (double)total;
    if (part && percent < 0.05)
        return g_strdup("<0.1%");
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.1f", part < total ? MIN(percent, 99.9) : percent);
    return g_strconcat(digits, "%", NULL);
}

char *text_rate(uint64_t part, uint64_t total)
{
    double percent = total ? 100.0 * (double)part / (double)total : 0;
    if (percent == 0 || percent >= 1)
        return text_percent(part, total);
    if (percent < 0.001)
        return g_strdup("<0.001%");
    return g_strdup_printf("%.*f%%", percent < 0.01 ? 4 : percent < 0.1 ? 3 : 2, percent);
}
