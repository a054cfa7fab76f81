#include "tool/dump/write_scopes.h"

#include "tool/code/inlined.h"
#include "tool/run/state.h"

/* An instruction or a call site that the part has. */
typedef struct {
    uintptr_t offset;
    Function *function;
} Place;

typedef ARRAY(Place) Places;

static Int compare_offsets(const void *left, const void *right)
{
    const Place *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static Places list_places(const Records *records, const Object *object)
{
    Places places = {0};
    for (size_t i = 0; i < records->counters.count; i++) {
        const Counter *counter = records->counters.items[i];
        for (uint32_t j = 0; counter->function->object == object && j < counter->term_count; j++)
            array_push(&places,
                       (Place){counter->start.value + counter->terms[j].distance, counter->function});
    }
    for (size_t id = 1; id < recorder.code.edges.count; id++) {
        const Edge *edge = recorder.code.edges.items[id];
        if (edge->dump.part == records->part->serial && edge->site.value && edge->caller->object == object)
            array_push(&places, (Place){edge->site.value, edge->caller});
    }
    VG_(ssort)(places.items, places.count, sizeof(Place), compare_offsets);
    return places;
}

static void write_line(Records *records, uint32_t file, SourceLine line)
{
    output_number(records->out, ' ', file);
    output_number(records->out, ' ', line.line);
}

static void write_functions(Records *records, const Object *object, const Inlined *inlined)
{
    for (size_t i = 0; i < inlined->function_count; i++) {
        const InlinedFunction *function = &inlined->functions[i];
        uint32_t file = records_file(records, function->definition.file);
        records->functions++;
        records_begin(records, "function " FORMAT_KIND_INLINED);
        output_number(records->out, ' ', object->dump.id);
        output_hex(records->out, ' ', function->key);
        write_line(records, file, function->definition);
        output_field(records->out, function->name, true);
    }
}

/* `scopes` is how many the part has so far. Returns how many this adds. */
static size_t write_object(Records *records, const Object *object, size_t scopes)
{
    Places places = list_places(records, object);
    uintptr_t *offsets = host_allocate((places.count + 1) * sizeof *offsets);
    for (size_t i = 0; i < places.count; i++)
        offsets[i] = places.items[i].offset;
    Inlined inlined = inlined_find(object, offsets, places.count);
    uint32_t functions = records->functions;
    if (inlined.has_dwarf)
        records_pack(records, "resolved", object->dump.id);
    write_functions(records, object, &inlined);
    for (const InlinedCall *call = inlined.calls; call < inlined.calls + inlined.call_count; call++) {
        uint32_t file = records_file(records, call->site.file);
        records_pack(records, "scope", call->parent ? scopes + 1 + (call->parent - inlined.calls) : 0);
        output_number(records->out, ' ', functions + 1 + (call->function - inlined.functions));
        write_line(records, file, call->site);
    }
    for (size_t i = 0; inlined.call_count && i < places.count; i++) {
        const InlinedCall *call = inlined.innermost[i];
        if (!i || places.items[i].function != places.items[i - 1].function) {
            records_begin(records, "scopes");
            output_number(records->out, ' ', places.items[i].function->dump.id);
        } else if (call == inlined.innermost[i - 1]) {
            continue;
        }
        output_hex(records->out, ' ', offsets[i]);
        output_number(records->out, ' ', call ? scopes + 1 + (call - inlined.calls) : 0);
    }
    size_t added = inlined.call_count;
    inlined_release(&inlined);
    host_release(offsets);
    array_release(&places);
    return added;
}

void write_scopes(Records *records)
{
    size_t scopes = 0;
    for (size_t i = 0; i < objects_count(); i++) {
        const Object *object = objects_by_index(i);
        if (object->dump.part == records->part->serial && !objects_is_at_its_path(object))
            scopes += write_object(records, object, scopes);
    }
}
