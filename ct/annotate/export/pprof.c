/* Writes pprof's profile.proto. A repeated field may be spread over a message, so each sample, location,
 * function and string is written as soon as it is first met.
 *
 * A *location* is a line of a real function, together with the lines of the functions inlined there. A sample
 * lists one location per real frame, innermost first. */
#include "annotate/export/pprof.h"

#include <errno.h>
#include <unistd.h>
#include <zlib.h>

#include "annotate/report/frames.h"
#include "annotate/report/sources.h"
#include "annotate/text/text.h"
#include "profile/costs.h"

/* Field numbers, by message. */
enum { OF_SAMPLE_TYPE = 1, OF_SAMPLE, OF_MAPPING, OF_LOCATION, OF_FUNCTION, OF_STRING };
enum { OF_COMMENT = 13, OF_DEFAULT_SAMPLE_TYPE };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_PATH = 5, MAPPING_BUILD_ID, MAPPING_HAS_FUNCTIONS, MAPPING_HAS_INLINES = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_FIELD_ID = 1, FUNCTION_FIELD_NAME, FUNCTION_FIELD_FILE = 4, FUNCTION_FIELD_START_LINE };

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2, FLUSH_SIZE = 1 << 16 };

/* What pprof calls a function. Its lines are all in one file. */
struct symbol {
    uint32_t function, file;
};

struct location {
    uint32_t symbol, line;
    uint32_t outer; /* the location that it is inlined into, or 0 */
};

/* Per node of the tree, what the samples under it need. */
struct caller {
    uint32_t location; /* in the parent, of the call */
    uint32_t real;     /* the node itself, or the one that it is inlined into */
    uint32_t thread;   /* the string that names it, or 0 */
};

struct exporter {
    struct profile *profile;
    const struct tree *tree;
    GPtrArray *metrics;
    struct printed_names *names;
    struct caller *callers;
    gzFile file;
    GString *out, *message, *part;
    GHashTable *strings;
    struct rows symbols, locations;
    uint32_t thread_key;
    uint64_t call_divisor, *remainders; /* for each metric, and then for calls */
};

static inline void put_varint(GString *out, uint64_t value)
{
    for (; value > 127; value >>= 7)
        g_string_append_c(out, (char)(value | 128));
    g_string_append_c(out, (char)value);
}

static void put_number(GString *out, unsigned field, uint64_t value)
{
    put_varint(out, field << 3 | WIRE_NUMBER);
    put_varint(out, value);
}

static void put_bytes(GString *out, unsigned field, const char *bytes, size_t length)
{
    put_varint(out, field << 3 | WIRE_BYTES);
    put_varint(out, length);
    g_string_append_len(out, bytes, length);
}

/* Leaves `message` empty for its next use. */
static void put_message(GString *out, unsigned field, GString *message)
{
    put_bytes(out, field, message->str, message->len);
    g_string_truncate(message, 0);
}

static uint32_t intern_string(struct exporter *exporter, const char *text)
{
    char *clean = text_clean(text);
    gpointer index;
    if (g_hash_table_lookup_extended(exporter->strings, clean, NULL, &index)) {
        g_free(clean);
        return GPOINTER_TO_UINT(index);
    }
    uint32_t count = g_hash_table_size(exporter->strings);
    g_hash_table_insert(exporter->strings, clean, GUINT_TO_POINTER(count));
    put_bytes(exporter->out, OF_STRING, clean, strlen(clean));
    return count;
}

static uint32_t intern_symbol(struct exporter *exporter, struct symbol symbol)
{
    uint32_t end = exporter->symbols.end, id = rows_intern(&exporter->symbols, &symbol);
    if (id < end)
        return id;
    const struct function *function = profile_function(exporter->profile, symbol.function);
    bool is_own = frames_is_own(exporter->profile, function);
    uint32_t name =
        intern_string(exporter, is_own ? printed_name(exporter->names, exporter->profile, symbol.function)
                                       : function->name);
    GString *message = exporter->message;
    put_number(message, FUNCTION_FIELD_ID, id);
    /* There is no system name. pprof would take a name that equals it for a mangled one, and strip all that
     * is in brackets. */
    put_number(message, FUNCTION_FIELD_NAME, name);
    put_number(message, FUNCTION_FIELD_FILE,
               intern_string(exporter, profile_file(exporter->profile, symbol.file)));
    put_number(message, FUNCTION_FIELD_START_LINE, symbol.file == function->file ? function->line : 0);
    put_message(exporter->out, OF_FUNCTION, message);
    return id;
}

static uint32_t intern_location(struct exporter *exporter, uint32_t node, uint32_t position_id)
{
    uint32_t function_id = tree_node(exporter->tree, node)->function;
    const struct function *function = profile_function(exporter->profile, function_id);
    const struct position *position = profile_position(exporter->profile, position_id);
    struct symbol symbol = {function_id, position->file ? position->file : function->file};
    const struct caller *caller = &exporter->callers[node];
    struct location key = {intern_symbol(exporter, symbol), position->line,
                           caller->real == node ? 0 : caller->location};
    uint32_t end = exporter->locations.end, id = rows_intern(&exporter->locations, &key);
    if (id < end)
        return id;

    put_number(exporter->message, LOCATION_ID, id);
    put_number(exporter->message, LOCATION_MAPPING, function->object);
    for (uint32_t level = id; level;) {
        const struct location *location = rows_at(&exporter->locations, level);
        put_number(exporter->part, LINE_FUNCTION, location->symbol);
        put_number(exporter->part, LINE_NUMBER, location->line);
        put_message(exporter->message, LOCATION_LINE, exporter->part);
        level = location->outer;
    }
    put_message(exporter->out, OF_LOCATION, exporter->message);
    return id;
}

static void flush(struct exporter *exporter)
{
    gzfwrite(exporter->out->str, 1, exporter->out->len, exporter->file);
    g_string_truncate(exporter->out, 0);
}

static void write_sample(struct exporter *exporter, uint32_t node, uint32_t position, const uint64_t *costs,
                         uint64_t calls)
{
    if (!calls && costs_are_zero(costs, exporter->profile->event_count))
        return;
    const struct caller *callers = exporter->callers;
    uint32_t innermost = intern_location(exporter, node, position);
    put_varint(exporter->part, innermost);
    for (uint32_t frame = callers[node].real; callers[frame].location;
         frame = callers[tree_node(exporter->tree, frame)->parent].real)
        put_varint(exporter->part, callers[frame].location);
    put_message(exporter->message, SAMPLE_LOCATIONS, exporter->part);

    for (guint i = 0; i < exporter->metrics->len; i++) {
        const struct metric *metric = exporter->metrics->pdata[i];
        put_varint(exporter->part,
                   division_carry(metric_value(metric, costs), metric->per, &exporter->remainders[i]));
    }
    put_varint(exporter->part,
               division_carry(calls, exporter->call_divisor, &exporter->remainders[exporter->metrics->len]));
    put_message(exporter->message, SAMPLE_VALUES, exporter->part);

    if (callers[node].thread) {
        put_number(exporter->part, LABEL_KEY, exporter->thread_key);
        put_number(exporter->part, LABEL_TEXT, callers[node].thread);
        put_message(exporter->message, SAMPLE_LABEL, exporter->part);
    }
    put_message(exporter->out, OF_SAMPLE, exporter->message);
    if (exporter->out->len >= FLUSH_SIZE)
        flush(exporter);
}

/* One sample for each known line of the node's self cost, and one for the rest of it and its calls. */
static void write_node(struct exporter *exporter, struct analysis *analysis, uint32_t id)
{
    const struct node *node = tree_node(exporter->tree, id);
    struct caller *caller = &exporter->callers[id];
    const struct caller *parent = &exporter->callers[node->parent];
    caller->real = node->flags & NODE_INLINED && node->parent ? parent->real : id;
    if (node->parent) {
        caller->location = intern_location(exporter, node->parent, node->position);
        caller->thread = parent->thread;
    }

    uint32_t event_count = exporter->profile->event_count, spot_count;
    uint64_t rest[PROFILE_MAX_EVENTS], costs[PROFILE_MAX_EVENTS];
    memcpy(rest, node->costs, event_count * sizeof *rest);
    const struct spot *spots = analysis_spots(analysis, id, &spot_count);
    for (uint32_t i = 0; i < spot_count;) {
        uint32_t position = spots[i].position;
        memset(costs, 0, event_count * sizeof *costs);
        for (; i < spot_count && spots[i].position == position; i++)
            costs[spots[i].event] += spots[i].cost;
        write_sample(exporter, id, position, costs, 0);
        costs_subtract(rest, costs, event_count);
    }
    write_sample(exporter, id, 0, rest, node->calls);
}

static void write_sample_type(struct exporter *exporter, const char *name, const char *unit)
{
    put_number(exporter->message, TYPE_NAME, intern_string(exporter, name));
    put_number(exporter->message, TYPE_UNIT, intern_string(exporter, unit));
    put_message(exporter->out, OF_SAMPLE_TYPE, exporter->message);
}

static void write_mapping(struct exporter *exporter, uint32_t id)
{
    const struct object *object = profile_object(exporter->profile, id);
    put_number(exporter->message, MAPPING_ID, id);
    put_number(exporter->message, MAPPING_PATH, intern_string(exporter, object->path));
    put_number(exporter->message, MAPPING_BUILD_ID, intern_string(exporter, object->build_id));
    /* These flags tell pprof that it has nothing to look up. */
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
        put_number(exporter->message, field, true);
    put_message(exporter->out, OF_MAPPING, exporter->message);
}

static void write_head(struct exporter *exporter)
{
    const struct profile *profile = exporter->profile;
    intern_string(exporter, "");
    for (guint i = 0; i < exporter->metrics->len; i++) {
        const struct metric *metric = exporter->metrics->pdata[i];
        write_sample_type(exporter, metric->name, metric->is_bytes ? "bytes" : "count");
        if (i == 0)
            put_number(exporter->out, OF_DEFAULT_SAMPLE_TYPE, intern_string(exporter, metric->name));
    }
    write_sample_type(exporter, "calls", "count");
    put_number(exporter->out, OF_COMMENT, intern_string(exporter, profile->command));

    /* pprof takes the first mapping for the main program. */
    for (int libraries = 0; libraries < 2; libraries++)
        for (uint32_t id = 1; id < profile->objects.end; id++)
            if (sources_is_library(profile_object(profile, id)->path) == libraries)
                write_mapping(exporter, id);
}

static void label_threads(struct exporter *exporter, struct analysis *analysis)
{
    exporter->thread_key = intern_string(exporter, "thread");
    for (uint32_t id = 1; id < exporter->profile->roots.end; id++) {
        const struct context_root *root = rows_at(&exporter->profile->roots, id);
        uint32_t node = analysis_context_node(analysis, root->context);
        g_autofree char *name = root->thread ? g_strdup_printf("%u", root->thread) : g_strdup("other");
        if (node)
            exporter->callers[node].thread = intern_string(exporter, name);
    }
}

/* pprof adds up the functions that have one name, so the user's static functions get their files. */
static struct printed_names *name_functions(const struct profile *profile, const struct tree *tree)
{
    struct printed_names *names = printed_names_new(true);
    g_autofree bool *is_named = g_new0(bool, profile->functions.end);
    for (uint32_t id = 1; id < tree->nodes.end; id++) {
        uint32_t function = tree_node(tree, id)->function;
        if (!is_named[function])
            printed_name(names, profile, function);
        is_named[function] = true;
    }
    printed_names_settle(names);
    printed_names_add_places(names);
    return names;
}

enum status pprof_write(struct report *report, GError **error)
{
    if (!analysis_require_paths(report->analysis, "--format=pprof", error))
        return STATUS_ERROR;
    g_autoptr(GPtrArray) metrics = report_summable_metrics(report, report->options->show, error);
    if (!metrics)
        return STATUS_ERROR;
    gzFile file = gzdopen(dup(fileno(report->out)), "wb3");
    if (!file)
        return report_fail(error, "cannot write the output: %s", g_strerror(errno));

    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GString) part = g_string_new(NULL);
    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct tree *tree = analysis_site_tree(report->analysis);
    g_autofree struct caller *callers = g_new0(struct caller, tree->nodes.end);
    g_autofree uint64_t *remainders = g_new0(uint64_t, metrics->len + 1);
    struct exporter exporter = {.call_divisor = report->division.unit,
                                .remainders = remainders,
                                .profile = report->profile,
                                .tree = tree,
                                .metrics = metrics,
                                .names = name_functions(report->profile, tree),
                                .callers = callers,
                                .file = file,
                                .out = out,
                                .message = message,
                                .part = part,
                                .strings = strings};
    rows_init(&exporter.symbols, sizeof(struct symbol), sizeof(struct symbol));
    rows_init(&exporter.locations, sizeof(struct location), sizeof(struct location));

    write_head(&exporter);
    label_threads(&exporter, report->analysis);
    for (uint32_t node = 1; node < tree->nodes.end; node++)
        write_node(&exporter, report->analysis, node);
    flush(&exporter);

    printed_names_free(exporter.names);
    rows_clear(&exporter.symbols);
    rows_clear(&exporter.locations);
    if (gzclose(file) != Z_OK)
        return report_fail(error, "cannot write the output: %s", g_strerror(errno));
    return STATUS_OK;
}
