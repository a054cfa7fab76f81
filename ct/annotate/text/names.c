/* Shortens demangled names in one pass, without parsing either language: bracketed lists are skipped, and a
 * space outside all brackets ends a return type. Operators, lambdas and Rust's `<Type as Trait>` are the
 * places where a bracket means something else. */
#include "annotate/text/names.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* `<<A as B>::C as D>` nests; a name that nests deeper than this is left alone. */
enum { MAXIMUM_NESTING = 16 };

static bool starts_with(const char *at, const char *end, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)(end - at) >= length && memcmp(at, prefix, length) == 0;
}

static bool is_word(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

/* The end of `operator<<` or the like if one starts at `at`, and otherwise `at`. */
static const char *skip_operator(const char *start, const char *at, const char *end)
{
    static const char *const symbols[] = {"()", "[]", "<=>", "<<=", ">>=", "->*",    "<<",       ">>",
                                          "<=", ">=", "->",  "<",   ">",   " new[]", " delete[]"};
    if (*at != 'o' || !starts_with(at, end, "operator") || (at > start && is_word(at[-1])))
        return at;
    const char *after = at + strlen("operator");
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++)
        if (starts_with(after, end, symbols[i]))
            return after + strlen(symbols[i]);
    if (after == end || *after != ' ')
        return at;
    while (after < end && *after != '(' && *after != '<')
        after++;
    return after;
}

/* The position after the bracket that closes the one at `open`, or NULL. Inside parentheses an angle
 * bracket may be a comparison, so it is not counted there. */
static const char *skip_group(const char *open, const char *end)
{
    size_t angles = 0, others = 0;
    for (const char *at = open; at < end;) {
        const char *after = skip_operator(open, at, end);
        if (after != at && at[strlen("operator")] != ' ') {
            at = after;
            continue;
        }
        char c = *at++;
        if (c == '(' || c == '[' || c == '{')
            others++;
        else if (c == ')' || c == ']' || c == '}') {
            if (others-- == 0)
                return NULL;
        } else if (c == '<' && !others)
            angles++;
        else if (c == '>' && !others && at[-2] != '-')
            angles--;
        if (!angles && !others)
            return at;
    }
    return NULL;
}

/* Finds `word` outside all brackets; returns `end` if it is not there. */
static const char *find_outside_groups(const char *at, const char *end, const char *word)
{
    while (at && at < end && !starts_with(at, end, word))
        at = strchr("<([{", *at) ? skip_group(at, end) : at + 1;
    return at ? at : end;
}

static const char *skip_qualifiers(const char *at, const char *end)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};
    for (size_t i = 0; i < G_N_ELEMENTS(qualifiers); i++)
        if (starts_with(at, end, qualifiers[i]))
            at += strlen(qualifiers[i]);
    return at;
}

static bool shorten(GString *out, const char *start, const char *end, int nesting);

/* Appends the type of Rust's `<Type>`, `<Type as Trait>` or `<impl Trait for Type>`, given the inside. */
static bool append_self_type(GString *out, const char *at, const char *end, int nesting)
{
    if (starts_with(at, end, "impl ")) {
        const char *type = find_outside_groups(at, end, " for ");
        at = type < end ? type + strlen(" for ") : at + strlen("impl ");
    }
    return nesting < MAXIMUM_NESTING && shorten(out, at, find_outside_groups(at, end, " as "), nesting + 1);
}

/* Appends what is kept of the group from `open` to `close`, and returns where to go on, or NULL. */
static const char *append_group(GString *out, const char *start, const char *open, const char *close,
                                const char *end, int nesting)
{
    bool after_scope = open - start >= 2 && open[-1] == ':' && open[-2] == ':';
    if (*open == '<' && (open == start || (after_scope && starts_with(open, end, "<impl ")))) {
        bool is_path = starts_with(close, end, "::") || nesting > 0;
        return is_path && append_self_type(out, open + 1, close - 1, nesting) ? close : NULL;
    }
    if (*open == '<') {
        if (after_scope && out->len >= 2)
            g_string_truncate(out, out->len - 2);
        return close;
    }
    if (starts_with(open, end, "(anonymous namespace)::"))
        return close + strlen("::");
    if (starts_with(open, end, "[abi:"))
        return close;
    if (starts_with(open, end, "{lambda(")) {
        const char *number = skip_group(open + strlen("{lambda"), close);
        if (!number)
            return NULL;
        g_string_append_len(g_string_append(out, "{lambda"), number, close - number);
        return starts_with(close, end, "::operator()") ? close + strlen("::operator()") : close;
    }
    if (*open == '(' && starts_with(start, open, "decltype ") && open == start + strlen("decltype "))
        return close;
    /* Go writes a receiver as `package.(*Type).Method`, and Rust a tuple as `(A, B)`. */
    if (*open == '(' && open > start && open[-1] != '.' && nesting == 0)
        return skip_qualifiers(close, end);
    g_string_append_len(out, open, close - open);
    return close;
}

static bool shorten(GString *out, const char *start, const char *end, int nesting)
{
    size_t name_start = 0;
    bool has_parameters = false;
    for (const char *at = start; at < end;) {
        const char *after = skip_operator(start, at, end);
        if (after != at) {
            g_string_append_len(out, at, after - at);
            at = starts_with(after, end, " <") ? after + 1 : after;
        } else if (starts_with(at, end, " [clone ")) {
            break;
        } else if (strchr("<([{", *at)) {
            const char *close = skip_group(at, end);
            has_parameters |= *at == '(' && at > start && at[-1] != ' ';
            if (!close || !(at = append_group(out, start, at, close, end, nesting)))
                return false;
        } else {
            g_string_append_c(out, *at);
            if (*at++ == ' ' && !has_parameters)
                name_start = out->len;
        }
    }
    if (nesting == 0 && has_parameters && !strstr(out->str, " thunk to ") && !strstr(out->str, " for "))
        g_string_erase(out, 0, (gssize)name_start);
    return true;
}

static const char *end_without_rust_hash(const char *name)
{
    enum { DIGITS = 16, LENGTH = DIGITS + 3 };
    const char *end = name + strlen(name);
    if (end - name > LENGTH && starts_with(end - LENGTH, end, "::h") &&
        strspn(end - DIGITS, "0123456789abcdef") == DIGITS)
        return end - LENGTH;
    return end;
}

char *names_shorten(const char *name)
{
    GString *out = g_string_new(NULL);
    if (!shorten(out, name, end_without_rust_hash(name), 0) || out->len == 0)
        g_string_assign(out, name);
    static const char *const versioned[] = {"std::__cxx11::", "std::__1::"};
    for (size_t i = 0; i < G_N_ELEMENTS(versioned); i++)
        if (g_str_has_prefix(out->str, versioned[i]))
            g_string_erase(out, strlen("std::"), (gssize)(strlen(versioned[i]) - strlen("std::")));
    return g_string_free(out, FALSE);
}
