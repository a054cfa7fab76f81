#include "tool/requests.h"

#include "tool/dump.h"
#include "tool/instrument.h"
#include "tool/threads.h"
#include "callgrind.h"

static void switch_instrumentation(bool on)
{
    if (on == instrument_is_on())
        return;
    threads_forget_stacks();
    instrument_switch(on);
}

Bool requests_handle(ThreadId tid, UWord *arguments, UWord *result)
{
    if (!VG_IS_TOOL_USERREQ('C', 'T', arguments[0]))
        return False;
    threads_select(tid);
    switch (arguments[0]) {
    case VG_USERREQ__DUMP_STATS:
        dump_part("Client Request");
        break;
    case VG_USERREQ__ZERO_STATS:
        dump_zero();
        break;
    case VG_USERREQ__START_INSTRUMENTATION:
    case VG_USERREQ__STOP_INSTRUMENTATION:
        switch_instrumentation(arguments[0] == VG_USERREQ__START_INSTRUMENTATION);
        break;
    default:
        return False;
    }
    *result = 0;
    return True;
}
