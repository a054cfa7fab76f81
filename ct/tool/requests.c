#include "tool/requests.h"

#include "tool/api.h"
#include "tool/collection.h"
#include "tool/dump.h"
#include "tool/instrument.h"
#include "tool/monitor.h"
#include "tool/threads.h"
#include "callgrind.h"

/* As in cachegrind.h, which Valgrind has only from 3.22. */
enum { CACHEGRIND_START = VG_USERREQ_TOOL_BASE('C', 'G'), CACHEGRIND_STOP };

void requests_switch_instrumentation(bool on)
{
    if (on == instrument_is_on())
        return;
    instrument_switch(on);
    /* At a debugger's breakpoint the rest of the block still needs its stack, which goes when that ends. */
    if (!threads_in_generated_code())
        threads_forget_stacks();
    collection_forget_toggles();
}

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

static bool handle_callgrind(const UWord *arguments, UWord *result)
{
    *result = 0;
    switch (arguments[0]) {
    case VG_USERREQ__DUMP_STATS:
        dump_own_part("Client Request");
        return true;
    case VG_USERREQ__DUMP_STATS_AT:
        dump_with_label(arguments[1]);
        return true;
    case VG_USERREQ__ZERO_STATS:
        dump_own_zero();
        return true;
    case VG_USERREQ__TOGGLE_COLLECT:
        collection_toggle();
        return true;
    case VG_USERREQ__START_INSTRUMENTATION:
    case VG_USERREQ__STOP_INSTRUMENTATION:
        requests_switch_instrumentation(arguments[0] == VG_USERREQ__START_INSTRUMENTATION);
        return true;
    default:
        return false;
    }
}

static bool handle_cachegrind(const UWord *arguments, UWord *result)
{
    if (arguments[0] != CACHEGRIND_START && arguments[0] != CACHEGRIND_STOP)
        return false;
    requests_switch_instrumentation(arguments[0] == CACHEGRIND_START);
    *result = 0;
    return true;
}

/* A handler runs with the requesting thread selected, and says whether it knows the request. */
static const struct {
    UWord base;
    bool (*handle)(const UWord *arguments, UWord *result);
} families[] = {
    {VG_USERREQ_TOOL_BASE('C', 'T'), handle_callgrind},
    {VG_USERREQ_TOOL_BASE('C', 'G'), handle_cachegrind},
};

Bool requests_handle(ThreadId tid, UWord *arguments, UWord *result)
{
    enum { FAMILY_SHIFT = 16 };
    if (arguments[0] == VG_USERREQ__GDB_MONITOR_COMMAND) {
        *result = monitor_handle((const char *)arguments[1]);
        return *result;
    }
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        if (arguments[0] >> FAMILY_SHIFT == families[i].base >> FAMILY_SHIFT) {
            threads_select(tid);
            return families[i].handle(arguments, result);
        }
    }
    return api_handle(tid, arguments, result);
}
