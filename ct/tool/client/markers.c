#include "tool/client/markers.h"

#include "tool/dump/write_records.h"
#include "tool/run/features.h"
#include "tool/run/options.h"
#include "tool/run/state.h"

enum { PINNED_SHARE = 4 };

typedef struct {
    uint64_t clock;
    uint64_t stack; /* its serial, or 0 if it is not known */
    StackKind stack_kind;
    uint32_t thread, context;
    char *name, *payload;
} Marker;

static struct {
    ARRAY(Marker) all;
    uint64_t dropped;
} markers;

/* Markers may pin only a share of the tree, or it could not fold. A later marker loses its call path if its
 * context is folded. */
static void pin_contexts(void)
{
    size_t pinned = 0;
    for (size_t i = 0; i < markers.all.count && pinned < recorder.tree.limit / PINNED_SHARE; i++)
        pinned += tree_pin(&recorder.tree, markers.all.items[i].context);
}

static void follow_contexts(const uint32_t *new_ids)
{
    for (size_t i = 0; i < markers.all.count; i++)
        markers.all.items[i].context = new_ids[markers.all.items[i].context];
}

Word markers_add(const Request *request)
{
    static const Observer observer = {.pin = pin_contexts, .moved = follow_contexts};
    ClientText name, payload = {""};
    if (!client_read_text(request, "the name", request->arguments[0], &name) ||
        (request->arguments[1] && !client_read_text(request, "the payload", request->arguments[1], &payload)))
        return CTRACE_ERROR_POINTER;
    if (markers.all.count == CTRACE_MAX_MARKS) {
        if (!markers.dropped++)
            client_refuse(request, CTRACE_ERROR_LIMIT, "past %d markers, the rest are dropped until a dump",
                          CTRACE_MAX_MARKS);
        return CTRACE_ERROR_LIMIT;
    }

    if (!markers.all.capacity)
        recorder_observe(&recorder, &observer);
    Marker marker = {
        .clock = recorder.clock,
        .stack = recorder.stack ? recorder.stack->serial : 0,
        .stack_kind = recorder.stack ? recorder.stack->kind : STACK_THREAD,
        .thread = recorder.thread->number,
        .context = recorder.stack ? tree_id(&recorder.tree, recorder.top->context) : 0,
        .name = core_format("%s", client_is_private(request->arguments[0]) ? "<private>" : name.bytes),
        .payload = core_format("%s", options.keep_private ? "" : payload.bytes)};
    array_push(&markers.all, marker);
    return CTRACE_OK;
}

static void write_markers(Records *records)
{
    const Part *part = records->part;
    records_note(records, NOTE_DROPPED_MARKS, markers.dropped);
    for (const Marker *marker = markers.all.items; marker < markers.all.items + markers.all.count; marker++) {
        if (part->thread && part->thread->number != marker->thread)
            continue;
        records_begin(records, "mark");
        output_number(records->out, ' ', marker->clock);
        output_number(records->out, ' ', marker->thread);
        output_number(records->out, ' ', part->context_ids[marker->context]);
        output_field(records->out, marker->name, false);
        output_field(records->out, marker->payload, true);
        if (options.timeline && marker->stack) {
            records_begin(records, "mark-stack");
            output_number(records->out, ' ', marker->stack);
            output_number(records->out, ' ', marker->stack_kind);
        }
    }
}

static void zero(const Thread *only)
{
    size_t kept = 0;
    for (size_t i = 0; i < markers.all.count; i++) {
        Marker marker = markers.all.items[i];
        if (only && marker.thread != only->number) {
            markers.all.items[kept++] = marker;
        } else {
            host_release(marker.name);
            host_release(marker.payload);
        }
    }
    markers.all.count = kept;
    markers.dropped = 0;
}

const Feature markers_feature = {.write = write_markers, .zero = zero};
