/* Sets up the tables of a profile, and says which bytes of each row are its key. */
#include "profile/profile.h"

#include "profile/costs.h"

#define KEY_THROUGH(type, member) (offsetof(struct type, member) + sizeof(((struct type *)0)->member))
#define INIT(table, type, last_key, lists)                                                                   \
    rows_init(&profile->table, sizeof(struct type) + sizeof(uint64_t) * (lists)*profile->event_count,        \
              KEY_THROUGH(type, last_key))

struct profile *profile_new(void)
{
    struct profile *profile = g_new0(struct profile, 1);
    profile->strings = g_string_chunk_new(1 << 14);
    profile->descriptions = g_ptr_array_new();
    profile->definitions = g_ptr_array_new();
    profile->warnings = g_ptr_array_new();
    const char *empty = profile_text(profile, "");
    profile->creator = profile->command = empty;

    INIT(objects, object, modified, 0);
    INIT(functions, function, kind, 0);
    INIT(positions, position, line, 0);
    INIT(scopes, scope, position, 0);
    INIT(edges, edge, scope, 0);
    INIT(roots, context_root, context, 0);
    INIT(loops, context_loop, target, 0);
    INIT(counters, counter, function, 0);
    INIT(items, counter_item, event, 0);
    INIT(sets, set_entry, counter, 0);
    INIT(threads, thread, number, 0);
    INIT(marks, mark, clock, 0);
    rows_init(&profile->intervals, sizeof(struct interval), 0);
    INIT(call_bins, call_bin, index, 0);
    rows_init(&profile->slow_calls, sizeof(struct slow_call), 0);
    INIT(notes, note, name, 0);
    INIT(facts, fact, value, 0);
    INIT(digests, file_digests, path, 0);
    INIT(heap_dumps, heap_dump, live, 0);
    INIT(heap_sizes, heap_size, clock, 0);
    rows_init(&profile->files, sizeof(char *), sizeof(char *));

    *(const char **)rows_at(&profile->files, 0) = empty;
    *profile_object(profile, 0) = (struct object){.path = empty, .build_id = empty};
    profile_function(profile, 0)->name = empty;
    return profile;
}

void profile_set_events(struct profile *profile, const char *const *names, uint32_t count)
{
    g_assert(profile->event_count == 0 && count > 0 && count <= PROFILE_MAX_EVENTS);
    profile->event_count = count;
    for (uint32_t event = 0; event < count; event++)
        profile->events[event] = profile_text(profile, names[event]);
    INIT(contexts, context, edge, 1);
    INIT(folded, context_folded, context, 1);
    INIT(folded_edges, folded_edge, edge, 3);
    INIT(flat_costs, flat_cost, nested, 1);
    INIT(flat_calls, flat_call, nested, 1);
    INIT(parts, part, thread, 1);
    INIT(inputs, input, path, 1);
    INIT(spreads, spread, function, SPREAD_LISTS);
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    struct rows *tables[] = {
        &profile->objects,    &profile->files,      &profile->functions, &profile->positions,
        &profile->scopes,     &profile->edges,      &profile->contexts,  &profile->roots,
        &profile->loops,      &profile->folded,     &profile->items,     &profile->folded_edges,
        &profile->counters,   &profile->sets,       &profile->threads,   &profile->parts,
        &profile->flat_costs, &profile->flat_calls, &profile->inputs,    &profile->marks,
        &profile->notes,      &profile->spreads,    &profile->intervals, &profile->facts,
        &profile->heap_dumps, &profile->heap_sizes, &profile->call_bins, &profile->slow_calls,
        &profile->digests,
    };
    for (size_t table = 0; table < G_N_ELEMENTS(tables); table++)
        rows_clear(tables[table]);
    g_ptr_array_unref(profile->descriptions);
    g_ptr_array_unref(profile->definitions);
    g_ptr_array_unref(profile->warnings);
    g_string_chunk_free(profile->strings);
    g_free(profile);
}

int profile_find_event(const struct profile *profile, const char *name)
{
    for (uint32_t event = 0; event < profile->event_count; event++)
        if (strcmp(profile->events[event], name) == 0)
            return event;
    return -1;
}

char *profile_join_events(const struct profile *profile)
{
    const char *names[PROFILE_MAX_EVENTS + 1] = {0};
    memcpy(names, profile->events, profile->event_count * sizeof *names);
    return g_strjoinv(" ", (char **)names);
}

const char *profile_text(struct profile *profile, const char *text)
{
    return g_string_chunk_insert_const(profile->strings, text);
}

uint32_t profile_intern_file(struct profile *profile, const char *path)
{
    if (!*path || strcmp(path, "???") == 0)
        return 0;
    path = profile_text(profile, path);
    return rows_intern(&profile->files, &path);
}

uint32_t profile_intern_position(struct profile *profile, uint32_t file, uint32_t line)
{
    return file && line ? rows_intern(&profile->positions, &(struct position){file, line}) : 0;
}

uint32_t profile_intern_function(struct profile *profile, const struct function *function)
{
    uint32_t id = rows_intern(&profile->functions, function);
    if (!profile_function(profile, id)->file)
        *profile_function(profile, id) = *function;
    return id;
}

void profile_add_once(struct profile *profile, GPtrArray *list, const char *text)
{
    text = profile_text(profile, text);
    if (list->len < PROFILE_MAX_REMARKS && !g_ptr_array_find(list, text, NULL))
        g_ptr_array_add(list, (char *)text);
}

void profile_warn(struct profile *profile, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    profile_add_once(profile, profile->warnings, text);
}

uint64_t profile_note(const struct profile *profile, const char *name)
{
    for (uint32_t id = 1; id < profile->notes.end; id++) {
        const struct note *note = rows_at(&profile->notes, id);
        if (strcmp(note->name, name) == 0)
            return note->count;
    }
    return 0;
}

uint64_t profile_folded(const struct profile *profile, uint64_t *costs)
{
    uint64_t calls = 0;
    memset(costs, 0, profile->event_count * sizeof *costs);
    for (uint32_t id = 1; id < profile->folded.end; id++) {
        const struct context_folded *folded = rows_at(&profile->folded, id);
        calls += folded->calls;
        costs_add(costs, folded->costs, profile->event_count);
    }
    return calls;
}

bool profile_spread(struct profile *profile, uint32_t function, enum spread_list list, uint64_t *costs)
{
    uint32_t id = rows_find(&profile->spreads, &function);
    const struct spread *spread = rows_at(&profile->spreads, id);
    bool is_minimum = list == SPREAD_SELF_MINIMUM || list == SPREAD_INCLUSIVE_MINIMUM;
    bool is_zero = is_minimum && spread->inputs < profile->inputs.end - 1;
    for (uint32_t event = 0; event < profile->event_count; event++)
        costs[event] = is_zero ? 0 : spread->costs[list * profile->event_count + event];
    return id != 0;
}

bool profile_is_nameless(const struct profile *profile, uint32_t function)
{
    char suffix[24];
    g_snprintf(suffix, sizeof suffix, "+0x%" G_GINT64_MODIFIER "x",
               profile_function(profile, function)->offset);
    return g_str_has_suffix(profile_function(profile, function)->name, suffix);
}

const char *profile_kind_name(enum function_kind kind)
{
    static const char *const names[] = {FORMAT_KIND_CODE,  FORMAT_KIND_GENERATED, FORMAT_KIND_ROOT,
                                        FORMAT_KIND_LABEL, FORMAT_KIND_INLINED,   "placeholder"};
    return names[kind];
}
