#include "tool/client/labels.h"

#include "tool/code/objects.h"
#include "tool/run/state.h"
#include "pub_tool_machine.h"

#include "model/splice.h"

enum { SLEEP_DEPTH = 2 };

static struct {
    Table by_name; /* text -> Function */
    Table edges;   /* (function that it stands in, label) -> Edge; at most CTRACE_MAX_LABELS */
    Function *overflow, *asleep;
} labels;

static Edge *edge_to(const Frame *below, Function *label)
{
    return code_edge(&recorder.code, recorder_function(&recorder, below), (ObjectOffset){0}, label, 0);
}

static Edge *overflow_edge(const Request *request, const Frame *below)
{
    if (!labels.overflow) {
        labels.overflow = code_add_function(&recorder.code, FUNCTION_LABEL, "<other labels>");
        client_refuse(request, CTRACE_ERROR_LIMIT, "past %d distinct labels, the rest share the frame %s",
                      CTRACE_MAX_LABELS, labels.overflow->name);
    }
    return edge_to(below, labels.overflow);
}

/* `file` is NULL if there is none. */
static Edge *label_edge(const Request *request, const Frame *below, const char *name, const char *file,
                        uint32_t line)
{
    uint64_t hash = table_hash_text(name), collisions = 0;
    Function *label;
    while ((label = table_get(&labels.by_name, hash, collisions)) && !VG_STREQ(label->name, name))
        collisions++;
    uint32_t outer = recorder_function(&recorder, below)->id;
    Edge *edge = label ? table_get(&labels.edges, outer, label->id) : NULL;
    if (edge)
        return edge;
    if (labels.edges.count == CTRACE_MAX_LABELS)
        return overflow_edge(request, below);

    if (!label) {
        label = code_add_function(&recorder.code, FUNCTION_LABEL, memory_keep_text(name, VG_(strlen)(name)));
        if (file && *file)
            label->line = (SourceLine){objects_intern_file(file), line};
        table_put(&labels.by_name, hash, collisions, label);
    }
    edge = edge_to(below, label);
    table_put(&labels.edges, outer, label->id, edge);
    return edge;
}

static Word push(const Request *request, const Frame *below, bool is_call)
{
    Addr name_address = request->arguments[0], file_address = request->arguments[1];
    ClientText name, file;
    if (!client_read_text(request, "the name", name_address, &name) ||
        (file_address && !client_read_text(request, "the file name", file_address, &file)))
        return CTRACE_ERROR_POINTER;
    if (!*name.bytes)
        return client_refuse(request, CTRACE_ERROR_ARGUMENT, "the name is empty");
    if (recorder.top - recorder.stack->frames >= CTRACE_MAX_DEPTH)
        return client_refuse(request, CTRACE_ERROR_LIMIT, "the stack has %d frames; is a pop missing?",
                             CTRACE_MAX_DEPTH);

    bool hidden = client_is_private(name_address);
    bool has_file = file_address && !hidden && !client_is_private(file_address);
    Edge *edge = label_edge(request, below, hidden ? "<private>" : name.bytes, has_file ? file.bytes : NULL,
                            request->arguments[2]);
    splice_insert_label(&recorder, below, edge, is_call);
    return CTRACE_OK;
}

Word labels_push(const Request *request)
{
    return push(request, recorder.top, true);
}

static Word push_at(const Request *request, bool is_call)
{
    Address address = request->arguments[3];
    const Frame *below = recorder.top;
    while (below > recorder.stack->frames && below->outer_sp <= address)
        below--;
    if (below == recorder.stack->frames || address > recorder.stack->base ||
        address < VG_(get_SP)(request->tid) - VG_STACK_REDZONE_SZB)
        return client_refuse(request, CTRACE_ERROR_ARGUMENT, "%#lx is in no frame of the running stack",
                             (UWord)address);
    return push(request, below, is_call);
}

Word labels_push_at(const Request *request)
{
    return push_at(request, true);
}

Word labels_resume_at(const Request *request)
{
    return push_at(request, false);
}

static bool is_sleep(const Frame *frame)
{
    return frame->flags & FRAME_LABEL && tree_edge(&recorder.tree, frame->context)->callee == labels.asleep;
}

/* On a stack that was found by unwinding, the beginning may have come while instrumentation was off. */
static Word refuse_unbalanced(const Request *request, const char *reason)
{
    return recorder.stack->partial ? CTRACE_ERROR_UNBALANCED
                                   : client_refuse(request, CTRACE_ERROR_UNBALANCED, "%s", reason);
}

Word labels_pop(const Request *request)
{
    for (Frame *frame = recorder.top; frame > recorder.stack->frames; frame--) {
        if (frame->flags & FRAME_LABEL && !is_sleep(frame)) {
            splice_remove_label(&recorder, frame);
            return CTRACE_OK;
        }
    }
    return refuse_unbalanced(request, "this stack has no label");
}

bool labels_is_asleep(const Stack *stack)
{
    return recorder_top(&recorder, stack) - stack->frames >= SLEEP_DEPTH &&
           is_sleep(&stack->frames[SLEEP_DEPTH]);
}

Word labels_sleep(const Request *request)
{
    if (labels_is_asleep(recorder.stack))
        return client_refuse(request, CTRACE_ERROR_UNBALANCED, "this stack is already asleep");
    if (!labels.asleep)
        labels.asleep = code_add_function(&recorder.code, FUNCTION_LABEL, FORMAT_ASLEEP);
    const Frame *below = &recorder.stack->frames[SLEEP_DEPTH - 1];
    splice_insert_label(&recorder, below, edge_to(below, labels.asleep), true);
    return CTRACE_OK;
}

Word labels_wake(const Request *request)
{
    if (!labels_is_asleep(recorder.stack))
        return refuse_unbalanced(request, "this stack is not asleep");
    splice_remove_label(&recorder, &recorder.stack->frames[SLEEP_DEPTH]);
    return CTRACE_OK;
}
