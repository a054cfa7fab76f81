#include "tool/client/call_trace.h"

#include "tool/code/objects.h"
#include "tool/follow/stack_walk.h"
#include "tool/run/state.h"
#include "pub_tool_machine.h"
#include "pub_tool_options.h"

Word call_trace_get(const Request *request)
{
    CtraceFrame *frames = (CtraceFrame *)request->arguments[0];
    UWord capacity = request->arguments[1], which = request->arguments[2];
    if ((Word)capacity < 0)
        return client_refuse(request, CTRACE_ERROR_ARGUMENT, "the capacity is negative");
    if (which > CTRACE_TRACE_INTERRUPTED)
        return client_refuse(request, CTRACE_ERROR_ARGUMENT, "%ld names no stack", (Word)which);
    if (!client_can_write(request, "the buffer", (Addr)frames, capacity, sizeof *frames))
        return CTRACE_ERROR_POINTER;

    bool current = which == CTRACE_TRACE_CURRENT;
    const Stack *stack = current ? recorder.stack : recorder.stack->interrupted;
    if (!stack)
        return CTRACE_ERROR_NO_HANDLER;
    if (stack->moved)
        return CTRACE_ERROR_SWITCHING;
    StackWalk walk =
        stack_walk_begin(stack, current ? VG_(get_IP)(request->tid) : recorder.stack->interrupted_at);
    UWord depth = 0;
    for (; (!capacity || depth < capacity) && stack_walk_next(&walk); depth++)
        if (capacity)
            frames[depth] = walk.place;
    return depth;
}

/* Appends the text of an XML element to `buffer`, if the element is there. */
static void append_element(char *buffer, SizeT size, const char *xml, const char *tag)
{
    static const struct {
        const char *name;
        char character;
    } entities[] = {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}};
    const char *next = VG_(strstr)(xml, tag);
    if (!next)
        return;
    char *text = core_format("%s", next + VG_(strlen)(tag)), *end = text;
    for (next = text; *next && *next != '<'; next++) {
        char character = *next;
        for (size_t i = 0; i < sizeof entities / sizeof *entities; i++) {
            if (VG_STREQN(VG_(strlen)(entities[i].name), next, entities[i].name)) {
                character = entities[i].character;
                next += VG_(strlen)(entities[i].name) - 1;
                break;
            }
        }
        *end++ = character;
    }
    *end = '\0';
    SizeT used = VG_(strlen)(buffer);
    core_copy_text(buffer + used, size - used, text);
    host_release(text);
}

/* The core gives out inlined calls only as text, and only its XML can be taken apart for certain. */
static void describe_level(Address address, const InlIPCursor *cursor, CtraceSymbol *symbol)
{
    Bool was_xml = VG_(clo_xml);
    VG_(clo_xml) = True;
    const char *xml = VG_(describe_IP)(VG_(current_DiEpoch)(), address, cursor);
    VG_(clo_xml) = was_xml;

    char line[16] = "";
    *symbol->function = *symbol->file = '\0';
    append_element(symbol->function, sizeof symbol->function, xml, "<fn>");
    if (!VG_(strstr)(xml, "<file>/"))
        append_element(symbol->file, sizeof symbol->file - 1, xml, "<dir>");
    if (*symbol->file)
        VG_(strcat)(symbol->file, "/");
    append_element(symbol->file, sizeof symbol->file, xml, "<file>");
    append_element(line, sizeof line, xml, "<line>");
    symbol->line = VG_(strtoull10)(line, NULL);
}

static UWord count_levels(Address address)
{
    UWord count = 1;
    InlIPCursor *cursor = VG_(new_IIPC)(VG_(current_DiEpoch)(), address);
    while (VG_(next_IIPC)(cursor))
        count++;
    VG_(delete_IIPC)(cursor);
    return count;
}

static UWord describe_address(Address address, CtraceSymbol *symbols, UWord capacity)
{
    UWord levels = count_levels(address), filled = 0;
    InlIPCursor *cursor = VG_(new_IIPC)(VG_(current_DiEpoch)(), address);
    for (; levels; levels--, VG_(next_IIPC)(cursor))
        if (levels <= capacity)
            describe_level(address, cursor, &symbols[filled++]);
    VG_(delete_IIPC)(cursor);
    return filled;
}

Word call_trace_describe(const Request *request)
{
    CtraceSymbol *symbols = (CtraceSymbol *)request->arguments[1];
    Word capacity = request->arguments[2], filled = 1;
    if (!core_is_readable(request->arguments[0], sizeof(CtraceFrame)))
        return client_refuse(request, CTRACE_ERROR_POINTER, "the frame at %#lx cannot be read",
                             request->arguments[0]);
    CtraceFrame frame = *(const CtraceFrame *)request->arguments[0];
    if (frame.id >= recorder.code.functions.count || frame.kind > CTRACE_FRAME_ROOT)
        return client_refuse(request, CTRACE_ERROR_ARGUMENT, "the frame is not from a call trace");
    if (capacity < 1)
        return client_refuse(request, CTRACE_ERROR_ARGUMENT, "the capacity is less than 1");
    if (!client_can_write(request, "the buffer", (Addr)symbols, capacity, sizeof *symbols))
        return CTRACE_ERROR_POINTER;

    /* The function's object may have been unloaded since the trace, and another put in its place. */
    const Function *function = recorder.code.functions.items[frame.id];
    Address bias;
    if (frame.address && function->kind == FUNCTION_CODE &&
        objects_bias(function->object, frame.address, &bias) &&
        frame.entry == function->offset.value + bias) {
        filled = describe_address(stack_walk_instruction(&frame), symbols, capacity);
    } else {
        core_copy_text(symbols->file, sizeof symbols->file,
                       function->line.file ? objects_source_file(function->line.file)->path : "");
        symbols->line = function->line.line;
    }
    core_copy_text(symbols[filled - 1].function, sizeof symbols->function, function->name);
    return filled;
}
