#include "tool/client/call_trace.h"

#include "tool/code/inlined.h"
#include "tool/code/lines.h"
#include "tool/code/names.h"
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

static void describe_level(CtraceSymbol *symbol, const char *function, SourceLine line)
{
    core_copy_text(symbol->function, sizeof symbol->function, function);
    core_copy_text(symbol->file, sizeof symbol->file, line.file ? objects_source_file(line.file)->path : "");
    symbol->line = line.line;
}

/* If there is no room for all levels, the innermost are left out. */
static UWord describe_address(const Function *function, Address address, CtraceSymbol *symbols,
                              UWord capacity)
{
    const InlinedCall *innermost = VG_(clo_read_inline_info) ? inlined_at(address) : NULL;
    UWord levels = 1, filled = 0;
    for (const InlinedCall *call = innermost; call; call = call->parent)
        levels++;
    SourceLine line = lines_at(address);
    for (const InlinedCall *call = innermost; call; line = call->site, call = call->parent)
        if (levels-- <= capacity)
            describe_level(&symbols[filled++], call->function->name, line);
    describe_level(&symbols[filled], function->name, line);
    return filled + 1;
}

Word call_trace_describe(const Request *request)
{
    CtraceSymbol *symbols = (CtraceSymbol *)request->arguments[1];
    Word capacity = request->arguments[2];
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
    names_settle();
    if (frame.address && function->kind == FUNCTION_CODE &&
        objects_bias(function->object, frame.address, &bias) && frame.entry == function->offset.value + bias)
        return describe_address(function, stack_walk_instruction(&frame), symbols, capacity);
    if (function->kind == FUNCTION_CODE && !function->line.file)
        lines_settle();
    describe_level(symbols, function->name, function->line);
    return 1;
}
