#include "tool/client/code_names.h"

#include "tool/code/named_code.h"
#include "pub_tool_aspacemgr.h"

static Word check_range(const Request *request, Address start, Address end)
{
    return start && start < end
               ? CTRACE_OK
               : client_refuse(request, CTRACE_ERROR_ARGUMENT, "%lu bytes at %#lx are no range",
                               (UWord)(end - start), (UWord)start);
}

Word code_names_add(const Request *request)
{
    Address start = request->arguments[0], end = start + request->arguments[1];
    ClientText name;
    if (check_range(request, start, end) != CTRACE_OK)
        return CTRACE_ERROR_ARGUMENT;
    if (!client_read_text(request, "the name", request->arguments[2], &name))
        return CTRACE_ERROR_POINTER;
    if (!*name.bytes)
        return client_refuse(request, CTRACE_ERROR_ARGUMENT, "the name is empty");
    /* Code may be execute-only, or not executable yet. */
    if (!VG_(am_is_valid_for_client)(start, end - start, VKI_PROT_NONE))
        return client_refuse(request, CTRACE_ERROR_POINTER, "%lu bytes at %#lx are not all mapped",
                             (UWord)(end - start), (UWord)start);
    if (!named_code_add(start, end, name.bytes, false))
        return client_refuse(request, CTRACE_ERROR_ARGUMENT, "the code at %#lx has its name from its file",
                             (UWord)start);
    return CTRACE_OK;
}

Word code_names_forget(const Request *request)
{
    Address start = request->arguments[0], end = start + request->arguments[1];
    Word result = check_range(request, start, end);
    if (result == CTRACE_OK)
        named_code_remove(start, end);
    return result;
}
