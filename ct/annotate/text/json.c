/* Values are appended to a string, which is written out whenever it has grown large. */
#include "annotate/text/json.h"

enum { FLUSH_SIZE = 1 << 16 };

struct json *json_new(FILE *out, enum json_style style)
{
    struct json *json = g_new(struct json, 1);
    *json = (struct json){.text = g_string_new(NULL), .out = out, .style = style, .is_first = true};
    return json;
}

void json_free(struct json *json)
{
    g_string_free(json->text, true);
    g_free(json);
}

static bool is_plain(gunichar c)
{
    if (c < 0x80)
        return c >= ' ' && c != 0x7f && c != '"' && c != '\\' && c != '<';
    return c > 0xffff || (g_unichar_isprint(c) && c != 0x2028 && c != 0x2029);
}

/* Readable text stays as it is. Only what a parser or a terminal would act on is spelt out. */
static void append_quoted(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    while (*text) {
        if ((signed char)*text >= 0 && is_plain(*text)) {
            g_string_append_c(out, *text++);
            continue;
        }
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

char *json_quote(const char *text)
{
    GString *quoted = g_string_new(NULL);
    append_quoted(quoted, text);
    return g_string_free(quoted, false);
}

static void begin_value(struct json *json, const char *key, bool is_object)
{
    g_assert((key != NULL) == (json->depth && json->closers[json->depth - 1] == '}'));
    GString *text = json->text;
    bool is_spaced = json->style == JSON_SPACED;
    if (!json->is_first)
        g_string_append_c(text, ',');
    if (json->depth == 1 || (json->depth == 2 && is_object && !key))
        g_string_append(text, is_spaced && json->depth == 2 ? "\n  " : "\n");
    else if (is_spaced && !json->is_first)
        g_string_append_c(text, ' ');
    json->is_first = false;
    if (key) {
        append_quoted(text, key);
        g_string_append(text, is_spaced ? ": " : ":");
    }
}

static void open_bracket(struct json *json, const char *key, char opener, char closer)
{
    g_assert(json->depth < JSON_MOST_LEVELS);
    begin_value(json, key, opener == '{');
    g_string_append_c(json->text, opener);
    json->closers[json->depth++] = closer;
    json->is_first = true;
}

void json_object(struct json *json, const char *key)
{
    open_bracket(json, key, '{', '}');
}

void json_array(struct json *json, const char *key)
{
    open_bracket(json, key, '[', ']');
}

void json_close(struct json *json)
{
    g_assert(json->depth > 0);
    GString *text = json->text;
    if (json->depth == 1)
        g_string_append_c(text, '\n');
    g_string_append_c(text, json->closers[--json->depth]);
    if (json->depth == 0)
        g_string_append_c(text, '\n');
    json->is_first = false;
    if (json->out && (json->depth == 0 || text->len >= FLUSH_SIZE)) {
        fwrite(text->str, 1, text->len, json->out);
        g_string_truncate(text, 0);
    }
}

/* A page holds millions of numbers, and printf would take most of its time. */
static void append_digits(GString *text, uint64_t number)
{
    char digits[20], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    while (first < digits + sizeof digits)
        g_string_append_c(text, *first++);
}

void json_number(struct json *json, const char *key, uint64_t number)
{
    begin_value(json, key, false);
    append_digits(json->text, number);
}

void json_difference(struct json *json, const char *key, uint64_t from, uint64_t to)
{
    json_literal(json, key, to < from ? "-" : "");
    append_digits(json->text, MAX(from, to) - MIN(from, to));
}

void json_real(struct json *json, const char *key, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    json_literal(json, key, g_ascii_dtostr(digits, sizeof digits, number));
}

void json_quotient(struct json *json, const char *key, uint64_t value, uint64_t divisor)
{
    if (divisor > 1 && value % divisor)
        json_real(json, key, (double)value / (double)divisor);
    else
        json_number(json, key, divisor > 1 ? value / divisor : value);
}

void json_bool(struct json *json, const char *key, bool value)
{
    json_literal(json, key, value ? "true" : "false");
}

void json_null(struct json *json, const char *key)
{
    json_literal(json, key, "null");
}

void json_text(struct json *json, const char *key, const char *text)
{
    begin_value(json, key, false);
    append_quoted(json->text, text);
}

void json_literal(struct json *json, const char *key, const char *literal)
{
    begin_value(json, key, false);
    g_string_append(json->text, literal);
}
