/* Lines are cut in place in one buffer, which grows only for a line that does not fit. */
#include "profile/read/scanner.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_CAPACITY ((size_t)256 << 10)
#define MAX_LINE_MEGABYTES 256

static char no_line[1];

void scanner_open(struct scanner *scanner, const char *path, void (*progress)(const char *, double))
{
    *scanner =
        (struct scanner){.path = path, .at = no_line, .progress = progress, .capacity = FIRST_CAPACITY};
    scanner->buffer = scanner->next = scanner->end = g_malloc(scanner->capacity + 1);
    struct stat status;
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || fstat(descriptor, &status) != 0 || !(scanner->file = gzdopen(descriptor, "rb"))) {
        scanner_fail(scanner, "%s", g_strerror(errno));
        return;
    }
    scanner->file_size = status.st_size;
    scanner->modified = status.st_mtime;
}

void scanner_close(struct scanner *scanner)
{
    if (scanner->progress)
        scanner->progress(scanner->path, 1);
    if (scanner->file)
        gzclose(scanner->file);
    g_free(scanner->buffer);
    g_clear_error(&scanner->error);
}

static void refill(struct scanner *scanner)
{
    size_t kept = scanner->end - scanner->next;
    memmove(scanner->buffer, scanner->next, kept);
    if (kept == scanner->capacity) {
        if (kept >= (size_t)MAX_LINE_MEGABYTES << 20) {
            scanner->line++;
            scanner_fail(scanner, "the line is longer than the limit of %d MB", MAX_LINE_MEGABYTES);
            return;
        }
        scanner->capacity *= 2;
        scanner->buffer = g_realloc(scanner->buffer, scanner->capacity + 1);
    }
    scanner->next = scanner->buffer;
    scanner->end = scanner->buffer + kept;

    int count = gzread(scanner->file, scanner->end, scanner->capacity - kept), status;
    gzerror(scanner->file, &status);
    if (status == Z_ERRNO)
        scanner_fail(scanner, "%s", g_strerror(errno));
    else if (status != Z_OK && count <= 0)
        scanner_fail(scanner, "the compressed data is %s", status == Z_BUF_ERROR ? "truncated" : "damaged");
    else if (count <= 0)
        scanner->exhausted = true;
    if (count <= 0)
        return;

    const char *nul = memchr(scanner->end, 0, count);
    scanner->end += count;
    if (nul) {
        scanner->line++;
        for (const char *at = scanner->next; at < nul; at++)
            scanner->line += *at == '\n';
        scanner_fail(scanner, "a NUL byte: this is binary data or UTF-16, not a Callgrind-format profile");
    }
    if (scanner->progress && scanner->file_size)
        scanner->progress(scanner->path, MIN(0.99, (double)gzoffset(scanner->file) / scanner->file_size));
}

bool scanner_next_line(struct scanner *scanner)
{
    char *newline = NULL;
    while (!scanner->error && !(newline = memchr(scanner->next, '\n', scanner->end - scanner->next)) &&
           !scanner->exhausted)
        refill(scanner);
    if (scanner->error || scanner->next == scanner->end) {
        scanner->at = no_line;
        return false;
    }
    char *end = newline ? newline : scanner->end;
    scanner->at = scanner->next;
    scanner->next = end + (newline != NULL);
    scanner->unterminated = !newline;
    end[end > scanner->at && end[-1] == '\r' ? -1 : 0] = 0;
    if (scanner->line++ > 0)
        return true;
    if (g_str_has_prefix(scanner->at, "\xef\xbb\xbf"))
        scanner->at += 3;
    if (!newline && strchr(scanner->at, '\r'))
        return scanner_fail(scanner, "the lines end in carriage returns; convert them to line feeds");
    return true;
}

bool scanner_fail(struct scanner *scanner, const char *format, ...)
{
    if (!scanner->error) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *cause = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        scanner->error = scanner->line ? g_error_new(PROFILE_ERROR, 0, "%s:%" PRIu64 ": %s", scanner->path,
                                                     scanner->line, cause)
                                       : g_error_new(PROFILE_ERROR, 0, "%s: %s", scanner->path, cause);
    }
    scanner->at = no_line;
    return false;
}

uint64_t scanner_expected(struct scanner *scanner, const char *what)
{
    if (scanner_peek(scanner))
        return scanner_fail(scanner, "expected %s, found '%.40s'", what, scanner->at);
    return scanner_fail(scanner, "expected %s, found the end of the line", what);
}

uint64_t scanner_long_number(struct scanner *scanner)
{
    if (!g_ascii_isdigit(scanner_peek(scanner)))
        return scanner_expected(scanner, "a number");
    errno = 0;
    char *end;
    uint64_t value = g_ascii_strtoull(scanner->at, &end, 10);
    if (errno)
        return scanner_expected(scanner, "a number that fits 64 bits");
    scanner->at = end;
    return value;
}

uint64_t scanner_hexadecimal(struct scanner *scanner)
{
    if (!g_ascii_isxdigit(scanner_peek(scanner)))
        return scanner_expected(scanner, "a hexadecimal number");
    uint64_t value = 0;
    char *at = scanner->at;
    for (; g_ascii_isxdigit(*at); at++) {
        if (value >> 60)
            return scanner_expected(scanner, "a number that fits 64 bits");
        value = 16 * value + (*at & 15) + (*at > '9' ? 9 : 0);
    }
    scanner->at = at;
    return value;
}

uint64_t scanner_parse_value(const char **text)
{
    *text += strspn(*text, " \t");
    return g_ascii_strtoull(*text, (char **)text, g_str_has_prefix(*text, "0x") ? 16 : 10);
}

uint32_t scanner_small_number(struct scanner *scanner)
{
    uint64_t value = scanner_number(scanner);
    return value <= UINT32_MAX ? value : scanner_fail(scanner, "%" PRIu64 " does not fit 32 bits", value);
}

uint32_t scanner_bad_id(struct scanner *scanner, uint64_t id, const char *kind)
{
    return scanner_fail(scanner, "%s %" PRIu64 " is not defined", kind, id);
}

char *scanner_rest(struct scanner *scanner)
{
    scanner_peek(scanner);
    char *text = scanner->at, *end = text + strlen(text);
    while (end > text && (end[-1] == ' ' || end[-1] == '\t'))
        *--end = 0;
    scanner->at = end;
    return text;
}

const char *scanner_text(struct scanner *scanner, bool is_last)
{
    if (!scanner_peek(scanner)) {
        scanner_expected(scanner, "a text");
        return "";
    }
    char *text = scanner->at;
    if (is_last) {
        scanner_rest(scanner);
    } else {
        scanner->at += strcspn(text, " ");
        if (*scanner->at)
            *scanner->at++ = 0;
    }
    if (strcmp(text, "-") == 0)
        return "";
    char *out = strchr(text, '\\');
    if (!out)
        return text;
    for (const char *in = out; *in;) {
        if (*in != '\\') {
            *out++ = *in++;
        } else if (in[1] == 'x' && g_ascii_isxdigit(in[2]) && g_ascii_isxdigit(in[3])) {
            *out++ = 16 * g_ascii_xdigit_value(in[2]) + g_ascii_xdigit_value(in[3]);
            in += 4;
        } else {
            scanner_fail(scanner, "a backslash in a text must start \\xHH");
            return "";
        }
    }
    *out = 0;
    return text;
}
