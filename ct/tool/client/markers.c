#include "tool/client/markers.h"

#include "tool/run/options.h"
#include "tool/run/state.h"

enum { PINNED_SHARE = 4 };

typedef struct {
    uint64_t clock;
    uint32_t thread, context;
    char *name, *payload;
} Mark;

static struct {
    ARRAY(Mark) all;
    uint64_t dropped;
} marks;

/* Markers may hold only a share of the tree, or it could not fold. The later ones take their chance. */
static void pin_contexts(void)
{
    ContextLink *links = recorder.tree.links;
    size_t pinned = 0;
    for (size_t i = 0; i < marks.all.count && pinned < recorder.tree.limit / PINNED_SHARE; i++) {
        for (uint32_t id = marks.all.items[i].context; id && !(links[id].flags & CONTEXT_PINNED);
             id = links[id].parent) {
            links[id].flags |= CONTEXT_PINNED;
            pinned++;
        }
    }
}

static void follow_contexts(const uint32_t *new_ids)
{
    for (size_t i = 0; i < marks.all.count; i++)
        marks.all.items[i].context = new_ids[marks.all.items[i].context];
}

Word marks_add(const Request *request)
{
    static const Observer observer = {.pin = pin_contexts, .moved = follow_contexts};
    ClientText name, payload = {""};
    if (!client_read_text(request, "the name", request->arguments[0], &name) ||
        (request->arguments[1] && !client_read_text(request, "the payload", request->arguments[1], &payload)))
        return CTRACE_ERROR_POINTER;
    if (marks.all.count == CTRACE_MAX_MARKS) {
        if (!marks.dropped++)
            client_refuse(request, CTRACE_ERROR_LIMIT, "past %d markers, the rest are dropped until a dump",
                          CTRACE_MAX_MARKS);
        return CTRACE_ERROR_LIMIT;
    }

    if (!marks.all.capacity)
        recorder_observe(&recorder, &observer);
    Mark mark = {.clock = recorder.clock,
                 .thread = recorder.thread->number,
                 .context = recorder.stack ? tree_id(&recorder.tree, recorder.top->context) : 0,
                 .name =
                     core_format("%s", client_is_private(request->arguments[0]) ? "<private>" : name.bytes),
                 .payload = core_format("%s", options.keep_private ? "" : payload.bytes)};
    array_push(&marks.all, mark);
    return CTRACE_OK;
}

void marks_write(Records *records)
{
    const Part *part = records->part;
    for (const Mark *mark = marks.all.items; mark < marks.all.items + marks.all.count; mark++) {
        if (part->thread && part->thread->number != mark->thread)
            continue;
        records_begin(records, "mark");
        output_number(records->out, ' ', mark->clock);
        output_number(records->out, ' ', mark->thread);
        output_number(records->out, ' ', part->context_ids[mark->context]);
        output_field(records->out, mark->name, false);
        output_field(records->out, mark->payload, true);
    }
}

uint64_t marks_dropped(void)
{
    return marks.dropped;
}

void marks_zero(const Thread *only)
{
    size_t kept = 0;
    for (size_t i = 0; i < marks.all.count; i++) {
        Mark mark = marks.all.items[i];
        if (only && mark.thread != only->number) {
            marks.all.items[kept++] = mark;
        } else {
            host_release(mark.name);
            host_release(mark.payload);
        }
    }
    marks.all.count = kept;
    marks.dropped = 0;
}
