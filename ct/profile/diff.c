/* Functions match by name, once the parts that change from build to build are gone: Rust's hashes and the
 * compiler's clone suffixes. Where one side has the name in several objects, the object's base name joins the
 * key, and where it has it in several files, the file's. Functions that still share a key are added up. */
#include "profile/diff.h"

#include <string.h>

#include "profile/costs.h"

enum { RUST_HASH_DIGITS = 16, SHORTEST_CRATE_HASH = 8 };

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The length of the build-dependent piece that starts here, or 0. */
static size_t unstable_length(const char *at)
{
    static const char hexadecimal[] = "0123456789abcdef";
    static const char *const suffixes[] = {".constprop.", ".isra.",   ".part.",       ".lto_priv.",
                                           ".llvm.",      ".__uniq.", ".specialized."};
    if (*at == ':' && strncmp(at, "::h", 3) == 0 && strspn(at + 3, hexadecimal) == RUST_HASH_DIGITS)
        return 3 + RUST_HASH_DIGITS;
    if (*at == ' ' && (strncmp(at, " [clone ", 8) == 0 || strncmp(at, " (.llvm.", 8) == 0))
        return strlen(at);
    if (*at == '[') {
        size_t digits = strspn(at + 1, hexadecimal);
        return digits >= SHORTEST_CRATE_HASH && at[1 + digits] == ']' ? digits + 2 : 0;
    }
    for (size_t i = 0; *at == '.' && i < G_N_ELEMENTS(suffixes); i++)
        if (strncmp(at, suffixes[i], strlen(suffixes[i])) == 0 && g_ascii_isdigit(at[strlen(suffixes[i])]))
            return strlen(at);
    return 0;
}

/* A function's key, in three ever longer forms. */
enum key_form { KEY_NAME, KEY_OBJECT, KEY_FILE, KEY_FORMS };

struct key {
    const char *forms[KEY_FORMS]; /* interned */
};

struct matching {
    struct diff *diff;
    GStringChunk *strings;
    struct key *keys[DIFF_SIDES];
    GHashTable *ambiguous; /* the forms that stand for several longer ones on one side */
};

static GHashTable *object_names(const struct profile *profile)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t id = 1; id < profile->objects.end; id++)
        g_hash_table_add(names, (char *)base_name(profile_object(profile, id)->path));
    return names;
}

static struct key make_key(struct matching *matching, const struct profile *profile, uint32_t id,
                           GHashTable *other_objects)
{
    const struct function *function = profile_function(profile, id);
    const char *object = base_name(profile_object(profile, function->object)->path), *at = function->name;
    /* An object that the other side lacks is most likely the program under another name. */
    if (!g_hash_table_contains(other_objects, object)) {
        if (g_str_has_prefix(at, object) && g_str_has_prefix(at + strlen(object), "+0x"))
            at += strlen(object);
        object = "";
    }
    g_autoptr(GString) text = g_string_new(function->kind == FUNCTION_LABEL ? "label " : "code ");
    while (*at) {
        size_t skipped = function->kind == FUNCTION_LABEL ? 0 : unstable_length(at);
        if (!skipped)
            g_string_append_c(text, *at);
        at += MAX(skipped, 1);
    }
    struct key key;
    const char *additions[KEY_FORMS] = {"", object, base_name(profile_file(profile, function->file))};
    for (int form = 0; form < KEY_FORMS; form++) {
        g_string_append_c(g_string_append(text, additions[form]), '\n');
        key.forms[form] = g_string_chunk_insert_const(matching->strings, text->str);
    }
    return key;
}

static void make_keys(struct matching *matching, enum diff_side side)
{
    const struct profile *profile = matching->diff->sides[side]->profile;
    g_autoptr(GHashTable) other_objects = object_names(matching->diff->sides[!side]->profile);
    g_autoptr(GHashTable) longer = g_hash_table_new(NULL, NULL);
    matching->keys[side] = g_new(struct key, profile->functions.end);
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        struct key key = matching->keys[side][id] = make_key(matching, profile, id, other_objects);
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

static void number_matches(struct matching *matching, enum diff_side side, GHashTable *numbers)
{
    struct diff *diff = matching->diff;
    const struct profile *profile = diff->sides[side]->profile;
    diff->matches[side] = g_new0(uint32_t, profile->functions.end);
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        const char *const *forms = matching->keys[side][id].forms;
        enum key_form form = g_hash_table_contains(matching->ambiguous, forms[KEY_OBJECT]) ? KEY_FILE
                             : g_hash_table_contains(matching->ambiguous, forms[KEY_NAME]) ? KEY_OBJECT
                                                                                           : KEY_NAME;
        struct diff_example *example = g_hash_table_lookup(numbers, forms[form]);
        if (!example) {
            example = &diff->examples[diff->match_end++];
            g_hash_table_insert(numbers, (char *)forms[form], example);
        }
        if (!example->function ||
            (profile_function(example->profile, example->function)->kind == FUNCTION_INLINED &&
             profile_function(profile, id)->kind != FUNCTION_INLINED))
            *example = (struct diff_example){profile, id};
        diff->matches[side][id] = (uint32_t)(example - diff->examples);
    }
}

static char *event_list(const struct profile *profile)
{
    GString *list = g_string_new(NULL);
    for (uint32_t event = 0; event < profile->event_count; event++)
        g_string_append_printf(list, "%s%s", event ? " " : "", profile->events[event]);
    return g_string_free(list, FALSE);
}

static bool are_comparable(struct analysis *const *sides, GError **error)
{
    g_autofree char *old_events = event_list(sides[DIFF_OLD]->profile);
    g_autofree char *new_events = event_list(sides[DIFF_NEW]->profile);
    if (strcmp(old_events, new_events) != 0) {
        g_set_error(error, PROFILE_ERROR, 0, "the profiles have different events: '%s' and '%s'", old_events,
                    new_events);
        return false;
    }
    for (int side = 0; side < DIFF_SIDES; side++)
        if (costs_are_zero(sides[side]->totals, sides[side]->profile->event_count)) {
            g_set_error(error, PROFILE_ERROR, 0, "the %s profile is empty: it has no cost to compare",
                        side == DIFF_OLD ? "old" : "new");
            return false;
        }
    return true;
}

struct diff *diff_new(struct analysis *old, struct analysis *new, GError **error)
{
    if (!are_comparable((struct analysis *[]){old, new}, error))
        return NULL;
    struct diff *diff = g_new(struct diff, 1);
    *diff = (struct diff){.sides = {old, new}, .event_count = new->profile->event_count, .match_end = 1};
    diff->examples =
        g_new0(struct diff_example, (size_t)old->profile->functions.end + new->profile->functions.end);
    size_t row_size = sizeof(struct diff_row) + 2 * DIFF_SIDES * diff->event_count * sizeof(uint64_t);
    rows_init(&diff->functions, row_size, 0);
    rows_init(&diff->paths, row_size, 2 * sizeof(uint32_t));

    g_autoptr(GHashTable) ambiguous = g_hash_table_new(NULL, NULL), numbers = g_hash_table_new(NULL, NULL);
    struct matching matching = {.diff = diff, .strings = g_string_chunk_new(1 << 16), .ambiguous = ambiguous};
    make_keys(&matching, DIFF_OLD);
    make_keys(&matching, DIFF_NEW);
    number_matches(&matching, DIFF_NEW, numbers);
    number_matches(&matching, DIFF_OLD, numbers);
    g_free(matching.keys[DIFF_OLD]);
    g_free(matching.keys[DIFF_NEW]);
    g_string_chunk_free(matching.strings);
    return diff;
}

void diff_free(struct diff *diff)
{
    rows_clear(&diff->functions);
    rows_clear(&diff->paths);
    g_free(diff->matches[DIFF_OLD]);
    g_free(diff->matches[DIFF_NEW]);
    g_free(diff->examples);
    g_free(diff);
}

/* Where one function of a match runs inside another, their sum has counted that stack twice. */
static void remove_overlaps(struct diff *diff, enum diff_side side, const struct tree *tree)
{
    /* The end of the outermost open node of each function, and of each match. */
    g_autofree uint32_t *function_ends = g_new0(uint32_t, diff->sides[side]->profile->functions.end);
    g_autofree uint32_t *match_ends = g_new0(uint32_t, diff->match_end);
    for (uint32_t id = 1; id < tree->nodes.end; id++) {
        const struct node *node = tree_node(tree, id);
        uint32_t match = diff->matches[side][node->function];
        if (id < function_ends[node->function])
            continue;
        function_ends[node->function] = node->end;
        if (id < match_ends[match])
            costs_subtract(diff_inclusive(diff, rows_at(&diff->functions, match), side),
                           tree_inclusive(tree, id), diff->event_count);
        else
            match_ends[match] = node->end;
    }
}

static void add_functions(struct diff *diff, enum diff_side side)
{
    struct analysis *analysis = diff->sides[side];
    const struct cost_table *table = analysis_functions(analysis);
    for (const struct cost_row *from = table->rows; from < table->rows + table->count; from++) {
        struct diff_row *row = rows_at(&diff->functions, diff->matches[side][from->id]);
        row->calls[side] += from->calls;
        costs_add(diff_self(diff, row, side), from->self, diff->event_count);
        costs_add(diff_inclusive(diff, row, side), from->inclusive, diff->event_count);
    }
    if (analysis->profile->has_paths)
        remove_overlaps(diff, side, analysis_site_tree(analysis));
    for (uint32_t match = 1; match < diff->match_end; match++)
        costs_lower_to(diff_inclusive(diff, rows_at(&diff->functions, match), side), analysis->totals,
                       diff->event_count);
}

const struct rows *diff_functions(struct diff *diff)
{
    if (diff->functions.end == 1) {
        for (uint32_t match = 1; match < diff->match_end; match++)
            ((struct diff_row *)rows_add(&diff->functions))->match = match;
        add_functions(diff, DIFF_OLD);
        add_functions(diff, DIFF_NEW);
    }
    return &diff->functions;
}

static void add_paths(struct diff *diff, enum diff_side side)
{
    const struct tree *tree = analysis_site_tree(diff->sides[side]);
    g_autofree uint32_t *paths = g_new0(uint32_t, tree->nodes.end);
    for (uint32_t id = 1; id < tree->nodes.end; id++) {
        const struct node *node = tree_node(tree, id);
        uint32_t key[] = {paths[node->parent], diff->matches[side][node->function]};
        bool is_frame = !(node->flags & NODE_INLINED) || !node->parent;
        paths[id] = is_frame ? rows_intern(&diff->paths, key) : paths[node->parent];
        struct diff_row *row = rows_at(&diff->paths, paths[id]);
        row->calls[side] += node->calls;
        costs_add(diff_self(diff, row, side), tree_self(tree, id), diff->event_count);
        if (is_frame)
            costs_add(diff_inclusive(diff, row, side), tree_inclusive(tree, id), diff->event_count);
    }
}

const struct rows *diff_paths(struct diff *diff)
{
    if (!diff->sides[DIFF_OLD]->profile->has_paths || !diff->sides[DIFF_NEW]->profile->has_paths)
        return NULL;
    if (diff->paths.end == 1) {
        add_paths(diff, DIFF_OLD);
        add_paths(diff, DIFF_NEW);
    }
    return &diff->paths;
}
