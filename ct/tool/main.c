/* ctrace: a Valgrind tool that records the exact calling-context tree. This file registers it with the core
 * and starts its modules; docs/internals.md is the guide to them. */
#include "tool/features/collection.h"
#include "tool/dump/dump.h"
#include "tool/run/events.h"
#include "tool/vex/instrument.h"
#include "tool/valgrind/launcher_version.h"
#include "tool/run/options.h"
#include "tool/run/patterns.h"
#include "tool/code/perf_map.h"
#include "tool/process.h"
#include "tool/requests.h"
#include "tool/simulate/simulation.h"
#include "tool/follow/sites.h"
#include "tool/run/state.h"
#include "tool/features/system_time.h"
#include "tool/features/thread_names.h"
#include "tool/follow/threads.h"
#include "tool/features/timeline.h"

enum { TYPICAL_TRANSLATION_BYTES = 240 };

Recorder recorder;

static void start(void)
{
    launcher_version_check();
    options_finish();
    events_init();
    dump_init();
    recorder.shape.shaped = patterns_shape_profile();
    recorder.shape.skip_direct_recursion = options.skip_direct_recursion;
    recorder_init(&recorder, options.max_contexts, events_count(), ARCH_RETURN_SLOT);
    recorder.frame_is_intact = ARCH_RETURN_SLOT ? arch_frame_is_intact : NULL;
    recorder.always_general |= options.verify_stack > 0;
    simulation_init();
    sites_init();
    threads_init();
    collection_init();
    tracing_init();
    process_init();
    instrument_init();
}

static void finish(Int exit_status)
{
    (void)exit_status;
    recorder_charge(&recorder);
    simulation_finish();
    perf_map_finish();
    patterns_warn_unmatched();
    dump_final();
}

static void before_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count)
{
    (void)count;
    threads_note_syscall();
    recorder_charge(&recorder);
    tracing_before_syscall(tid, number);
    process_before_syscall(number, arguments);
    system_time_before(tid);
}

static void after_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count, SysRes result)
{
    (void)count;
    tracing_after_syscall(tid);
    system_time_after(tid, number);
    thread_names_after_syscall(tid, number, arguments, result);
    perf_map_after_syscall(number, arguments, result);
    process_after_syscall(number);
}

static void register_tool(void)
{
    VG_(details_name)("ctrace");
    VG_(details_version)(PACKAGE_VERSION);
    VG_(details_description)("an exact call-tree profiler");
    VG_(details_copyright_author)("Copyright (C) 2026, and GNU GPL'd, by the ctrace authors.");
    VG_(details_bug_reports_to)("the ctrace maintainers");
    VG_(details_avg_translation_sizeB)(TYPICAL_TRANSLATION_BYTES);

    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(needs_client_requests)(requests_handle);
    VG_(needs_syscall_wrapper)(before_syscall, after_syscall);
    options_init();
}

VG_DETERMINE_INTERFACE_VERSION(register_tool)
