#include "profile/suite/sections.h"

#include <string.h>
#include <sys/stat.h>

#include "profile/profile.h"

enum { LARGEST_FILE = 256 << 20 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

static void clear_line(gpointer pointer)
{
    struct section_line *line = pointer;
    g_free(line->key);
    g_free(line->value);
}

/* Text that was copied from a web page often has no-break spaces. */
static const char *skip_spaces(const char *text)
{
    static const char no_break[] = "\xc2\xa0";
    while (g_ascii_isspace(*text) || g_str_has_prefix(text, no_break))
        text += g_ascii_isspace(*text) ? 1 : strlen(no_break);
    return text;
}

/* Moves past one line, however it ends, and past those that continue it. As in a shell, those keep their
 * indentation, which may be all that parts two words. One of them can be commented out with a `#`. */
static char *take_line(const char **at, uint32_t *number)
{
    GString *line = g_string_new(NULL);
    for (bool goes_on = true; goes_on && **at; ++*number) {
        size_t length = strcspn(*at, "\r\n");
        g_autofree char *piece = g_strchomp(g_strndup(*at, length));
        *at += length + (g_str_has_prefix(*at + length, "\r\n") ? 2 : (*at)[length] != '\0');
        char first = *skip_spaces(piece);
        bool is_comment = first == '#' || (first == ';' && !line->len);
        goes_on = g_str_has_suffix(piece, "\\") && (!is_comment || line->len);
        if (!is_comment)
            g_string_append_len(line, piece, (gssize)strlen(piece) - goes_on);
    }
    return g_strstrip(g_string_free(line, false));
}

/* A name may hold brackets itself, so a heading ends at the last one, or at the first before a comment. */
static bool parse_heading(const char *text, struct section_line *line)
{
    g_autoptr(GRegex) heading = g_regex_new("^\\[(\".*\"|.*?)\\](\\s+[#;].*)?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(heading, text, 0, &match))
        line->value = g_strstrip(g_match_info_fetch(match, 1));
    return line->value;
}

static bool parse_setting(const char *text, struct section_line *line)
{
    size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_");
    const char *sign = skip_spaces(text + length);
    if (!length || *sign != '=')
        return false;
    line->key = g_strdelimit(g_ascii_strdown(text, (gssize)length), "_", '-');
    line->value = g_strdup(skip_spaces(sign + 1));
    return true;
}

GArray *sections_read(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    size_t size;
    struct stat status;
    if (stat(path, &status) == 0 && (status.st_size > LARGEST_FILE || S_ISCHR(status.st_mode))) {
        g_set_error(error, PROFILE_ERROR, 0, "%s is not a text of at most %d MB", path, LARGEST_FILE >> 20);
        return NULL;
    }
    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;
    if (strlen(text) != size) {
        g_set_error(error, PROFILE_ERROR, 0, "%s is binary or in UTF-16; save it as UTF-8", path);
        return NULL;
    }

    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(struct section_line));
    g_array_set_clear_func(lines, clear_line);
    const char *at = text + (g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0);
    for (uint32_t number = 1; *at;) {
        struct section_line line = {.number = number};
        g_autofree char *content = take_line(&at, &number);
        const char *start = skip_spaces(content);
        if (!*start)
            continue;
        if (!(*start == '[' ? parse_heading : parse_setting)(start, &line)) {
            g_set_error(error, PROFILE_ERROR, 0,
                        "%s:%u: expected [NAME], KEY = VALUE or a # comment, not '%.60s'", path, line.number,
                        content);
            return NULL;
        }
        g_array_append_val(lines, line);
    }
    return g_steal_pointer(&lines);
}
