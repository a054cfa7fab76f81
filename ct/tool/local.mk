# Every C file in these folders is part of the tool. The rules are in packaging/tool.mk.
sources_in = $(patsubst $(srcdir)/%,%,$(sort $(wildcard $(addprefix $(srcdir)/,$(1)))))

# A file whose name ends in an architecture's is built for that architecture alone.
tool_sources = $(filter-out %_amd64.c %_arm64.c %_x86.c,$(tool_files_by_folder)) \
    $(filter %_$(tool_arch).c,$(tool_files_by_folder))
tool_files_by_folder = $(call sources_in,ct/model/*.c ct/model/*/*.c ct/tool/*.c ct/tool/*/*.c)
tool_sources_amd64 = $(call sources_in,ct/tool/vex/amd64/*.c)

# See shortcuts.h.
tool_ldflags = -Wl,--wrap=sanityCheckIRSB,--wrap=cprop_BB,--wrap=do_deadcode_BB $(tool_ldflags_$(tool_arch))
tool_ldflags_amd64 = -Wl,--wrap=emit_AMD64Instr,--wrap=h_generic_calc_GetMSBs8x16 \
    -Wl,--wrap=LibVEX_Translate,--wrap=LibVEX_Chain,--wrap=LibVEX_UnChain,--wrap=LibVEX_evCheckSzB
