/* One pass over the name, which knows little of either language: it skips bracketed groups, and takes a space
 * outside all brackets for the end of a return type. Operators, lambdas and Rust's `<Type as Trait>` are the
 * places where a bracket means something else. */
#include "common/symbol.h"

#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    MOST_NESTING = 16, /* `<<A as B>::C as D>` nests. A name that nests deeper than this is left whole */
    RUST_HASH_DIGITS = 16,
    SHORTEST_CRATE_HASH = 8,
    LONGEST_PRINTED = 1023,
};

struct parser {
    const char *name;
    uint8_t *parts;
};

/* A stretch of the name that is a name itself: all of it, or the type in Rust's `<Type as Trait>`. */
struct path {
    const char *start, *end;
    int nesting;
};

static size_t length_of(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

/* The position after `prefix` if the text from `at` up to `end` starts with it, and otherwise NULL. */
static const char *after(const char *at, const char *end, const char *prefix)
{
    for (; *prefix; at++, prefix++)
        if (at == end || *at != *prefix)
            return NULL;
    return at;
}

static const char *after_any(const char *at, const char *end, const char *const *prefixes, size_t count)
{
    const char *found = NULL;
    for (size_t i = 0; i < count && !found; i++)
        found = after(at, end, prefixes[i]);
    return found;
}

static bool is_digit(char c)
{
    return '0' <= c && c <= '9';
}

static bool is_in_word(char c)
{
    return ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') || is_digit(c) || c == '_';
}

static bool is_opening(char c)
{
    return c == '<' || c == '(' || c == '[' || c == '{';
}

static size_t hexadecimal_length(const char *at)
{
    size_t length = 0;
    while (is_digit(at[length]) || ('a' <= at[length] && at[length] <= 'f'))
        length++;
    return length;
}

/* Returns `end`, which is where most callers go on. */
static const char *assign(const struct parser *parser, const char *at, const char *end, enum symbol_part part)
{
    for (; at < end; at++)
        parser->parts[at - parser->name] = part;
    return end;
}

/* The end of `operator<<` or the like if one starts at `at`, and otherwise NULL. */
static const char *after_operator(const char *start, const char *at, const char *end)
{
    static const char *const symbols[] = {"()", "[]", "<=>", "<<=", ">>=", "->*",    "<<",       ">>",
                                          "<=", ">=", "->",  "<",   ">",   " new[]", " delete[]"};
    const char *symbol = after(at, end, "operator");
    if (!symbol || (at > start && is_in_word(at[-1])))
        return NULL;
    const char *stop = after_any(symbol, end, symbols, COUNT(symbols));
    if (stop || !after(symbol, end, " "))
        return stop;
    /* A conversion, or `operator new`. */
    while (symbol < end && *symbol != '(' && *symbol != '<')
        symbol++;
    return symbol;
}

/* The position after the bracket that closes the one at `open`, or NULL. Inside parentheses an angle bracket
 * may be a comparison, so it is not counted there. */
static const char *after_group(const char *open, const char *end)
{
    size_t angles = 0, others = 0;
    for (const char *at = open; at < end;) {
        const char *stop = *at == 'o' && !after(at, end, "operator ") ? after_operator(open, at, end) : NULL;
        if (stop) {
            at = stop;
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
    while (at && at < end && !after(at, end, word))
        at = is_opening(*at) ? after_group(at, end) : at + 1;
    return at ? at : end;
}

static const char *after_qualifiers(const char *at, const char *end)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};
    for (const char *next; (next = after_any(at, end, qualifiers, COUNT(qualifiers)));)
        at = next;
    return at;
}

static bool parse_path(const struct parser *parser, struct path path);

/* Of Rust's `<Type>`, `<Type as Trait>` or `<impl Trait for Type>`, only the type is in the short name. */
static bool parse_self_type(const struct parser *parser, const char *open, const char *close, int nesting)
{
    const char *start = open + 1, *end = close - 1, *trait = after(start, end, "impl ");
    if (trait) {
        const char *type = after(find_outside_groups(trait, end, " for "), end, " for ");
        start = type ? type : trait;
    }
    end = find_outside_groups(start, end, " as ");
    assign(parser, open, start, SYMBOL_TRAIT);
    assign(parser, end, close, SYMBOL_TRAIT);
    return nesting < MOST_NESTING && parse_path(parser, (struct path){start, end, nesting + 1});
}

/* Each of these takes the group from `open` up to `close`, and returns where to go on, or NULL if the name is
 * malformed. */
static const char *parse_angles(const struct parser *parser, struct path path, const char *open,
                                const char *close)
{
    bool follows_scope = open - path.start >= 2 && open[-1] == ':' && open[-2] == ':';
    if (open != path.start && !(follows_scope && after(open, close, "<impl ")))
        return assign(parser, follows_scope ? open - 2 : open, close, SYMBOL_DETAIL);
    bool is_type = after(close, path.end, "::") || path.nesting > 0;
    return is_type && parse_self_type(parser, open, close, path.nesting) ? close : NULL;
}

/* `{lambda(int)#2}::operator()` is short as `{lambda#2}`. */
static const char *parse_lambda(const struct parser *parser, struct path path, const char *open,
                                const char *close)
{
    const char *parameters = after(open, close, "{lambda"), *number = after_group(parameters, close);
    if (!number)
        return NULL;
    assign(parser, parameters, number, SYMBOL_DETAIL);
    const char *call = after(close, path.end, "::operator()");
    return call ? assign(parser, close, call, SYMBOL_DETAIL) : close;
}

static const char *parse_group(const struct parser *parser, struct path path, const char *open,
                               const char *close)
{
    if (*open == '<')
        return parse_angles(parser, path, open, close);
    if (after(open, close, "{lambda("))
        return parse_lambda(parser, path, open, close);
    const char *unnamed = after(open, path.end, "(anonymous namespace)::");
    if (unnamed)
        return assign(parser, open, unnamed, SYMBOL_DETAIL);
    if (after(open, close, "[abi:") || (*open == '(' && after(path.start, open, "decltype ") == open))
        return assign(parser, open, close, SYMBOL_DETAIL);
    /* Go writes a receiver as `package.(*Type).Method`, and Rust a tuple as `(A, B)`. */
    if (*open != '(' || open == path.start || open[-1] == '.' || path.nesting > 0)
        return close;
    close = after_qualifiers(close, path.end);
    return assign(parser, open, close, close == path.end ? SYMBOL_PARAMETERS : SYMBOL_DETAIL);
}

static bool parse_path(const struct parser *parser, struct path path)
{
    const char *name_start = path.start;
    bool has_parameters = false, is_phrase = false; /* such as `virtual thunk to f()` */
    for (const char *at = path.start; at < path.end;) {
        const char *stop = *at == 'o' ? after_operator(path.start, at, path.end) : NULL;
        if (stop) {
            /* `operator< <int>` has a space to keep its brackets apart. */
            at = after(stop, path.end, " <") ? assign(parser, stop, stop + 1, SYMBOL_DETAIL) : stop;
        } else if (is_opening(*at)) {
            const char *close = after_group(at, path.end);
            has_parameters |= *at == '(' && at > path.start && at[-1] != ' ';
            if (!close || !(at = parse_group(parser, path, at, close)))
                return false;
        } else if (*at++ == ' ') {
            is_phrase |= after(at, path.end, "thunk to ") || after(at, path.end, "for ");
            name_start = has_parameters ? name_start : at;
        }
    }
    if (path.nesting == 0 && has_parameters && !is_phrase)
        assign(parser, path.start, name_start, SYMBOL_RETURN_TYPE);
    return true;
}

/* Assigns the suffix that a compiler gives to a copy of a function, and returns where it starts, or `end`. */
static const char *parse_clone_suffix(const struct parser *parser, const char *end)
{
    static const char *const of_c[] = {".constprop.", ".isra.",   ".part.",       ".lto_priv.",
                                       ".llvm.",      ".__uniq.", ".specialized."};
    static const char *const demangled[] = {" [clone ", " (.llvm."};
    for (const char *at = parser->name + 1; at < end; at++) {
        const char *number = *at == '.' ? after_any(at, end, of_c, COUNT(of_c)) : NULL;
        if ((number && is_digit(*number)) ||
            (*at == ' ' && after_any(at, end, demangled, COUNT(demangled)))) {
            assign(parser, at, end, number ? SYMBOL_CLONE : SYMBOL_BUILD);
            return at;
        }
    }
    return end;
}

/* Rust ends a legacy name with `::h` and a hash, and may follow a crate's name with `[hash]`. */
static void parse_hashes(const struct parser *parser, const char *end)
{
    for (const char *at = parser->name + 1; at < end; at++) {
        const char *hash = after(at, end, *at == '[' ? "[" : "::h");
        size_t digits = hash ? hexadecimal_length(hash) : 0;
        if (*at == ':' && digits == RUST_HASH_DIGITS)
            assign(parser, at, hash + digits, SYMBOL_BUILD);
        else if (*at == '[' && digits >= SHORTEST_CRATE_HASH && hash[digits] == ']')
            assign(parser, at, hash + digits + 1, SYMBOL_BUILD);
    }
}

/* The first byte of the short name, or `end`. */
static const char *find_name(const struct parser *parser, const char *end)
{
    const char *at = parser->name;
    while (at < end && parser->parts[at - parser->name] != SYMBOL_NAME)
        at++;
    return at;
}

/* The standard libraries keep their names in a namespace for each version, which their users never write. */
static void parse_library_version(const struct parser *parser, const char *end)
{
    static const char *const versions[] = {"__cxx11::", "__1::"};
    const char *inner = after(find_name(parser, end), end, "std::");
    const char *rest = inner ? after_any(inner, end, versions, COUNT(versions)) : NULL;
    if (rest)
        assign(parser, inner, rest, SYMBOL_DETAIL);
}

void symbol_parse(const char *name, uint8_t *parts)
{
    const struct parser parser = {name, parts};
    const char *end = assign(&parser, name, name + length_of(name), SYMBOL_NAME);
    parts[end - name] = 0;
    if (!*name)
        return;
    end = parse_clone_suffix(&parser, end);
    if (!parse_path(&parser, (struct path){name, end, 0}) || find_name(&parser, end) == end)
        assign(&parser, name, end, SYMBOL_NAME);
    parse_library_version(&parser, end);
    parse_hashes(&parser, end);
}

void symbol_select(const char *name, const uint8_t *parts, unsigned wanted, char *out)
{
    for (; *name; name++)
        if (*parts++ & wanted)
            *out++ = *name;
    *out = 0;
}

unsigned symbol_parameter_count(const char *name, const uint8_t *parts)
{
    const char *open = name;
    while (*open && parts[open - name] != SYMBOL_PARAMETERS)
        open++;
    const char *close = *open ? after_group(open, open + length_of(open)) : NULL;
    if (!close || after(open, close, "()"))
        return 0;
    unsigned count = 0;
    for (const char *at = open + 1; at && !after(at, close, "...)"); count++)
        at = after(find_outside_groups(at, close, ", "), close, ", ");
    return count;
}

/* The matcher keeps, for each length, whether that much of the printed name can stand for the name so far:
 * by having matched it, or by having skipped the part that is being read. */
enum { MATCHED = 1, SKIPPED = 2 };

/* Takes one byte of the name, and returns whether anything is still matched. */
static bool match_byte(uint8_t *states, const char *printed, size_t length, char byte, bool is_optional)
{
    const size_t dots = length_of(SYMBOL_ELLIPSIS);
    bool any = false;
    for (size_t at = length + 1; at-- > 0;) {
        if (!(states[at] & MATCHED))
            continue;
        if (is_optional && after(printed + at, printed + length, SYMBOL_ELLIPSIS)) {
            states[at + dots] |= MATCHED;
            any = true;
        } else {
            states[at] &= ~MATCHED;
        }
        if (printed[at] == byte) {
            states[at + 1] |= MATCHED;
            any = true;
        }
    }
    return any;
}

bool symbol_prints_as(const char *name, const uint8_t *parts, const char *printed)
{
    size_t length = length_of(printed);
    if (length > LONGEST_PRINTED)
        return false;
    uint8_t states[LONGEST_PRINTED + 1];
    for (size_t at = 0; at <= length; at++)
        states[at] = at == 0 ? MATCHED : 0;
    for (size_t start = 0, end = 0; name[start]; start = end) {
        while (parts[end] == parts[start])
            end++;
        bool is_optional = !(parts[start] & SYMBOL_SHORT), is_matched = true;
        for (size_t at = 0; is_optional && at <= length; at++)
            states[at] = states[at] ? MATCHED | SKIPPED : 0;
        for (size_t i = start; i < end && is_matched; i++)
            is_matched = match_byte(states, printed, length, name[i], is_optional);
        if (!is_matched && !is_optional)
            return false;
        for (size_t at = 0; at <= length; at++)
            states[at] = states[at] ? MATCHED : 0;
    }
    return states[length];
}
