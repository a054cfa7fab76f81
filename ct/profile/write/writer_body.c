/* The body shows real functions only. A label's cost stays with the function that pushed it. */
#include "profile/write/writer.h"

#include <inttypes.h>

#include "profile/analysis/analysis.h"
#include "profile/costs.h"
#include "profile/paths.h"

/* A cost line, or a call if it has a callee. Function 0 stands for FORMAT_ROOT_CALLER. */
struct entry {
    uint64_t offset;
    uint32_t function, position, callee, nested;
    uint64_t calls;
    uint64_t costs[];
};

enum name_kind { NAME_OBJECT, NAME_FILE, NAME_FUNCTION, NAME_KINDS };

struct body_writer {
    FILE *out;
    struct profile *profile;
    struct rows entries;
    bool *is_defined[NAME_KINDS];
    bool *needs_object; /* by function: it is a root with a namesake */
    bool with_offsets;
};

static void add_entry(struct body_writer *writer, const struct entry *key, const uint64_t *costs)
{
    struct entry *entry = rows_get(&writer->entries, key);
    entry->calls += key->calls;
    costs_add(entry->costs, costs, writer->profile->event_count);
}

static void add_call(struct body_writer *writer, uint32_t edge_id, bool nested, uint64_t calls,
                     const uint64_t *costs)
{
    const struct edge *edge = profile_edge(writer->profile, edge_id);
    if (!calls && costs_are_zero(costs, writer->profile->event_count))
        return;
    if (profile_function(writer->profile, edge->callee)->kind != FUNCTION_LABEL)
        add_entry(writer,
                  &(struct entry){writer->with_offsets ? edge->site : 0, edge->caller, edge->position,
                                  edge->callee, nested, calls},
                  costs);
}

static void collect_flat(struct body_writer *writer)
{
    const struct profile *profile = writer->profile;
    for (uint32_t id = 1; id < profile->flat_costs.end; id++) {
        const struct flat_cost *cost = rows_at(&profile->flat_costs, id);
        add_entry(writer,
                  &(struct entry){writer->with_offsets ? cost->offset : 0, cost->function, cost->position, 0,
                                  cost->nested, 0},
                  cost->costs);
    }
    for (uint32_t id = 1; id < profile->flat_calls.end; id++) {
        const struct flat_call *call = rows_at(&profile->flat_calls, id);
        add_call(writer, call->edge, call->nested, call->calls, call->costs);
    }
}

static void collect_counters(struct body_writer *writer)
{
    const struct profile *profile = writer->profile;
    g_autofree uint64_t *counts = rows_allocate(profile->counters.end, sizeof *counts);
    for (uint32_t id = 1; id < profile->sets.end; id++) {
        const struct set_entry *entry = rows_at(&profile->sets, id);
        counts[entry->counter] += entry->count;
    }
    for (uint32_t id = 1; id < profile->counters.end; id++) {
        const struct counter *counter = profile_counter(profile, id);
        for (uint32_t index = 0; counts[id] && index < counter->item_count; index++) {
            const struct counter_item *item = profile_item(profile, counter->first_item + index);
            struct entry key = {.offset = writer->with_offsets ? item->offset : 0,
                                .function = counter->function,
                                .position = item->position};
            ((struct entry *)rows_get(&writer->entries, &key))->costs[item->event] += counts[id];
        }
    }
}

/* A call's cost counts only where its callee is not already on the path. */
static void collect_calls(struct body_writer *writer)
{
    static const uint64_t nothing[PROFILE_MAX_EVENTS];
    struct profile *profile = writer->profile;
    struct analysis *analysis = analysis_new(profile, &(struct filter){.real_frames = true}, NULL);
    const struct tree *tree = analysis_site_tree(analysis);
    g_autofree uint32_t *node_edges = rows_allocate(tree->nodes.end, sizeof *node_edges);
    g_autofree uint32_t *subtree_ends = rows_allocate(profile->functions.end, sizeof *subtree_ends);
    for (uint32_t id = 1; id < profile->contexts.end; id++)
        node_edges[analysis_context_node(analysis, id)] = profile_context(profile, id)->edge;
    for (uint32_t id = 1; id < tree->nodes.end; id++) {
        const struct node *node = tree_node(tree, id);
        if (node->flags & NODE_FOLDED)
            continue;
        bool is_outermost = id >= subtree_ends[node->function];
        if (is_outermost)
            subtree_ends[node->function] = node->end;
        add_call(writer, node_edges[id], false, node->calls,
                 is_outermost ? tree_inclusive(tree, id) : nothing);
    }
    for (uint32_t id = 1; id < profile->folded_edges.end; id++) {
        const struct folded_edge *folded = rows_at(&profile->folded_edges, id);
        add_call(writer, folded->edge, false, folded->calls, folded->costs + profile->event_count);
    }
    analysis_free(analysis);
}

struct namesakes {
    const char *name;
    uint32_t file; /* the end of the key */
    uint32_t count;
};

static struct namesakes *namesakes_of(struct rows *all, const struct function *function)
{
    return rows_get(all, &(struct namesakes){function->name, function->file, 0});
}

/* See FORMAT_ROOT_CALLER. Each root has been collected as a call from function 0, which only some need. */
static void sort_out_roots(struct body_writer *writer)
{
    const struct profile *profile = writer->profile;
    struct rows namesakes, *entries = &writer->entries;
    rows_init(&namesakes, sizeof(struct namesakes), offsetof(struct namesakes, count));
    for (uint32_t id = 1; id < profile->functions.end; id++)
        if (profile_function(profile, id)->kind != FUNCTION_INLINED)
            namesakes_of(&namesakes, profile_function(profile, id))->count++;
    g_autofree bool *is_called = rows_allocate(profile->functions.end, sizeof *is_called);
    for (uint32_t id = 1; id < entries->end; id++) {
        const struct entry *entry = rows_at(entries, id);
        is_called[entry->callee] |= entry->function != 0;
    }
    uint32_t kept = 1;
    for (uint32_t id = 1; id < entries->end; id++) {
        const struct entry *entry = rows_at(entries, id);
        const struct function *callee = profile_function(profile, entry->callee);
        if (!entry->function)
            writer->needs_object[entry->callee] =
                callee->object && namesakes_of(&namesakes, callee)->count > 1;
        if (entry->function || is_called[entry->callee])
            memmove(rows_at(entries, kept++), entry, entries->row_size);
    }
    entries->end = kept;
    rows_rekey(entries);
    rows_clear(&namesakes);
}

void writer_write_name(FILE *out, const char *name)
{
    for (; *name; name++)
        if (format_escapes_in_name(*name))
            fprintf(out, "\\x%02x", *name);
        else
            putc_unlocked(*name, out);
}

void writer_write_costs(FILE *out, const uint64_t *costs, size_t count)
{
    for (size_t index = 0; index < count; index++)
        fprintf(out, " %" PRIu64, costs[index]);
}

static void write_key(struct body_writer *writer, const char *key, enum name_kind kind, size_t number,
                      const char *name, const char *suffix)
{
    fprintf(writer->out, "%s=(%zu)", key, number + 1);
    if (!writer->is_defined[kind][number]) {
        writer->is_defined[kind][number] = true;
        fputc(' ', writer->out);
        writer_write_name(writer->out, *name ? name : "???");
        writer_write_name(writer->out, suffix);
    }
    fputc('\n', writer->out);
}

static void write_file(struct body_writer *writer, const char *key, uint32_t file)
{
    write_key(writer, key, NAME_FILE, file, profile_file(writer->profile, file), "");
}

static void write_function(struct body_writer *writer, uint32_t id, bool is_callee, bool nested)
{
    const struct function *function = profile_function(writer->profile, id);
    const char *object = profile_object(writer->profile, function->object)->path;
    g_autofree char *suffix =
        writer->needs_object[id] ? g_strconcat("@", paths_base_name(object), NULL) : NULL;
    write_key(writer, is_callee ? "cob" : "ob", NAME_OBJECT, function->object, object, "");
    write_file(writer, is_callee ? "cfi" : "fl", function->file);
    write_key(writer, is_callee ? "cfn" : "fn", NAME_FUNCTION, 2 * (size_t)id + nested,
              id ? function->name : FORMAT_ROOT_CALLER,
              nested   ? "'2"
              : suffix ? suffix
                       : "");
}

static void write_entries(struct body_writer *writer)
{
    const struct profile *profile = writer->profile;
    g_free(rows_group(&writer->entries, offsetof(struct entry, nested), 2));
    g_free(rows_group(&writer->entries, offsetof(struct entry, function), profile->functions.end));
    uint32_t file = 0;
    for (uint32_t id = 1; id < writer->entries.end; id++) {
        const struct entry *entry = rows_at(&writer->entries, id),
                           *previous = rows_at(&writer->entries, id - 1);
        const struct position *position = profile_position(profile, entry->position);
        uint32_t home = profile_function(profile, entry->function)->file;
        if (id == 1 || entry->function != previous->function || entry->nested != previous->nested) {
            fputc('\n', writer->out);
            write_function(writer, entry->function, false, entry->nested);
            file = home;
        }
        if (position->file && position->file != file) {
            file = position->file;
            write_file(writer, file == home ? "fe" : "fi", file);
        }
        if (entry->callee) {
            /* callgrind_annotate takes the cost of a call with no count for the caller's own. */
            uint64_t calls = profile->has_paths ? MAX(entry->calls, 1) : entry->calls;
            write_function(writer, entry->callee, true, false);
            const struct function *callee = profile_function(profile, entry->callee);
            fprintf(writer->out, "calls=%" PRIu64 " ", calls);
            if (writer->with_offsets)
                fprintf(writer->out, "0x%" PRIx64 " ", profile->has_paths ? callee->offset : 0);
            fprintf(writer->out, "%u\n", callee->line);
        }
        if (writer->with_offsets)
            fprintf(writer->out, "0x%" PRIx64 " ", entry->offset);
        fprintf(writer->out, "%u", position->line);
        writer_write_costs(writer->out, entry->costs, profile->event_count);
        fputc('\n', writer->out);
    }
}

void writer_write_body(FILE *out, struct profile *profile)
{
    struct body_writer writer = {
        .out = out, .profile = profile, .with_offsets = writer_gives_offsets(profile)};
    rows_init(&writer.entries, sizeof(struct entry) + profile->event_count * sizeof(uint64_t),
              offsetof(struct entry, calls));
    writer.needs_object = rows_allocate(profile->functions.end, sizeof(bool));
    if (profile->has_paths) {
        collect_counters(&writer);
        collect_calls(&writer);
        sort_out_roots(&writer);
    } else {
        collect_flat(&writer);
    }
    writer.is_defined[NAME_OBJECT] = rows_allocate(profile->objects.end, sizeof(bool));
    writer.is_defined[NAME_FILE] = rows_allocate(profile->files.end, sizeof(bool));
    writer.is_defined[NAME_FUNCTION] = rows_allocate(profile->functions.end, 2 * sizeof(bool));
    write_entries(&writer);
    for (int kind = 0; kind < NAME_KINDS; kind++)
        g_free(writer.is_defined[kind]);
    g_free(writer.needs_object);
    rows_clear(&writer.entries);
}
