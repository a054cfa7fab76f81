/* Sorts a file's lines into headers, body lines and `#ct` records, and finds where parts end. A part that
 * ctrace wrote is read from its records alone; its standard body is parsed only to be checked. */
#include "profile/read/reader.h"

#include <inttypes.h>

#include "profile/facts.h"
#include "profile/read/body.h"
#include "profile/read/check.h"
#include "profile/read/pieces.h"
#include "profile/read/records.h"

#define INCOMPLETE "the profile is incomplete: its `totals:` line is missing"

/* What the header lines of one part say. */
struct part_header {
    uint32_t number, thread;
    char *summary, *totals;
    GPtrArray *descriptions, *definitions;
};

struct reader {
    struct scanner scanner;
    const struct load_options *options;
    struct body *body;
    bool holds_line; /* the current line starts the next part */
    bool has_read_part;

    /* These carry over to the following parts. */
    char *creator, *command;
    GPtrArray *events;
    uint64_t pid;
    bool is_old_xdebug;

    struct part_header header;
    bool has_jumps;
    GHashTable *quoted_names;    /* the body's function names that hold an apostrophe */
    struct profile *flat, *tree; /* from the body, and from the records */
    struct records records;
};

struct reader *reader_open(const char *path, const struct load_options *options)
{
    struct reader *reader = g_new0(struct reader, 1);
    scanner_open(&reader->scanner, path, options->progress);
    reader->options = options;
    reader->body = body_new(&reader->scanner, !options->without_addresses);
    reader->creator = g_strdup("");
    reader->command = g_strdup("");
    reader->quoted_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader->events = g_ptr_array_new_with_free_func(g_free);
    return reader;
}

void reader_close(struct reader *reader)
{
    scanner_close(&reader->scanner);
    body_free(reader->body);
    g_ptr_array_unref(reader->events);
    g_hash_table_unref(reader->quoted_names);
    g_free(reader->creator);
    g_free(reader->command);
    g_free(reader);
}

static bool is_ours(const struct reader *reader)
{
    return g_str_has_prefix(reader->creator, "ctrace-") || strcmp(reader->creator, "ctrace") == 0;
}

static bool is_of_xdebug(const struct reader *reader)
{
    return reader->is_old_xdebug || g_str_has_prefix(reader->creator, "xdebug");
}

static struct profile *new_profile(struct reader *reader)
{
    if (reader->events->len == 0) {
        scanner_fail(&reader->scanner,
                     "no `events:` line comes before '%.40s': this is not a Callgrind-format profile",
                     reader->scanner.at);
        return NULL;
    }
    struct profile *profile = profile_new();
    profile_set_events(profile, (const char *const *)reader->events->pdata, reader->events->len);
    return profile;
}

static bool begin_body(struct reader *reader)
{
    if (!reader->flat && (reader->flat = new_profile(reader)))
        body_begin_part(reader->body, reader->flat, is_of_xdebug(reader));
    return reader->flat;
}

static void read_record(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    scanner->at += strlen("#ct ");
    if (!reader->tree && !g_str_has_prefix(scanner->at, "version "))
        scanner_expected(scanner, "`version` as the first #ct record");
    else if (reader->header.totals)
        scanner_fail(scanner, "a #ct record comes after the `totals:` line");
    else if (!reader->tree && (reader->tree = new_profile(reader)))
        records_init(&reader->records, scanner, reader->tree);
    if (!scanner->error)
        records_read_line(&reader->records);
}

static void read_events(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    g_ptr_array_set_size(reader->events, 0);
    g_auto(GStrv) names = g_strsplit_set(scanner_rest(scanner), " \t", -1);
    for (char **name = names; *name && !scanner->error; name++) {
        if (!**name)
            continue;
        if (reader->events->len == PROFILE_MAX_EVENTS)
            scanner_fail(scanner, "more events than the limit of %d", PROFILE_MAX_EVENTS);
        else if (g_ptr_array_find_with_equal_func(reader->events, *name, g_str_equal, NULL))
            scanner_fail(scanner, "the event %.40s is named twice", *name);
        else
            g_ptr_array_add(reader->events, g_strdup(*name));
    }
    if (reader->events->len == 0)
        scanner_fail(scanner, "the `events:` line names no event");
}

static void keep_rest(struct reader *reader, char **text)
{
    g_free(*text);
    *text = g_strdup(scanner_rest(&reader->scanner));
}

static void read_format_version(struct reader *reader)
{
    const char *version = scanner_rest(&reader->scanner);
    reader->is_old_xdebug = g_str_has_prefix(version, "0.9");
    if (g_ascii_strtoull(version, NULL, 10) > 1)
        scanner_fail(&reader->scanner,
                     "the file has Callgrind format version %.20s, and only version 1 is known", version);
}

/* The specification lets a reader pass over a key that it does not know. */
static void read_header(struct reader *reader, const char *key)
{
    struct scanner *scanner = &reader->scanner;
    struct part_header *header = &reader->header;
    if (strcmp(key, "events") == 0)
        read_events(reader);
    else if (strcmp(key, "positions") == 0)
        body_read_positions(reader->body);
    else if (strcmp(key, "version") == 0)
        read_format_version(reader);
    else if (strcmp(key, "creator") == 0)
        keep_rest(reader, &reader->creator);
    else if (strcmp(key, "cmd") == 0)
        keep_rest(reader, &reader->command);
    else if (strcmp(key, "summary") == 0)
        keep_rest(reader, &header->summary);
    else if (strcmp(key, "totals") == 0)
        keep_rest(reader, &header->totals);
    else if (strcmp(key, "pid") == 0)
        reader->pid = scanner_number(scanner);
    else if (strcmp(key, "part") == 0)
        header->number = scanner_small_number(scanner);
    else if (strcmp(key, "thread") == 0)
        header->thread = scanner_small_number(scanner);
    else if (strcmp(key, "desc") == 0)
        g_ptr_array_add(header->descriptions, g_strdup(scanner_rest(scanner)));
    else if (strcmp(key, "event") == 0)
        g_ptr_array_add(header->definitions, g_strdup(scanner_rest(scanner)));
}

/* The colon of a line of the form `key: value`, or NULL. */
static char *header_key_end(char *line)
{
    if (!g_ascii_isalpha(*line))
        return NULL;
    while (g_ascii_isalnum(*line) || *line == '_' || *line == '-')
        line++;
    return *line == ':' ? line : NULL;
}

static bool starts_part(const char *line)
{
    static const char *const keys[] = {
        "version:", "creator:", "pid:", "cmd:", "part:", "thread:", "desc:", "positions:", "events:"};
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++)
        if (g_str_has_prefix(line, keys[index]))
            return true;
    return false;
}

static void note_extras(struct reader *reader, const char *line)
{
    reader->has_jumps |= g_str_has_prefix(line, "jump=") || g_str_has_prefix(line, "jcnd=");
    if (!(g_str_has_prefix(line, "fn=") || g_str_has_prefix(line, "cfn=")) || !strchr(line, '\''))
        return;
    const char *name = strchr(line, '=') + 1;
    if (*name == '(' && g_ascii_isdigit(name[1]) && strchr(name, ' '))
        name = strchr(name, ' ') + 1;
    g_hash_table_add(reader->quoted_names, g_strdup(name));
}

/* The body splits a function as `name'caller` or `name'2`. But a real name may hold an apostrophe too, as
 * Rust's lifetimes do, so a split one is one that the records lack. */
static unsigned take_extras(struct reader *reader, const struct profile *profile)
{
    for (uint32_t id = 1; id < profile->functions.end; id++)
        g_hash_table_remove(reader->quoted_names, profile_function(profile, id)->name);
    bool has_split_names = profile->has_paths && g_hash_table_size(reader->quoted_names);
    g_hash_table_remove_all(reader->quoted_names);
    return (body_has_instructions(reader->body) ? BODY_INSTRUCTIONS : 0) |
           (reader->has_jumps ? BODY_JUMPS : 0) | (has_split_names ? BODY_SPLIT_NAMES : 0);
}

/* Returns whether there was anything but blank lines and comments. */
static bool read_part_lines(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    bool has_content = false, in_body = false, skips_body = false;
    while (reader->holds_line || scanner_next_line(scanner)) {
        reader->holds_line = false;
        char first = scanner_peek(scanner), *line = scanner->at;
        if (first == '#' && g_str_has_prefix(line, "#ct ")) {
            has_content = in_body = true;
            read_record(reader);
        } else if (reader->tree && g_str_has_prefix(line, "#ct")) {
            scanner_expected(scanner, "a space after #ct");
        }
        /* Xdebug puts a row of equals signs between the runs that it appends. */
        if (!first || first == '#' || first == '=')
            continue;
        has_content = true;
        char *key_end = header_key_end(line);
        if (key_end) {
            if ((in_body || reader->header.totals) && starts_part(line)) {
                reader->holds_line = true;
                break;
            }
            *key_end = 0;
            scanner->at = key_end + 1;
            read_header(reader, line);
            continue;
        }
        if (reader->tree) {
            scanner_expected(scanner, "a #ct record or the `totals:` line");
            break;
        }
        if (!in_body)
            skips_body = is_ours(reader) && !reader->options->check && reader->events->len > 0;
        in_body = true;
        if (reader->options->for_writing)
            note_extras(reader, line);
        if (!skips_body && begin_body(reader))
            body_read_line(reader->body);
    }
    return has_content;
}

/* Compares the text of a `summary:` or `totals:` line with the sums. Returns the difference in words, or
 * NULL. */
static char *compare_totals(const struct profile *profile, const char *key, const char *text,
                            const char *what)
{
    for (uint32_t event = 0; event < profile->event_count; event++) {
        uint64_t stated = scanner_parse_value(&text);
        if (stated != profile->totals[event])
            return g_strdup_printf("`%s:` gives %" PRIu64 " %s, but %s sum to %" PRIu64, key, stated,
                                   profile->events[event], what, profile->totals[event]);
    }
    return NULL;
}

static void require_totals(struct reader *reader, const struct profile *profile, const char *key,
                           const char *text, const char *what)
{
    g_autofree char *difference = compare_totals(profile, key, text, what);
    if (difference)
        scanner_fail(&reader->scanner, "%s", difference);
}

static void finish_tree(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    const struct part_header *header = &reader->header;
    if (!header->totals)
        scanner_fail(scanner, INCOMPLETE);
    else if (!reader->tree)
        scanner_fail(scanner, "the profile was written by ctrace, but its #ct records are missing");
    if (scanner->error)
        return;
    records_finish(&reader->records);
    require_totals(reader, reader->tree, "totals", header->totals, "the contexts");
    if (!reader->options->check || scanner->error || !begin_body(reader))
        return;
    if (!header->summary)
        scanner_fail(scanner, "the `summary:` line is missing");
    else
        require_totals(reader, reader->tree, "summary", header->summary, "the contexts");
    require_totals(reader, reader->flat, "totals", header->totals, "the cost lines of the standard body");
    g_autofree char *fault = scanner->error ? NULL : check_invariants(reader->tree);
    if (fault)
        scanner_fail(scanner, "%s", fault);
}

/* `summary:` may exceed the cost lines, so only `totals:` is held against them. Cachegrind and Xdebug end
 * with a `summary:` line instead, and other producers with neither. Cachegrind names its command but not
 * itself. */
static void finish_flat(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    const struct part_header *header = &reader->header;
    bool is_of_cachegrind = *reader->command && !*reader->creator && reader->flat->edges.end == 1 &&
                            reader->flat->objects.end == 1;
    if (is_of_cachegrind)
        pieces_join(reader->flat);
    if (header->totals) {
        g_autofree char *difference =
            compare_totals(reader->flat, "totals", header->totals, "the cost lines");
        if (difference && reader->options->check)
            scanner_fail(scanner, "%s", difference);
        else if (difference)
            profile_warn(reader->flat, "%s:%" PRIu64 ": %s", scanner->path, scanner->line, difference);
    } else if (g_str_has_prefix(reader->creator, "callgrind-") ||
               g_str_has_prefix(reader->creator, "ctrace_annotate-")) {
        scanner_fail(scanner, INCOMPLETE);
    } else if (!header->summary && reader->flat->functions.end == 1) {
        scanner_fail(scanner, "the profile has a header and nothing else");
    } else if (!header->summary && (is_of_cachegrind || (is_of_xdebug(reader) && *reader->command))) {
        profile_warn(reader->flat, "%s may be incomplete: it has no `summary:` line", scanner->path);
    }
}

static void describe_part(struct reader *reader, struct profile *profile)
{
    const struct part_header *header = &reader->header;
    size_t costs_size = profile->event_count * sizeof(uint64_t);
    profile->creator = profile_text(profile, reader->creator);
    profile->command = profile_text(profile, reader->command);

    struct part *part = rows_add(&profile->parts);
    part->input = 1;
    part->number = header->number;
    part->thread = header->thread;
    part->clock_begin = reader->records.clock_begin;
    part->clock_end = reader->records.clock_end;
    part->trigger = profile_text(profile, "");
    memcpy(part->totals, profile->totals, costs_size);
    for (guint index = 0; index < header->descriptions->len; index++) {
        const char *text = header->descriptions->pdata[index];
        profile_add_once(profile, profile->descriptions, text);
        if (g_str_has_prefix(text, "Trigger: "))
            part->trigger = profile_text(profile, text + strlen("Trigger: "));
    }
    for (guint index = 0; index < header->definitions->len; index++)
        profile_add_once(profile, profile->definitions, header->definitions->pdata[index]);
    facts_add_from_header(profile);

    if (profile->inputs.end == 1) {
        struct input *input = rows_add(&profile->inputs);
        input->path = profile_text(profile, reader->scanner.path);
        input->command = profile->command;
        input->pid = reader->pid;
        input->modified = reader->scanner.modified;
        memcpy(input->totals, profile->totals, costs_size);
    }
}

static struct profile *finish_part(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    if (reader->flat && !scanner->error)
        body_end_part(reader->body);
    if (reader->tree || is_ours(reader))
        finish_tree(reader);
    else if (reader->events->len == 0)
        scanner_fail(scanner, "there is no `events:` line: this is not a Callgrind-format profile");
    else if (begin_body(reader))
        finish_flat(reader);
    if (scanner->error)
        return NULL;
    struct profile *profile = reader->tree ? g_steal_pointer(&reader->tree) : g_steal_pointer(&reader->flat);
    describe_part(reader, profile);
    if (reader->options->for_writing)
        profile->body_extras = take_extras(reader, profile);
    return profile;
}

struct profile *reader_next_part(struct reader *reader, GError **error)
{
    struct scanner *scanner = &reader->scanner;
    g_autoptr(GPtrArray) descriptions = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) definitions = g_ptr_array_new_with_free_func(g_free);
    reader->header = (struct part_header){.descriptions = descriptions, .definitions = definitions};
    reader->records = (struct records){0};

    struct profile *profile = NULL;
    if (read_part_lines(reader))
        profile = finish_part(reader);
    else if (!reader->has_read_part)
        scanner_fail(scanner, scanner->line ? "the file holds no profile" : "the file is empty");
    reader->has_read_part = true;

    if (scanner->error)
        g_set_error(error, PROFILE_ERROR, 0, "%s%s", scanner->error->message,
                    scanner->unterminated && is_ours(reader) ? " (the file is truncated)" : "");
    records_clear(&reader->records);
    g_clear_pointer(&reader->flat, profile_free);
    g_clear_pointer(&reader->tree, profile_free);
    g_free(reader->header.summary);
    g_free(reader->header.totals);
    return profile;
}
