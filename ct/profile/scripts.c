#include "profile/scripts.h"

/* From the nearest to the user. */
enum rank { RANK_NONE, RANK_USER, RANK_PACKAGE, RANK_RUNTIME };

/* Pieces of a name. The file is followed by any line and column. */
struct script_name {
    const char *language; /* NULL if it is no script function's */
    const char *name, *file;
    size_t name_length, file_length;
    uint32_t line;
};

static struct script_name parse_python(const char *text)
{
    const char *colon = strchr(text, ':');
    return colon ? (struct script_name){"Python", text, colon + 1, colon - text, strlen(colon + 1), 0}
                 : (struct script_name){0};
}

/* Drops a `:NUMBER` from the file's end, and makes it the line. */
static void take_number(struct script_name *parsed)
{
    size_t start = parsed->file_length;
    while (start > 0 && g_ascii_isdigit(parsed->file[start - 1]))
        start--;
    if (start > 0 && start < parsed->file_length && parsed->file[start - 1] == ':') {
        parsed->line = (uint32_t)g_ascii_strtoull(parsed->file + start, NULL, 10);
        parsed->file_length = start - 1;
    }
}

/* A sign for the compiler comes first. Both the name and the path may hold spaces. */
static struct script_name parse_javascript(const char *text)
{
    text += strspn(text, "~^+*");
    const char *space = strstr(text, " /");
    space = space ? space : strrchr(text, ' ');
    if (!space)
        return (struct script_name){0};
    const char *file = g_str_has_prefix(space, " file://") ? space + strlen(" file://") : space + 1;
    struct script_name parsed = {"JavaScript", text, file, space - text, strlen(file), 0};
    take_number(&parsed);
    take_number(&parsed);
    return parsed;
}

static struct script_name parse(const char *name)
{
    static const char *const prefixes[] = {
        "JS:", "Script:", "Eval:", "LazyCompile:", "Function:", "InterpretedFunction:"};
    if (g_str_has_prefix(name, "py::"))
        return parse_python(name + strlen("py::"));
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]))
            return parse_javascript(name + strlen(prefixes[i]));
    return (struct script_name){0};
}

/* Code that was given as a text, as by `python -c`, is the user's only if they have no file, since libraries
 * make such code too. */
static enum rank rank_of(const char *path)
{
    if (strstr(path, "/site-packages/") || strstr(path, "/dist-packages/") ||
        strstr(path, "/node_modules/") ||
        g_strv_contains((const char *[]){"<string>", "<stdin>", "[eval]", "[stdin]", NULL}, path))
        return RANK_PACKAGE;
    bool is_runtime = *path == '<' || *path == '[' || g_str_has_prefix(path, "node:") ||
                      strstr(path, "/lib/python3") || strstr(path, "/lib64/python3");
    return is_runtime ? RANK_RUNTIME : RANK_USER;
}

static bool is_script(const struct function *function)
{
    return function->kind == FUNCTION_GENERATED && function->file && scripts_language(function->name);
}

void scripts_place(struct profile *profile)
{
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        struct function *function = profile_function(profile, id);
        struct script_name parsed = parse(function->kind == FUNCTION_GENERATED ? function->name : "");
        if (!parsed.language || !parsed.file_length)
            continue;
        g_autofree char *path = g_strndup(parsed.file, parsed.file_length);
        function->file = profile_intern_file(profile, path);
        function->line = parsed.line;
        if (!profile->script_rank || rank_of(path) < profile->script_rank)
            profile->script_rank = rank_of(path);
    }
}

char *scripts_short_name(const char *name)
{
    struct script_name parsed = parse(name);
    if (!parsed.language || parsed.name_length)
        return g_strndup(parsed.name, parsed.name_length);
    return g_strdup(g_str_has_suffix(name, ":1:1") ? "<module>" : "<anonymous>");
}

const char *scripts_language(const char *name)
{
    return parse(name).language;
}

bool scripts_is_own(const struct profile *profile, const struct function *function)
{
    return is_script(function) && rank_of(profile_file(profile, function->file)) == profile->script_rank;
}

uint32_t *scripts_find_originals(const struct profile *profile)
{
    uint32_t *originals = rows_allocate(profile->functions.end, sizeof *originals);
    g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        const struct function *function = profile_function(profile, id);
        char *source = is_script(function) ? (char *)parse(function->name).name : NULL;
        if (source && !g_hash_table_contains(first, source))
            g_hash_table_insert(first, source, GUINT_TO_POINTER(id));
        originals[id] = source ? GPOINTER_TO_UINT(g_hash_table_lookup(first, source)) : id;
    }
    return originals;
}
