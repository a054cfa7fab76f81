/* Functions match by name, once the parts that change from build to build are gone: Rust's hashes, the
 * compiler's clone suffixes and a template's return type. Where one side has the name in several objects, the
 * object's base name joins the key, and where it has it in several files, the file's. Functions that still
 * share a key are one match. A name that the other side has only as an alias stands for that function, as
 * when the other side is from Callgrind or from an earlier release, which spelt Rust's names differently. */
#include "profile/compare/matching.h"

#include <inttypes.h>
#include <string.h>

#include "profile/names.h"
#include "profile/paths.h"

/* The name without what changes from build to build. Compilers spell a template's return type differently,
 * so that goes too. In other languages than C++, a word before the name may be all that tells two apart. */
static char *stable_name(const char *name, bool with_parameters)
{
    uint8_t *parts = names_parse(name);
    const uint8_t *parameters = memchr(parts, SYMBOL_PARAMETERS, strlen(name));
    bool is_template = parameters && name[parameters - parts - 1] == '>';
    unsigned wanted = SYMBOL_NAME | SYMBOL_DETAIL | SYMBOL_TRAIT | (is_template ? 0 : SYMBOL_RETURN_TYPE) |
                      (with_parameters ? SYMBOL_PARAMETERS : 0);
    symbol_select(name, parts, wanted, (char *)parts);
    return (char *)parts;
}

/* ctrace calls a function without a symbol `object+0x36d0`, and Callgrind `0x00000000000036d0`. */
static bool is_an_offset(const char *name, const char *object, uint64_t *offset)
{
    if (g_str_has_prefix(name, object) && name[strlen(object)] == '+')
        name += strlen(object) + 1;
    return g_str_has_prefix(name, "0x") &&
           g_ascii_string_to_unsigned(name + 2, 16, 0, UINT64_MAX, offset, NULL);
}

/* A function's key, in three ever longer forms. */
enum key_form { KEY_NAME, KEY_OBJECT, KEY_FILE, KEY_FORMS };

struct key {
    const char *forms[KEY_FORMS]; /* interned */
};

struct matching {
    const struct profile *profiles[DIFF_SIDES];
    struct diff_example *examples;
    uint32_t match_end;
    GStringChunk *strings;
    struct key *keys[DIFF_SIDES];
    GHashTable *ambiguous; /* the forms that stand for several longer ones on one side */
    GHashTable *inlined;   /* the stable names of both sides' inlined functions */
};

static GHashTable *object_names(const struct profile *profile)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t id = 1; id < profile->objects.end; id++)
        g_hash_table_add(names, (char *)paths_base_name(profile_object(profile, id)->path));
    return names;
}

static void list_inlined(struct matching *matching, const struct profile *profile)
{
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        const struct function *function = profile_function(profile, id);
        if (function->kind == FUNCTION_INLINED)
            g_hash_table_add(matching->inlined, stable_name(function->name, true));
    }
}

/* An inlined copy without a linkage name has no parameters, so the other copies must drop theirs. */
static void append_name(const struct matching *matching, GString *text, const char *name)
{
    g_autofree char *whole = stable_name(name, true), *bare = stable_name(name, false);
    g_string_append(text, g_hash_table_contains(matching->inlined, bare) ? bare : whole);
}

static struct key make_key(struct matching *matching, const struct profile *profile, uint32_t id,
                           GHashTable *other_objects, GHashTable *other_names)
{
    const struct function *function = profile_function(profile, id);
    const char *own_object = paths_base_name(profile_object(profile, function->object)->path);
    /* An object that the other side lacks is most likely the program under another name. */
    const char *object = g_hash_table_contains(other_objects, own_object) ? own_object : "";
    g_autoptr(GString) text = g_string_new(function->kind == FUNCTION_LABEL ? "label " : "code ");
    /* If both sides had aliases, each could take the name of the other. */
    const char *other_name = function->aliases ? NULL : g_hash_table_lookup(other_names, function->name);
    uint64_t offset;
    if (function->kind == FUNCTION_LABEL)
        g_string_append(text, function->name);
    else if (is_an_offset(function->name, own_object, &offset))
        g_string_append_printf(text, "%s+0x%" PRIx64, object, offset);
    else
        append_name(matching, text, other_name ? other_name : function->name);
    struct key key;
    const char *additions[KEY_FORMS] = {"", object, paths_base_name(profile_file(profile, function->file))};
    for (int form = 0; form < KEY_FORMS; form++) {
        g_string_append_c(g_string_append(text, additions[form]), '\n');
        key.forms[form] = g_string_chunk_insert_const(matching->strings, text->str);
    }
    return key;
}

/* Gives, for each of a profile's names and aliases, the name of a function that has it. */
static GHashTable *names_by_alias(struct matching *matching, const struct profile *profile)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        const struct function *function = profile_function(profile, id);
        g_auto(GStrv) aliases = names_aliases(function);
        for (char **alias = aliases; *alias; alias++)
            if (!g_hash_table_contains(names, *alias))
                g_hash_table_insert(names, g_string_chunk_insert(matching->strings, *alias),
                                    (char *)function->name);
        g_hash_table_insert(names, (char *)function->name, (char *)function->name);
    }
    return names;
}

static void make_keys(struct matching *matching, enum diff_side side)
{
    const struct profile *profile = matching->profiles[side];
    g_autoptr(GHashTable) other_objects = object_names(matching->profiles[!side]);
    g_autoptr(GHashTable) other_names = names_by_alias(matching, matching->profiles[!side]);
    g_autoptr(GHashTable) longer = g_hash_table_new(NULL, NULL);
    matching->keys[side] = g_new(struct key, profile->functions.end);
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        struct key key = matching->keys[side][id] =
            make_key(matching, profile, id, other_objects, other_names);
        /* An inlined copy may give another file than the function's own entry does. */
        int last = profile_function(profile, id)->kind == FUNCTION_INLINED ? KEY_OBJECT : KEY_FILE;
        for (int form = 0; form < last; form++) {
            const char *seen = g_hash_table_lookup(longer, key.forms[form]);
            if (!seen)
                g_hash_table_insert(longer, (char *)key.forms[form], (char *)key.forms[form + 1]);
            else if (seen != key.forms[form + 1])
                g_hash_table_add(matching->ambiguous, (char *)key.forms[form]);
        }
    }
}

static uint32_t *number_matches(struct matching *matching, enum diff_side side, GHashTable *numbers)
{
    const struct profile *profile = matching->profiles[side];
    uint32_t *matches = g_new0(uint32_t, profile->functions.end);
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        const char *const *forms = matching->keys[side][id].forms;
        enum key_form form = g_hash_table_contains(matching->ambiguous, forms[KEY_OBJECT]) ? KEY_FILE
                             : g_hash_table_contains(matching->ambiguous, forms[KEY_NAME]) ? KEY_OBJECT
                                                                                           : KEY_NAME;
        struct diff_example *example = g_hash_table_lookup(numbers, forms[form]);
        if (!example) {
            example = &matching->examples[matching->match_end++];
            g_hash_table_insert(numbers, (char *)forms[form], example);
        }
        if (!example->function ||
            (profile_function(example->profile, example->function)->kind == FUNCTION_INLINED &&
             profile_function(profile, id)->kind != FUNCTION_INLINED))
            *example = (struct diff_example){profile, id};
        matches[id] = (uint32_t)(example - matching->examples);
    }
    return matches;
}

uint32_t matching_number_functions(const struct profile *old, const struct profile *new,
                                   uint32_t *matches[DIFF_SIDES], struct diff_example **examples)
{
    *examples = g_new0(struct diff_example, (size_t)old->functions.end + new->functions.end);
    g_autoptr(GHashTable) ambiguous = g_hash_table_new(NULL, NULL), numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) inlined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct matching matching = {.profiles = {old, new},
                                .examples = *examples,
                                .match_end = 1,
                                .strings = g_string_chunk_new(1 << 16),
                                .ambiguous = ambiguous,
                                .inlined = inlined};
    list_inlined(&matching, old);
    list_inlined(&matching, new);
    make_keys(&matching, DIFF_OLD);
    make_keys(&matching, DIFF_NEW);
    matches[DIFF_NEW] = number_matches(&matching, DIFF_NEW, numbers);
    matches[DIFF_OLD] = number_matches(&matching, DIFF_OLD, numbers);
    g_free(matching.keys[DIFF_OLD]);
    g_free(matching.keys[DIFF_NEW]);
    g_string_chunk_free(matching.strings);
    return matching.match_end;
}
