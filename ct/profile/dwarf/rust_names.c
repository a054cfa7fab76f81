#include "profile/dwarf/rust_names.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Types nest. What nests deeper than this is copied as it is. */
enum { MAXIMUM_NESTING = 32 };

/* A piece of the demangled name. */
struct piece {
    const char *start, *end;
};

static bool starts_with(struct piece piece, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)(piece.end - piece.start) >= length && memcmp(piece.start, prefix, length) == 0;
}

static struct piece rest_from(struct piece piece, const char *start)
{
    return (struct piece){start, piece.end};
}

/* Finds `word` outside all angle brackets, or else gives the piece's end. The arrow of a function type, which
 * the legacy mangling writes `.>`, is no bracket. */
static const char *find_word(struct piece piece, const char *word)
{
    const char *at = piece.start;
    for (size_t depth = 0; at < piece.end; at++) {
        if (at > piece.start && *at == '>' && (at[-1] == '-' || at[-1] == '.'))
            continue;
        if (!depth && starts_with(rest_from(piece, at), word))
            break;
        depth += (*at == '<') - (*at == '>' && depth);
    }
    return at;
}

/* What follows the word that find_word found at `at`. */
static struct piece after_word(struct piece piece, const char *at, const char *word)
{
    return rest_from(piece, at < piece.end ? at + strlen(word) : at);
}

static void append_path(GString *out, struct piece path, bool is_default_method, int nesting);

/* Of a type that is built from others, only the outermost constructor is the same in both manglings. Returns
 * whether the type is a path instead. */
static bool append_type(GString *out, struct piece type, int nesting)
{
    static const struct {
        const char *prefix, *shown;
    } constructors[] = {{"&mut ", "&mut _"}, {"&", "&_"},     {"*const ", "*const _"},
                        {"*mut ", "*mut _"}, {"[", "[_]"},    {"()", "()"},
                        {"(", "(_)"},        {"fn(", "fn(_)"}};
    for (size_t index = 0; index < G_N_ELEMENTS(constructors); index++) {
        if (starts_with(type, constructors[index].prefix)) {
            g_string_append(out, constructors[index].shown);
            return false;
        }
    }
    bool is_object = starts_with(type, "dyn ");
    if (is_object) /* only its first trait counts */
        type.end = MIN(find_word(type, "+"), find_word(type, " +"));
    append_path(out, type, false, nesting + 1);
    return !is_object;
}

/* Appends what a method belongs to, given the inside of `<Type>`, `<Type as Trait>`, `<impl Type>` or
 * `<impl Trait for Type>`. */
static void append_owner(GString *out, struct piece inside, bool is_default_method, int nesting)
{
    struct piece type = inside, trait;
    if (starts_with(inside, "impl ")) {
        type.start += strlen("impl ");
        trait = (struct piece){type.start, find_word(type, " for ")};
        if (trait.end < inside.end)
            type = after_word(inside, trait.end, " for ");
        else
            trait.start = trait.end;
    } else {
        type.end = find_word(inside, " as ");
        trait = after_word(inside, type.end, " as ");
    }
    bool has_trait = trait.start < trait.end;
    if (has_trait && is_default_method) {
        append_path(out, trait, false, nesting + 1);
        return;
    }
    gssize start = (gssize)out->len;
    if (append_type(out, type, nesting) && !has_trait)
        return;
    g_string_insert_c(out, start, '<');
    if (has_trait)
        append_path(g_string_append(out, " as "), trait, false, nesting + 1);
    g_string_append_c(out, '>');
}

/* Rewrites v0's `{closure#0}` and `{shim:vtable#0}` as `{{closure}}` and `{{vtable.shim}}`, and returns where
 * to go on. Anything else in braces is copied. */
static const char *append_braces(GString *out, struct piece rest)
{
    const char *close = MIN(find_word(rest, "}") + 1, rest.end);
    struct piece kind = {rest.start + 1, find_word((struct piece){rest.start, close}, "#")};
    if (kind.end == close) {
        g_string_append_len(out, rest.start, close - rest.start);
        return close;
    }
    bool is_shim = starts_with(kind, "shim:");
    if (is_shim && g_str_has_suffix(out->str, "::"))
        g_string_truncate(out, out->len - strlen("::"));
    kind.start += is_shim ? strlen("shim:") : 0;
    g_string_append_printf(out, "{{%.*s%s}}", (int)(kind.end - kind.start), kind.start,
                           is_shim ? ".shim" : "");
    return close;
}

static void append_path(GString *out, struct piece path, bool is_default_method, int nesting)
{
    size_t start = out->len;
    for (const char *at = path.start; at < path.end;) {
        if (nesting > MAXIMUM_NESTING || (*at != '<' && *at != '{')) {
            g_string_append_c(out, *at++);
            continue;
        }
        if (*at == '{') {
            at = append_braces(out, rest_from(path, at));
            continue;
        }
        struct piece inside = {at + 1, find_word(rest_from(path, at + 1), ">")};
        if (out->len >= start + strlen("::") && g_str_has_suffix(out->str, "::"))
            g_string_truncate(out, out->len - strlen("::"));
        if (at == path.start || starts_with(inside, "impl ")) {
            append_owner(g_string_truncate(out, start), inside, is_default_method, nesting);
        } else if (g_str_has_suffix(out->str, "::drop_in_place")) { /* both manglings give its type */
            append_type(g_string_append_c(out, '<'), inside, nesting);
            g_string_append_c(out, '>');
        }
        at = after_word(path, inside.end, ">").start;
    }
}

/* The symbol's path ends in `h` and a hash of 16 digits. */
static bool is_legacy(const char *symbol)
{
    enum { DIGITS = 16 };
    for (const char *at = symbol; g_str_has_prefix(symbol, "_ZN") && (at = strstr(at, "17h"));) {
        at += strlen("17h");
        if (strspn(at, "0123456789abcdef") == DIGITS && at[DIGITS] == 'E')
            return true;
    }
    return false;
}

/* A method that the trait itself defines is known to the legacy mangling by the trait alone. In v0, its path
 * is rooted in `Y`, under any number of `I` (generic arguments) and of `N` with a letter (a nested name). */
static bool names_default_method(const char *symbol)
{
    const char *at = symbol + strlen("_R");
    while (*at == 'I' || (*at == 'N' && at[1]))
        at += *at == 'N' ? 2 : 1;
    return *at == 'Y';
}

char *rust_names_unify(const char *symbol, const char *plain)
{
    bool is_v0 = g_str_has_prefix(symbol, "_R");
    if (!is_v0 && !is_legacy(symbol))
        return NULL;
    GString *out = g_string_new(NULL);
    append_path(out, (struct piece){plain, plain + strlen(plain)}, is_v0 && names_default_method(symbol), 0);
    return g_string_free(out, false);
}
