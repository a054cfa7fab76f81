/* One function per record kind. Every id is checked here, so the rest of the program can index with it. */
#include "profile/read/records.h"

#include <inttypes.h>

#include "profile/digests.h"
#include "profile/facts.h"
#include "profile/read/call_records.h"
#include "profile/read/clock_records.h"

/* From `offset` up to the next run, the function's code has this position or scope. */
struct run {
    uint64_t offset;
    uint32_t function, value;
};

void records_init(struct records *records, struct scanner *scanner, struct profile *profile)
{
    *records = (struct records){.scanner = scanner, .profile = profile};
    rows_init(&records->line_runs, sizeof(struct run), 0);
    rows_init(&records->scope_runs, sizeof(struct run), 0);
    call_records_init_waiting(&records->span_values);
}

void records_clear(struct records *records)
{
    rows_clear(&records->line_runs);
    rows_clear(&records->scope_runs);
    rows_clear(&records->span_values);
}

static const char *read_text(struct records *records, bool is_last)
{
    return profile_text(records->profile, scanner_text(records->scanner, is_last));
}

static uint32_t read_function_id(struct records *records)
{
    return scanner_id(records->scanner, &records->profile->functions, "function");
}

static uint32_t read_context_id(struct records *records)
{
    return scanner_id(records->scanner, &records->profile->contexts, "context");
}

static uint32_t read_position(struct records *records)
{
    uint32_t file = scanner_optional_id(records->scanner, &records->profile->files, "file");
    return profile_intern_position(records->profile, file, scanner_small_number(records->scanner));
}

static void read_version(struct records *records)
{
    uint64_t version = scanner_number(records->scanner);
    if (version > FORMAT_VERSION)
        scanner_fail(records->scanner,
                     "the profile has format version %" PRIu64
                     ", and this ctrace_annotate reads up to version %d",
                     version, FORMAT_VERSION);
}

static void read_object(struct records *records)
{
    struct object *object = rows_add(&records->profile->objects);
    object->build_id = read_text(records, false);
    if (object->build_id[strspn(object->build_id, "0123456789abcdefABCDEF")])
        scanner_fail(records->scanner, "the build-id is not hexadecimal");
    object->size = scanner_number(records->scanner);
    object->modified = scanner_number(records->scanner);
    object->path = read_text(records, true);
}

static void read_file(struct records *records)
{
    const char *path = read_text(records, true);
    *(const char **)rows_add(&records->profile->files) = path;
}

static void read_digests(struct records *records)
{
    const char *path = read_text(records, false), *digests = read_text(records, true);
    if (strlen(digests) % DIGEST_LENGTH)
        scanner_fail(records->scanner, "a line's digest is cut short");
    else
        digests_add(records->profile, path, digests);
}

static void read_function(struct records *records)
{
    struct scanner *scanner = records->scanner;
    struct function *function = rows_add(&records->profile->functions);
    const char *kind = scanner_text(scanner, false);
    while (function->kind < FUNCTION_PLACEHOLDER && strcmp(kind, profile_kind_name(function->kind)) != 0)
        function->kind++;
    if (function->kind == FUNCTION_PLACEHOLDER)
        scanner_fail(scanner, "unknown function kind '%.40s'", kind);
    function->object = scanner_optional_id(scanner, &records->profile->objects, "object");
    function->offset = scanner_hexadecimal(scanner);
    function->file = scanner_optional_id(scanner, &records->profile->files, "file");
    function->line = scanner_small_number(scanner);
    function->name = read_text(records, true);
}

static void read_lines(struct records *records)
{
    uint32_t function = read_function_id(records);
    while (scanner_has_field(records->scanner)) {
        uint64_t offset = scanner_hexadecimal(records->scanner);
        *(struct run *)rows_add(&records->line_runs) = (struct run){offset, function, read_position(records)};
    }
}

static void read_aliases(struct records *records)
{
    uint32_t function = read_function_id(records);
    g_autoptr(GString) names = g_string_new(NULL);
    while (scanner_has_field(records->scanner))
        g_string_append(g_string_append(names, names->len ? "\n" : ""),
                        scanner_text(records->scanner, false));
    profile_function(records->profile, function)->aliases = profile_text(records->profile, names->str);
}

static void read_scope(struct records *records)
{
    struct profile *profile = records->profile;
    struct scope scope = {.parent = scanner_optional_id(records->scanner, &profile->scopes, "scope")};
    scope.function = read_function_id(records);
    scope.position = read_position(records);
    if (profile_function(profile, scope.function)->kind != FUNCTION_INLINED)
        scanner_fail(records->scanner, "function %u is not an inlined one", scope.function);
    *(struct scope *)rows_add(&profile->scopes) = scope;
}

static void read_scopes(struct records *records)
{
    uint32_t function = read_function_id(records);
    while (scanner_has_field(records->scanner)) {
        uint64_t offset = scanner_hexadecimal(records->scanner);
        uint32_t scope = scanner_optional_id(records->scanner, &records->profile->scopes, "scope");
        *(struct run *)rows_add(&records->scope_runs) = (struct run){offset, function, scope};
    }
}

static void read_resolved(struct records *records)
{
    uint32_t object = scanner_id(records->scanner, &records->profile->objects, "object");
    profile_object(records->profile, object)->resolved = true;
}

static void read_thread(struct records *records)
{
    uint32_t number = scanner_small_number(records->scanner);
    struct thread *thread = rows_get(&records->profile->threads, &number);
    thread->instructions += scanner_number(records->scanner);
    thread->name = read_text(records, true);
}

static void read_edge(struct records *records)
{
    struct edge *edge = rows_add(&records->profile->edges);
    edge->caller = scanner_optional_id(records->scanner, &records->profile->functions, "function");
    edge->callee = read_function_id(records);
    edge->site = scanner_hexadecimal(records->scanner);
    edge->position = read_position(records);
    edge->flags = scanner_number(records->scanner) & (EDGE_TAIL | EDGE_SCANNED);
    if (profile_function(records->profile, edge->callee)->kind == FUNCTION_INLINED)
        scanner_fail(records->scanner, "an edge leads to the inlined function %u", edge->callee);
}

static void read_tree(struct records *records)
{
    records->thread = scanner_small_number(records->scanner);
}

static void read_context(struct records *records)
{
    struct scanner *scanner = records->scanner;
    struct profile *profile = records->profile;
    uint32_t id = profile->contexts.end;
    struct context *context = rows_add(&profile->contexts);
    uint64_t up = scanner_number(scanner);
    if (up >= id)
        scanner_fail(scanner, "context %u has no parent %" PRIu64 " contexts back", id, up);
    else if (up)
        context->parent = id - up;
    else
        *(struct context_root *)rows_add(&profile->roots) = (struct context_root){id, records->thread};
    context->edge = scanner_id(scanner, &profile->edges, "edge");
    context->calls = scanner_number(scanner);
    scanner_costs(scanner, context->self, profile->event_count);
}

static void read_loop(struct records *records)
{
    struct context_loop *loop = rows_add(&records->profile->loops);
    loop->context = read_context_id(records);
    loop->target = read_context_id(records);
}

static void read_folded(struct records *records)
{
    struct context_folded *folded = rows_add(&records->profile->folded);
    folded->context = read_context_id(records);
    folded->calls = scanner_number(records->scanner);
    scanner_costs(records->scanner, folded->costs, records->profile->event_count);
}

static void read_folded_edge(struct records *records)
{
    struct folded_edge *folded = rows_add(&records->profile->folded_edges);
    folded->edge = scanner_id(records->scanner, &records->profile->edges, "edge");
    folded->calls = scanner_number(records->scanner);
    scanner_costs(records->scanner, folded->costs, 3 * records->profile->event_count);
}

static void read_counter(struct records *records)
{
    struct scanner *scanner = records->scanner;
    struct profile *profile = records->profile;
    struct counter counter = {.function = read_function_id(records), .first_item = profile->items.end};
    while (scanner_has_field(scanner)) {
        uint64_t event = scanner_number(scanner);
        if (event >= profile->event_count)
            scanner_bad_id(scanner, event, "event");
        if (*scanner->at != ':') {
            scanner_expected(scanner, "':'");
            break;
        }
        scanner->at++;
        for (uint64_t offset = scanner_hexadecimal(scanner);;) {
            struct counter_item *item = rows_add(&profile->items);
            item->offset = offset;
            item->event = event;
            if (*scanner->at != ',')
                break;
            bool backwards = scanner->at[1] == '-';
            scanner->at += 1 + backwards;
            uint64_t step = scanner_number(scanner);
            offset += backwards ? -step : step;
        }
    }
    counter.item_count = profile->items.end - counter.first_item;
    *(struct counter *)rows_add(&profile->counters) = counter;
}

static void read_set(struct records *records)
{
    struct scanner *scanner = records->scanner;
    uint32_t context = scanner_optional_id(scanner, &records->profile->contexts, "context");
    while (scanner_has_field(scanner)) {
        struct set_entry *entry = rows_add(&records->profile->sets);
        entry->context = context;
        entry->counter = scanner_id(scanner, &records->profile->counters, "counter");
        entry->count = scanner_number(scanner);
    }
}

static void read_clock(struct records *records)
{
    records->clock_begin = scanner_number(records->scanner);
    records->clock_end = scanner_number(records->scanner);
}

static void read_note(struct records *records)
{
    const char *name = read_text(records, false);
    struct note *note = rows_get(&records->profile->notes, &name);
    note->count += scanner_number(records->scanner);
}

static void read_fact(struct records *records)
{
    const char *name = read_text(records, false);
    facts_add(records->profile, name, read_text(records, true));
}

static void read_span_values(struct records *records)
{
    call_records_read_span_values(records->scanner, records->profile, &records->span_values);
}

static void read_input(struct records *records)
{
    struct input *input = rows_add(&records->profile->inputs);
    input->pid = scanner_number(records->scanner);
    input->modified = scanner_number(records->scanner);
    for (uint32_t event = 0; event < records->profile->event_count; event++)
        input->totals[event] = scanner_number(records->scanner);
    input->path = read_text(records, false);
    input->command = read_text(records, true);
}

static void read_spread(struct records *records)
{
    struct spread *spread = rows_add(&records->profile->spreads);
    spread->function = read_function_id(records);
    spread->inputs = scanner_small_number(records->scanner);
    scanner_costs(records->scanner, spread->costs, SPREAD_LISTS * records->profile->event_count);
}

/* The most frequent kinds come first. */
static const struct record_kind {
    const char *name;
    /* Each kind has one of these. The second is for a record that needs nothing else of `struct records`. */
    void (*read)(struct records *records);
    void (*read_alone)(struct scanner *scanner, struct profile *profile);
    bool repeats; /* one line may hold several */
} kinds[] = {
    {"counter", .read = read_counter},
    {"context", .read = read_context, .repeats = true},
    {"set", .read = read_set, .repeats = true},
    {"edge", .read = read_edge, .repeats = true},
    {"function", .read = read_function},
    {"lines", .read = read_lines},
    {"loop", .read = read_loop, .repeats = true},
    {"folded", .read = read_folded, .repeats = true},
    {"folded-edge", .read = read_folded_edge, .repeats = true},
    {"scope", .read = read_scope, .repeats = true},
    {"scopes", .read = read_scopes},
    {"spread", .read = read_spread, .repeats = true},
    {"span", .read_alone = clock_records_read_span, .repeats = true},
    {"turn", .read_alone = clock_records_read_turn, .repeats = true},
    {"syscall", .read_alone = clock_records_read_syscall},
    {"span-values", .read = read_span_values},
    {"call-costs", .read_alone = call_records_read_costs, .repeats = true},
    {"slow-call", .read_alone = call_records_read_slow_call},
    {"mark", .read_alone = clock_records_read_mark},
    {"mark-stack", .read_alone = clock_records_read_mark_stack},
    {"heap-size", .read_alone = clock_records_read_heap_size, .repeats = true},
    {"heap", .read_alone = clock_records_read_heap},
    {"file", .read = read_file},
    {"digests", .read = read_digests},
    {"aliases", .read = read_aliases},
    {"object", .read = read_object},
    {"resolved", .read = read_resolved, .repeats = true},
    {"thread", .read = read_thread},
    {"tree", .read = read_tree},
    {"input", .read = read_input},
    {"note", .read = read_note},
    {"fact", .read = read_fact},
    {"timeline", .read_alone = clock_records_read_timeline},
    {"clock", .read = read_clock},
    {"version", .read = read_version},
};

static void read_record(struct records *records, const struct record_kind *kind)
{
    if (kind->read)
        kind->read(records);
    else
        kind->read_alone(records->scanner, records->profile);
}

void records_read_line(struct records *records)
{
    struct scanner *scanner = records->scanner;
    const char *name = scanner_text(scanner, false);
    const struct record_kind *kind = kinds;
    while (strcmp(kind->name, name) != 0)
        if (++kind == kinds + G_N_ELEMENTS(kinds))
            return;
    read_record(records, kind);
    while (kind->repeats && scanner_peek(scanner) == ';') {
        scanner->at++;
        read_record(records, kind);
    }
    if (scanner_peek(scanner))
        scanner_expected(scanner, "the end of the record");
}

static uint32_t run_value(const struct rows *runs, const uint32_t *starts, uint32_t function, uint64_t offset)
{
    const struct run *all = rows_at(runs, 0);
    uint32_t low = starts[function], high = starts[function + 1];
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (all[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low > starts[function] ? all[low - 1].value : 0;
}

static uint32_t *index_runs(struct records *records, struct rows *runs)
{
    uint32_t *starts = rows_group(runs, offsetof(struct run, function), records->profile->functions.end);
    for (uint32_t id = 2; id < runs->end; id++) {
        const struct run *run = rows_at(runs, id);
        if (run->function == run[-1].function && run->offset < run[-1].offset)
            scanner_fail(records->scanner, "the offsets of function %u do not increase", run->function);
    }
    return starts;
}

static void add_to_totals(struct records *records, const uint64_t *costs)
{
    struct profile *profile = records->profile;
    for (uint32_t event = 0; event < profile->event_count; event++)
        if (__builtin_add_overflow(profile->totals[event], costs[event], &profile->totals[event]))
            scanner_fail(records->scanner, "the total of %s does not fit 64 bits", profile->events[event]);
}

void records_finish(struct records *records)
{
    struct profile *profile = records->profile;
    g_autofree uint32_t *lines = index_runs(records, &records->line_runs);
    g_autofree uint32_t *scopes = index_runs(records, &records->scope_runs);
    for (uint32_t id = 1; id < profile->counters.end; id++) {
        const struct counter *counter = profile_counter(profile, id);
        uint32_t function = counter->function;
        if (lines[function] == lines[function + 1] && scopes[function] == scopes[function + 1])
            continue;
        for (uint32_t index = 0; index < counter->item_count; index++) {
            struct counter_item *item = profile_item(profile, counter->first_item + index);
            item->position = run_value(&records->line_runs, lines, function, item->offset);
            item->scope = run_value(&records->scope_runs, scopes, function, item->offset);
        }
    }
    for (uint32_t id = 1; id < profile->edges.end; id++) {
        struct edge *edge = profile_edge(profile, id);
        if (edge->site)
            edge->scope = run_value(&records->scope_runs, scopes, edge->caller, edge->site);
    }
    for (uint32_t id = 1; id < profile->contexts.end; id++)
        add_to_totals(records, profile_context(profile, id)->self);
    for (uint32_t id = 1; id < profile->folded.end; id++)
        add_to_totals(records, ((struct context_folded *)rows_at(&profile->folded, id))->costs);
    call_records_finish(profile, &records->span_values);
    profile->has_paths = profile->has_addresses = true;
}
