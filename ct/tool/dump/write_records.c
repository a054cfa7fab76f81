#include "tool/dump/write_records.h"

#include "tool/code/objects.h"
#include "tool/follow/threads.h"
#include "tool/run/features.h"
#include "tool/run/state.h"

void records_begin(Records *records, const char *kind)
{
    output_string(records->out, "\n#ct ");
    output_string(records->out, kind);
    records->open_kind = NULL;
}

void records_pack(Records *records, const char *kind, uint64_t first)
{
    bool joins = records->open_kind == kind && records->on_line++ < FORMAT_RECORDS_PER_LINE;
    if (!joins) {
        records_begin(records, kind);
        records->open_kind = kind;
        records->on_line = 1;
    }
    output_number(records->out, joins ? ';' : ' ', first);
}

static bool is_defined(const Records *records, const DumpId *dump)
{
    return dump->part == records->part->serial;
}

static void define(const Records *records, DumpId *dump, uint32_t *count)
{
    *dump = (DumpId){records->part->serial, ++*count};
}

static uint32_t records_object(Records *records, Object *object)
{
    if (object && !is_defined(records, &object->dump)) {
        define(records, &object->dump, &records->objects);
        records_begin(records, "object");
        output_field(records->out, object->elf.build_id, false);
        output_number(records->out, ' ', object->size);
        output_number(records->out, ' ', object->modified);
        output_field(records->out, object->path, true);
    }
    return object ? object->dump.id : 0;
}

uint32_t records_file(Records *records, uint32_t file)
{
    SourceFile *source = file ? objects_source_file(file) : NULL;
    if (source && !is_defined(records, &source->dump)) {
        define(records, &source->dump, &records->files);
        records_begin(records, "file");
        output_field(records->out, source->path, true);
    }
    return source ? source->dump.id : 0;
}

static void write_aliases(Records *records, const Function *function)
{
    if (!function->aliases.count)
        return;
    records_begin(records, "aliases");
    output_number(records->out, ' ', function->dump.id);
    for (size_t i = 0; i < function->aliases.count; i++)
        output_field(records->out, function->aliases.items[i], false);
}

uint32_t records_function(Records *records, Function *function)
{
    static const char *const kinds[] = {[FUNCTION_CODE] = " " FORMAT_KIND_CODE,
                                        [FUNCTION_GENERATED] = " " FORMAT_KIND_GENERATED,
                                        [FUNCTION_STUB] = " " FORMAT_KIND_CODE,
                                        [FUNCTION_ROOT] = " " FORMAT_KIND_ROOT,
                                        [FUNCTION_LABEL] = " " FORMAT_KIND_LABEL};
    if (function && !is_defined(records, &function->dump)) {
        uint32_t object = records_object(records, function->object),
                 file = records_file(records, function->line.file);
        define(records, &function->dump, &records->functions);
        records_begin(records, "function");
        output_string(records->out, kinds[function->kind]);
        output_number(records->out, ' ', object);
        output_hex(records->out, ' ', function->offset.value);
        output_number(records->out, ' ', file);
        output_number(records->out, ' ', function->line.line);
        output_field(records->out, function->name, true);
        write_aliases(records, function);
    }
    return function ? function->dump.id : 0;
}

static void define_edge(Records *records, Edge *edge)
{
    uint32_t caller = records_function(records, edge->caller),
             callee = records_function(records, edge->callee);
    uint32_t file = records_file(records, edge->line.file);
    define(records, &edge->dump, &records->edges);
    records_pack(records, "edge", caller);
    output_number(records->out, ' ', callee);
    output_hex(records->out, ' ', edge->site.value);
    output_number(records->out, ' ', file);
    output_number(records->out, ' ', edge->line.line);
    output_number(records->out, ' ', edge->flags);
}

static void write_threads(Records *records)
{
    const Thread *only = records->part->thread;
    for (size_t i = 0; i < (only ? 1 : threads_count()); i++) {
        const Thread *thread = only ? only : threads_by_index(i);
        if (only || thread->instructions || thread->stack) {
            records_begin(records, "thread");
            output_number(records->out, ' ', thread->number);
            output_number(records->out, ' ', thread->instructions);
            output_field(records->out, thread->name, true);
        }
    }
}

static void write_contexts(Records *records)
{
    const Part *part = records->part;
    const Tree *tree = &recorder.tree;
    for (size_t i = 0; i < part->context_count; i++) {
        Edge *edge = tree_edge(tree, &tree->contexts[part->contexts[i]]);
        if (!is_defined(records, &edge->dump))
            define_edge(records, edge);
    }

    uint32_t trunk = 0;
    for (size_t i = 0; i < part->context_count; i++) {
        uint32_t id = part->contexts[i], parent = tree->details[id].parent;
        bool is_root = !tree->details[parent].parent;
        if (is_root && parent != trunk) {
            trunk = parent;
            records_begin(records, "tree");
            output_number(records->out, ' ', tree_trunk(tree, trunk)->thread);
        }
        part->context_ids[id] = i + 1;
        records_pack(records, "context", is_root ? 0 : i + 1 - part->context_ids[parent]);
        output_number(records->out, ' ', tree_edge(tree, &tree->contexts[id])->dump.id);
        output_number(records->out, ' ', tree->contexts[id].calls);
        uint64_t costs[MAX_EVENTS];
        for (uint32_t event = 0; event < tree->event_count; event++)
            costs[event] = *tree_self(tree, id, event);
        output_costs(records->out, costs, tree->event_count);
    }

    for (size_t i = 0; i < part->context_count; i++) {
        const Context *context = &tree->contexts[part->contexts[i]];
        if (context->plane == PLANE_LOOP && part->context_ids[context->child]) {
            records_pack(records, "loop", i + 1);
            output_number(records->out, ' ', part->context_ids[context->child]);
        }
    }
}

static void write_folded(Records *records)
{
    const Part *part = records->part;
    const Tree *tree = &recorder.tree;
    for (size_t i = 0; i < part->context_count; i++) {
        const uint64_t *folded = tree_folded(tree, part->contexts[i]);
        uint64_t any = 0;
        for (uint32_t field = 0; field <= tree->event_count; field++)
            any |= folded[field];
        if (any) {
            records_pack(records, "folded", i + 1);
            output_costs(records->out, folded, tree->event_count + 1);
        }
    }
    for (size_t i = 0; i < part->nodes->nodes.count; i++) {
        for (const Arc *arc = part->nodes->nodes.items[i]->arcs; arc; arc = arc->next) {
            if (!arc->folded)
                continue;
            if (!is_defined(records, &arc->edge->dump))
                define_edge(records, arc->edge);
            records_pack(records, "folded-edge", arc->edge->dump.id);
            output_number(records->out, ' ', arc->folded->calls);
            for (size_t field = 0; field < (size_t)SUM_OUTER_NODE * tree->event_count; field++)
                output_number(records->out, ' ', arc->folded->costs[field]);
        }
    }
}

static void define_counter(Records *records, Counter *counter)
{
    Output *out = records->out;
    uint32_t function = records_function(records, counter->function);
    array_push(&records->counters, counter);
    counter->dump = (DumpId){records->part->serial, records->counters.count};
    records_begin(records, "counter");
    output_number(out, ' ', function);

    uint32_t events_left = 0;
    for (uint32_t i = 0; i < counter->term_count; i++)
        events_left |= 1U << counter->terms[i].event;
    for (; events_left; events_left &= events_left - 1) {
        uint32_t event = __builtin_ctz(events_left);
        const Term *last = NULL;
        for (const Term *term = counter->terms; term < counter->terms + counter->term_count; term++) {
            if (term->event != event)
                continue;
            if (!last) {
                output_number(out, ' ', event);
                output_hex(out, ':', counter->start.value + term->distance);
            } else if (term->distance >= last->distance) {
                output_number(out, ',', term->distance - last->distance);
            } else {
                output_char(out, ',');
                output_number(out, '-', last->distance - term->distance);
            }
            last = term;
        }
    }
}

static void write_set(Records *records, const CounterSet *set)
{
    static ARRAY(uint64_t) counts;
    counts.count = 0;
    Counter **counters = set->function->counters.items;
    for (size_t i = 0; i < set->function->counters.count; i++) {
        array_push(&counts, counter_set_count(set, i));
        if (counts.items[i] && !is_defined(records, &counters[i]->dump))
            define_counter(records, counters[i]);
    }
    bool begun = false;
    for (size_t i = 0; i < counts.count; i++) {
        if (!counts.items[i])
            continue;
        if (!begun)
            records_pack(records, "set", records->part->context_ids[set->context]);
        begun = true;
        output_number(records->out, ' ', counters[i]->dump.id);
        output_number(records->out, ' ', counts.items[i]);
    }
}

static void write_single_counts(Records *records, const Node *node)
{
    for (size_t i = 0; i < node->single_counts.count; i++) {
        const SingleCount *single = &node->single_counts.items[i];
        if (!is_defined(records, &single->counter->dump))
            define_counter(records, single->counter);
        records_pack(records, "set", records->part->context_ids[single->context]);
        output_number(records->out, ' ', single->counter->dump.id);
        output_number(records->out, ' ', single->count);
    }
}

typedef struct {
    uintptr_t offset;
    SourceLine line;
} Place;

static Int compare_places(const void *left, const void *right)
{
    const Place *a = left, *b = right;
    return a->offset < b->offset ? -1 : a->offset > b->offset;
}

static bool same_line(SourceLine a, SourceLine b)
{
    return a.file == b.file && a.line == b.line;
}

static void write_lines(Records *records, Function *function)
{
    static ARRAY(Place) places;
    places.count = 0;
    bool has_lines = false;
    for (size_t i = 0; i < function->counters.count; i++) {
        const Counter *counter = function->counters.items[i];
        for (uint32_t j = 0; is_defined(records, &counter->dump) && j < counter->term_count; j++) {
            const Term *term = &counter->terms[j];
            if (j && same_line(term->line, term[-1].line) && term->distance >= term[-1].distance)
                continue;
            array_push(&places, (Place){counter->start.value + term->distance, term->line});
            has_lines |= records_file(records, term->line.file);
        }
    }
    if (!has_lines)
        return;
    VG_(ssort)(places.items, places.count, sizeof(Place), compare_places);
    records_begin(records, "lines");
    output_number(records->out, ' ', function->dump.id);
    for (const Place *place = places.items; place < places.items + places.count; place++) {
        if (place > places.items && same_line(place->line, place[-1].line))
            continue;
        output_hex(records->out, ' ', place->offset);
        output_number(records->out, ' ', records_file(records, place->line.file));
        output_number(records->out, ' ', place->line.line);
    }
}

static void write_counters(Records *records)
{
    const NodeGroup *group = records->part->nodes;
    for (size_t i = 0; i < group->nodes.count; i++) {
        for (const CounterSet *set = &group->nodes.items[i]->shared; set; set = set->next)
            write_set(records, set);
        write_single_counts(records, group->nodes.items[i]);
    }

    bool *done = host_allocate(records->functions + 1);
    for (size_t i = 0; i < records->counters.count; i++) {
        Function *function = records->counters.items[i]->function;
        if (!done[function->dump.id])
            write_lines(records, function);
        done[function->dump.id] = true;
    }
    host_release(done);
}

void records_note(Records *records, const char *name, uint64_t count)
{
    if (records->part->is_first)
        records_own_note(records, name, count);
}

void records_own_note(Records *records, const char *name, uint64_t count)
{
    if (!count)
        return;
    records_begin(records, "note");
    output_field(records->out, name, false);
    output_number(records->out, ' ', count);
}

void records_fact(Records *records, const char *name, const char *value)
{
    records_begin(records, "fact");
    output_field(records->out, name, false);
    output_field(records->out, value, true);
}

void write_records(Records *records)
{
    const Part *part = records->part;
    records_begin(records, "version");
    output_number(part->out, ' ', FORMAT_VERSION);
    records_begin(records, "clock");
    output_number(part->out, ' ', part->clock_begin);
    output_number(part->out, ' ', recorder.clock);
    records_note(records, NOTE_FOLDS, recorder.tree.folds);
    records_note(records, NOTE_UNTRACED_EXEC, part->untraced_exec);

    write_threads(records);
    write_contexts(records);
    if (recorder.tree.folds)
        write_folded(records);
    write_counters(records);
    FEATURES_CALL(write, records);
}
