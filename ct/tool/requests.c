#include "tool/requests.h"

#include "tool/client/api.h"
#include "tool/client/benchmark_regions.h"
#include "tool/dump/dump.h"
#include "tool/features/collection.h"
#include "tool/follow/threads.h"
#include "tool/monitor/monitor.h"
#include "tool/run/instrumentation.h"
#include "callgrind.h"

/* As in cachegrind.h, which Valgrind has only from 3.22. */
enum { CACHEGRIND_START = VG_USERREQ_TOOL_BASE('C', 'G'), CACHEGRIND_STOP };

static void dump_with_label(Addr label)
{
    if (!core_is_text(label, INT32_MAX)) {
        core_warn("CALLGRIND_DUMP_STATS_AT: there is no text at %#lx, so this dump has no label", label);
        dump_own_part("Client Request");
        return;
    }
    char *trigger = core_format("Client Request: %s", (const char *)label);
    dump_own_part(trigger);
    host_release(trigger);
}

/* Says whether it knows the request. */
static bool handle_callgrind_or_cachegrind(const UWord *arguments)
{
    switch (arguments[0]) {
    case VG_USERREQ__DUMP_STATS:
        if (benchmark_regions_allow_dump())
            dump_own_part("Client Request");
        return true;
    case VG_USERREQ__DUMP_STATS_AT:
        if (benchmark_regions_allow_dump())
            dump_with_label(arguments[1]);
        return true;
    case VG_USERREQ__ZERO_STATS:
        dump_own_zero();
        return true;
    case VG_USERREQ__TOGGLE_COLLECT:
        collection_toggle();
        return true;
    case VG_USERREQ__START_INSTRUMENTATION:
    case CACHEGRIND_START:
        instrumentation_switch(true);
        return true;
    case VG_USERREQ__STOP_INSTRUMENTATION:
    case CACHEGRIND_STOP:
        instrumentation_switch(false);
        return true;
    default:
        return false;
    }
}

static bool handle(ThreadId tid, UWord *arguments, UWord *result)
{
    if (arguments[0] == VG_USERREQ__GDB_MONITOR_COMMAND) {
        *result = monitor_handle((const char *)arguments[1]);
        return *result;
    }
    if (!VG_IS_TOOL_USERREQ('C', 'T', arguments[0]) && !VG_IS_TOOL_USERREQ('C', 'G', arguments[0]))
        return api_handle(tid, arguments, result);
    threads_select(tid);
    *result = 0;
    return handle_callgrind_or_cachegrind(arguments);
}

Bool requests_handle(ThreadId tid, UWord *arguments, UWord *result)
{
    Thread *previous = threads_begin_change();
    bool handled = handle(tid, arguments, result);
    threads_end_change(previous);
    return handled;
}
