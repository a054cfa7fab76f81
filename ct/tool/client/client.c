#include "tool/client/client.h"

#include "tool/code/lines.h"
#include "tool/run/options.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_machine.h"

enum { WARNINGS_SHOWN = 5, LONGEST_WARNING = 200 };

Word client_refuse(const Request *request, Word error, const char *format, ...)
{
    static Table counts;
    uintptr_t count = (uintptr_t)table_get(&counts, (uintptr_t)request->name, -error) + 1;
    if (count > WARNINGS_SHOWN)
        return error;
    table_put(&counts, (uintptr_t)request->name, -error, (void *)count);

    char reason[LONGEST_WARNING];
    va_list arguments;
    va_start(arguments, format);
    VG_(vsnprintf)(reason, sizeof reason, format, arguments);
    va_end(arguments);
    Addr address = VG_(get_IP)(request->tid) - 1;
    SourceLine line = lines_at(address);
    char *place = line.file
                      ? core_format("%s:%u", VG_(basename)(objects_source_file(line.file)->path), line.line)
                      : core_format("%#lx", address);
    core_warn("%s at %s: %s%s", request->name, place, reason,
              count == WARNINGS_SHOWN ? " (no more of these are shown)" : "");
    host_release(place);
    return error;
}

bool client_read_text(const Request *request, const char *what, Addr address, ClientText *text)
{
    if (!core_is_text(address, CTRACE_MAX_TEXT) && !core_is_readable(address, sizeof text->bytes)) {
        client_refuse(request, CTRACE_ERROR_POINTER, "%s at %#lx cannot be read", what, address);
        return false;
    }
    core_copy_text(text->bytes, sizeof text->bytes, (const char *)address);
    return true;
}

bool client_can_write(const Request *request, const char *what, Addr start, UWord count, SizeT item_size)
{
    SizeT size;
    bool fits = !__builtin_mul_overflow(count, item_size, &size);
    /* The core grows the main thread's stack only when the program touches it. */
    if (fits && start >= VG_(get_SP)(request->tid) - VG_STACK_REDZONE_SZB &&
        VG_(am_addr_is_in_extensible_client_stack)(start))
        VG_(extend_stack)(request->tid, start);
    if (fits && core_is_writable(start, size))
        return true;
    client_refuse(request, CTRACE_ERROR_POINTER, "%s at %#lx cannot be written", what, start);
    return false;
}

bool client_is_private(Addr address)
{
    if (!options.keep_private)
        return false;
    const NSegment *segment = VG_(am_find_nsegment)(address);
    return !segment || segment->kind != SkFileC || segment->hasW || !objects_include_file(segment);
}
