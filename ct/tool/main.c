/* ctrace: a Valgrind tool that records the exact calling-context tree. This file registers it with the core
 * and starts its modules; docs/internals.md is the guide to them. */
#include "tool/code/core_reader.h"
#include "tool/code/symbolizer.h"
#include "tool/dump/dump.h"
#include "tool/engines.h"
#include "tool/feature_table.h"
#include "tool/follow/threads.h"
#include "tool/process.h"
#include "tool/requests.h"
#include "tool/run/events.h"
#include "tool/run/features.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "tool/valgrind/launcher_version.h"

enum { TYPICAL_TRANSLATION_BYTES = 240 };

static void start(void)
{
    launcher_version_check();
    options_finish();
    events_init();
    dump_init();
    symbolizer_start();
    core_reader_start();
    state_init();
    process_init();
    feature_table_init();
    FEATURES_CALL(start);
}

static void finish(Int exit_status)
{
    (void)exit_status;
    Thread *previous = threads_begin_change();
    FEATURES_CALL(finish);
    recorder_enforce_limit(&recorder);
    dump_final();
    threads_end_change(previous);
    symbolizer_finish();
}

static void register_tool(void)
{
    VG_(details_name)("ctrace");
    VG_(details_version)(PACKAGE_VERSION);
    VG_(details_description)("an exact call-tree profiler");
    VG_(details_copyright_author)("Copyright (C) 2026, and GNU GPL'd, by the ctrace authors.");
    VG_(details_bug_reports_to)("the ctrace maintainers");
    VG_(details_avg_translation_sizeB)(TYPICAL_TRANSLATION_BYTES);

    VG_(basic_tool_funcs)(start, engines_instrument, finish);
    VG_(needs_client_requests)(requests_handle);
    VG_(needs_syscall_wrapper)(process_before_syscall, process_after_syscall);
    options_init();
}

VG_DETERMINE_INTERFACE_VERSION(register_tool)
