/* A function here is its object, its file and its name, and the file's id stands in for the offset.
 * Callgrind's recursion levels (`name'2`) are one function, whose deeper levels are marked as nested. */
#include "profile/read/body.h"

#include <inttypes.h>

#include "profile/costs.h"

#define MAX_SUBPOSITIONS 3

enum name_kind { NAME_OBJECT, NAME_FILE, NAME_FUNCTION, NAME_KINDS };

/* A name as the current part knows it. */
struct name {
    uint32_t id;      /* an object or a file */
    bool nested;      /* a function */
    const char *text; /* a function */
};

struct compressed_name {
    uint64_t number;
    const char *text;
    uint32_t part; /* for which `name` holds */
    struct name name;
};

struct body {
    struct scanner *scanner;
    struct profile *profile;
    GStringChunk *strings;
    struct rows names[NAME_KINDS];
    uint32_t part;
    int subposition_count, instruction_index, line_index;
    bool keeps_addresses, signed_costs;
    GByteArray *defined; /* by function: whether it had an `fn=` line */

    struct {
        uint32_t object, function_file, file, function, nested;
        uint32_t callee_object, callee_file;
        bool has_callee_object, has_callee_file, in_call;
        bool has_negative_cost, has_relative_cost;
        struct name callee;
        uint64_t calls;
        uint64_t subpositions[MAX_SUBPOSITIONS];
        uint64_t costs[PROFILE_MAX_EVENTS];
        uint32_t position;
    } now;
};

struct body *body_new(struct scanner *scanner, bool keeps_addresses)
{
    struct body *body = g_new0(struct body, 1);
    body->scanner = scanner;
    body->keeps_addresses = keeps_addresses;
    body->strings = g_string_chunk_new(1 << 14);
    body->defined = g_byte_array_new();
    for (int kind = 0; kind < NAME_KINDS; kind++)
        rows_init(&body->names[kind], sizeof(struct compressed_name), sizeof(uint64_t));
    body->subposition_count = 1;
    body->instruction_index = -1;
    return body;
}

void body_free(struct body *body)
{
    for (int kind = 0; kind < NAME_KINDS; kind++)
        rows_clear(&body->names[kind]);
    g_string_chunk_free(body->strings);
    g_byte_array_unref(body->defined);
    g_free(body);
}

void body_read_positions(struct body *body)
{
    body->subposition_count = 0;
    body->instruction_index = body->line_index = -1;
    do {
        const char *word = scanner_text(body->scanner, false);
        if (body->subposition_count == MAX_SUBPOSITIONS) {
            scanner_fail(body->scanner, "more than %d positions", MAX_SUBPOSITIONS);
            return;
        }
        if (strcmp(word, "instr") == 0 || strcmp(word, "addr") == 0)
            body->instruction_index = body->subposition_count;
        else if (strcmp(word, "line") == 0)
            body->line_index = body->subposition_count;
        else if (strcmp(word, "bb") != 0)
            scanner_fail(body->scanner, "unknown position '%.40s'", word);
        body->subposition_count++;
    } while (scanner_peek(body->scanner));
}

bool body_has_instructions(const struct body *body)
{
    return body->instruction_index >= 0;
}

void body_begin_part(struct body *body, struct profile *profile, bool signed_costs)
{
    body->profile = profile;
    body->signed_costs = signed_costs;
    body->part++;
    memset(&body->now, 0, sizeof body->now);
    g_byte_array_set_size(body->defined, 0);
    profile->has_addresses = body->keeps_addresses && body->instruction_index >= 0;
}

static struct name make_name(struct profile *profile, enum name_kind kind, const char *text)
{
    if (kind == NAME_FILE)
        return (struct name){.id = profile_intern_file(profile, text)};
    if (kind == NAME_OBJECT) {
        if (!*text || strcmp(text, "???") == 0)
            return (struct name){0};
        struct object object = {.path = profile_text(profile, text), .build_id = profile_text(profile, "")};
        return (struct name){.id = rows_intern(&profile->objects, &object)};
    }
    const char *quote = strrchr(text, '\'');
    if (!quote || quote == text || !quote[1] || quote[1 + strspn(quote + 1, "0123456789")])
        return (struct name){.text = profile_text(profile, text)};
    g_autofree char *base = g_strndup(text, quote - text);
    profile->separates_recursion = true;
    return (struct name){.text = profile_text(profile, base), .nested = true};
}

/* `name`, `(number) name` or `(number)` */
static struct name read_name(struct body *body, enum name_kind kind)
{
    struct scanner *scanner = body->scanner;
    bool ends_in_space = g_str_has_suffix(scanner->at, " ");
    const char *text = scanner_rest(scanner);
    const char *after = text + 1;
    bool has_number = *text == '(' && g_ascii_isdigit(text[1]);
    uint64_t number = has_number ? scanner_parse_value(&after) : 0;
    if (!has_number || *after != ')')
        return make_name(body->profile, kind, text);

    uint32_t id = rows_intern(&body->names[kind], &number);
    struct compressed_name *known = rows_at(&body->names[kind], id);
    text = after + 1 + strspn(after + 1, " \t");
    /* pprof defines an empty name as `(1) `. */
    if (*text || (!known->text && ends_in_space)) {
        known->text = g_string_chunk_insert_const(body->strings, text);
        known->part = 0;
    }
    if (!known->text) {
        /* Early Callgrind never defines the unknown object. */
        if (kind != NAME_OBJECT)
            scanner_fail(scanner, "the name (%" PRIu64 ") is not defined", number);
        return make_name(body->profile, kind, "");
    }
    if (known->part != body->part) {
        known->part = body->part;
        known->name = make_name(body->profile, kind, known->text);
    }
    return known->name;
}

static uint32_t intern_function(struct body *body, const char *name, uint32_t object, uint32_t file)
{
    struct function function = {.name = name, .offset = file, .object = object, .file = file};
    uint32_t id = profile_intern_function(body->profile, &function);
    while (body->defined->len <= id)
        g_byte_array_append(body->defined, (const guint8 *)"", 1);
    return id;
}

static inline uint64_t read_relative(struct scanner *scanner, uint64_t last)
{
    char sign = scanner_peek(scanner);
    uint64_t value = last;
    if (sign == '*' || sign == '+' || sign == '-')
        scanner->at++;
    if (sign != '*')
        value = sign == '+'   ? last + scanner_value(scanner)
                : sign == '-' ? last - scanner_value(scanner)
                              : scanner_value(scanner);
    if (*scanner->at && *scanner->at != ' ' && *scanner->at != '\t')
        scanner_expected(scanner, "a space after the number");
    return value;
}

static void read_costs(struct body *body, uint64_t *costs)
{
    struct scanner *scanner = body->scanner;
    uint32_t event = 0;
    for (char first; event < body->profile->event_count && (first = scanner_peek(scanner)); event++) {
        uint64_t last = costs[event];
        if (first == '.' && (!scanner->at[1] || scanner->at[1] == ' ')) {
            scanner->at++;
            costs[event] = 0;
            continue;
        }
        costs[event] = read_relative(scanner, last);
        if (first == '-' && (body->signed_costs || costs[event] > last)) {
            costs[event] = 0;
            body->now.has_negative_cost = true;
        } else if (first == '-') {
            body->now.has_relative_cost = true;
        }
    }
    for (; event < body->profile->event_count; event++)
        costs[event] = 0;
    if (scanner_peek(scanner))
        scanner_fail(scanner, "the line has more costs than `events:` names");
}

static void add_call(struct body *body, uint64_t offset)
{
    struct profile *profile = body->profile;
    uint32_t object = body->now.has_callee_object ? body->now.callee_object : body->now.object;
    uint32_t file = body->now.has_callee_file ? body->now.callee_file : body->now.file;
    struct edge edge = {.site = offset, .caller = body->now.function, .position = body->now.position};
    edge.callee = intern_function(body, body->now.callee.text, object, file);
    body->now.in_call = body->now.has_callee_object = body->now.has_callee_file = false;
    /* This caller is made up for other viewers, and was never part of the program. */
    if (!body->now.object && strcmp(profile_function(profile, edge.caller)->name, FORMAT_ROOT_CALLER) == 0)
        return;
    struct flat_call *call;
    /* A file with addresses has each call once, while Xdebug repeats a call each time that it is made. */
    if (body->instruction_index >= 0) {
        call = rows_add(&profile->flat_calls);
        *call = (struct flat_call){.edge = profile->edges.end, .nested = body->now.nested};
        *(struct edge *)rows_add(&profile->edges) = edge;
    } else {
        struct flat_call key = {.edge = rows_intern(&profile->edges, &edge), .nested = body->now.nested};
        call = rows_get(&profile->flat_calls, &key);
    }
    call->calls += body->now.calls;
    costs_add(call->costs, body->now.costs, profile->event_count);
}

static void add_cost(struct body *body, uint64_t offset)
{
    struct profile *profile = body->profile;
    struct flat_cost *cost = rows_at(&profile->flat_costs, profile->flat_costs.end - 1);
    if (cost->function != body->now.function || cost->position != body->now.position ||
        cost->offset != offset || cost->nested != body->now.nested) {
        cost = rows_add(&profile->flat_costs);
        cost->offset = offset;
        cost->function = body->now.function;
        cost->position = body->now.position;
        cost->nested = body->now.nested;
    }
    for (uint32_t event = 0; event < profile->event_count; event++) {
        cost->costs[event] += body->now.costs[event];
        if (__builtin_add_overflow(profile->totals[event], body->now.costs[event], &profile->totals[event]))
            scanner_fail(body->scanner, "the total of %s does not fit 64 bits", profile->events[event]);
    }
}

static void read_cost_line(struct body *body)
{
    struct scanner *scanner = body->scanner;
    struct profile *profile = body->profile;
    uint64_t *subpositions = body->now.subpositions;
    for (int index = 0; index < body->subposition_count; index++)
        subpositions[index] = read_relative(scanner, subpositions[index]);
    read_costs(body, body->now.costs);
    if (!body->now.function)
        scanner_fail(scanner, "a cost line comes before any fn= line");
    if (scanner->error)
        return;

    uint64_t offset = profile->has_addresses ? subpositions[body->instruction_index] : 0;
    uint64_t line = body->line_index >= 0 && subpositions[body->line_index] <= UINT32_MAX
                        ? subpositions[body->line_index]
                        : 0;
    const struct position *last = profile_position(profile, body->now.position);
    if (last->line != line || last->file != body->now.file)
        body->now.position = profile_intern_position(profile, body->now.file, line);
    struct function *function = profile_function(profile, body->now.function);
    if (!function->line && function->file == body->now.file)
        function->line = line;

    if (body->now.in_call)
        add_call(body, offset);
    else if (!costs_are_zero(body->now.costs, profile->event_count))
        add_cost(body, offset);
}

static bool take_key(struct scanner *scanner, const char *key)
{
    size_t length = strlen(key);
    if (strncmp(scanner->at, key, length) != 0)
        return false;
    scanner->at += length;
    return true;
}

void body_read_line(struct body *body)
{
    struct scanner *scanner = body->scanner;
    if (*scanner->at < 'a') {
        read_cost_line(body);
    } else if (body->now.in_call) {
        scanner_expected(scanner, "the cost line of the call");
    } else if (take_key(scanner, "cfn=")) {
        body->now.callee = read_name(body, NAME_FUNCTION);
    } else if (take_key(scanner, "calls=")) {
        if (!body->now.callee.text)
            scanner_fail(scanner, "calls= comes before any cfn= line");
        scanner_peek(scanner);
        body->now.calls = scanner_value(scanner);
        body->now.in_call = true;
    } else if (take_key(scanner, "fi=") || take_key(scanner, "fe=")) {
        body->now.file = read_name(body, NAME_FILE).id;
    } else if (take_key(scanner, "fl=")) {
        body->now.file = body->now.function_file = read_name(body, NAME_FILE).id;
    } else if (take_key(scanner, "fn=")) {
        struct name name = read_name(body, NAME_FUNCTION);
        body->now.file = body->now.function_file;
        body->now.function = intern_function(body, name.text, body->now.object, body->now.file);
        body->now.nested = name.nested;
        body->now.has_callee_object = body->now.has_callee_file = false;
        body->defined->data[body->now.function] = true;
    } else if (take_key(scanner, "cfi=") || take_key(scanner, "cfl=")) {
        body->now.callee_file = read_name(body, NAME_FILE).id;
        body->now.has_callee_file = true;
    } else if (take_key(scanner, "cob=")) {
        body->now.callee_object = read_name(body, NAME_OBJECT).id;
        body->now.has_callee_object = true;
    } else if (take_key(scanner, "ob=")) {
        body->now.object = read_name(body, NAME_OBJECT).id;
    } else if (take_key(scanner, "jfi=")) {
        read_name(body, NAME_FILE);
    } else if (take_key(scanner, "jfn=") || take_key(scanner, "frfn=")) {
        read_name(body, NAME_FUNCTION);
    } else if (!take_key(scanner, "jump=") && !take_key(scanner, "jcnd=") && !take_key(scanner, "rec=")) {
        scanner_expected(scanner, "a line of a Callgrind-format profile");
    }
}

/* Some producers leave out a callee's file or object. If only one defined function has the name, that is it.
 */
static void redirect_undefined_callees(struct body *body)
{
    struct profile *profile = body->profile;
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    for (uint32_t id = 1; id < profile->functions.end; id++) {
        char *name = (char *)profile_function(profile, id)->name;
        if (body->defined->data[id])
            g_hash_table_insert(by_name, name,
                                GUINT_TO_POINTER(g_hash_table_contains(by_name, name) ? 0 : id));
    }
    for (uint32_t id = 1; id < profile->edges.end; id++) {
        struct edge *edge = profile_edge(profile, id);
        if (body->defined->data[edge->callee])
            continue;
        uint32_t only =
            GPOINTER_TO_UINT(g_hash_table_lookup(by_name, profile_function(profile, edge->callee)->name));
        if (only)
            edge->callee = only;
    }
    rows_rekey(&profile->edges);
}

void body_end_part(struct body *body)
{
    if (body->now.in_call)
        scanner_fail(body->scanner, "the last call has no cost line");
    if (body->now.has_negative_cost)
        profile_warn(body->profile, "%s has negative costs, which are counted as 0", body->scanner->path);
    if (body->now.has_relative_cost)
        profile_warn(body->profile,
                     "%s has costs with a minus sign, which are read as relative to the line before",
                     body->scanner->path);
    redirect_undefined_callees(body);
}
