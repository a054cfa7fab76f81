# Every platform also gets its own ct/tool/arch_ARCH.c. The rules are in packaging/tool.mk.
tool_sources = \
    ct/tool/accesses.c \
    ct/tool/accesses.h \
    ct/tool/active.c \
    ct/tool/active.h \
    ct/tool/api.c \
    ct/tool/api.h \
    ct/tool/arch.h \
    ct/tool/arch_intel.c \
    ct/tool/call_trace.c \
    ct/tool/call_trace.h \
    ct/tool/client.c \
    ct/tool/client.h \
    ct/tool/code_map.c \
    ct/tool/code_map.h \
    ct/tool/collection.c \
    ct/tool/collection.h \
    ct/tool/core.c \
    ct/tool/core.h \
    ct/tool/dump.c \
    ct/tool/dump.h \
    ct/tool/elf.c \
    ct/tool/elf.h \
    ct/tool/events.c \
    ct/tool/events.h \
    ct/tool/faults.c \
    ct/tool/faults.h \
    ct/tool/instrument.c \
    ct/tool/instrument.h \
    ct/tool/ir.h \
    ct/tool/labels.c \
    ct/tool/labels.h \
    ct/tool/launcher_version.c \
    ct/tool/launcher_version.h \
    ct/tool/live_update.c \
    ct/tool/live_update.h \
    ct/tool/main.c \
    ct/tool/marks.c \
    ct/tool/marks.h \
    ct/tool/monitor.c \
    ct/tool/monitor.h \
    ct/tool/named_code.c \
    ct/tool/named_code.h \
    ct/tool/objects.c \
    ct/tool/objects.h \
    ct/tool/old_dwarf_reader.c \
    ct/tool/options.c \
    ct/tool/options.h \
    ct/tool/output.c \
    ct/tool/output.h \
    ct/tool/part.h \
    ct/tool/patterns.c \
    ct/tool/patterns.h \
    ct/tool/pause.c \
    ct/tool/pause.h \
    ct/tool/perf_map.c \
    ct/tool/perf_map.h \
    ct/tool/periodic.c \
    ct/tool/periodic.h \
    ct/tool/probes.c \
    ct/tool/probes.h \
    ct/tool/process.c \
    ct/tool/process.h \
    ct/tool/reconcile.c \
    ct/tool/reconcile.h \
    ct/tool/requests.c \
    ct/tool/requests.h \
    ct/tool/shortcuts.c \
    ct/tool/shortcuts.h \
    ct/tool/simulation.c \
    ct/tool/simulation.h \
    ct/tool/sites.c \
    ct/tool/sites.h \
    ct/tool/snapshot.c \
    ct/tool/snapshot.h \
    ct/tool/stack_moves.c \
    ct/tool/stack_moves.h \
    ct/tool/stack_walk.c \
    ct/tool/stack_walk.h \
    ct/tool/state.h \
    ct/tool/status.c \
    ct/tool/status.h \
    ct/tool/system_time.c \
    ct/tool/system_time.h \
    ct/tool/thread_names.c \
    ct/tool/thread_names.h \
    ct/tool/threads.c \
    ct/tool/threads.h \
    ct/tool/tracing.c \
    ct/tool/tracing.h \
    ct/tool/transfer.c \
    ct/tool/transfer.h \
    ct/tool/unwind.c \
    ct/tool/unwind.h \
    ct/tool/unwind_table.c \
    ct/tool/unwind_table.h \
    ct/tool/write_body.c \
    ct/tool/write_body.h \
    ct/tool/write_records.c \
    ct/tool/write_records.h

tool_sources_amd64 = \
    ct/tool/amd64/bytes.h \
    ct/tool/amd64/dead_writes.c \
    ct/tool/amd64/dead_writes.h \
    ct/tool/amd64/emit.c \
    ct/tool/amd64/emit.h \
    ct/tool/amd64/exits.c \
    ct/tool/amd64/exits.h \
    ct/tool/amd64/flag_use.c \
    ct/tool/amd64/flag_use.h \
    ct/tool/amd64/vector_masks.c

# See shortcuts.h.
tool_ldflags = -Wl,--wrap=sanityCheckIRSB,--wrap=cprop_BB,--wrap=do_deadcode_BB $(tool_ldflags_$(tool_arch))
tool_ldflags_amd64 = -Wl,--wrap=emit_AMD64Instr,--wrap=h_generic_calc_GetMSBs8x16 \
    -Wl,--wrap=LibVEX_Translate,--wrap=LibVEX_Chain,--wrap=LibVEX_UnChain,--wrap=LibVEX_evCheckSzB
