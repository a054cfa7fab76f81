# Every C file in these folders is part of the tool. The rules are in packaging/tool.mk.
sources_in = $(patsubst $(srcdir)/%,%,$(sort $(wildcard $(addprefix $(srcdir)/,$(1)))))

# A file whose name ends in an architecture's is built for that architecture alone.
tool_sources = $(filter-out %_amd64.c %_arm64.c %_x86.c,$(tool_files_by_folder)) \
    $(filter %_$(tool_arch).c,$(tool_files_by_folder))
tool_files_by_folder = $(filter-out $(if $(filter amd64,$(tool_arch)),,$(amd64_folders:=/%)), \
    $(call sources_in,ct/common/*.c ct/model/*.c ct/model/*/*.c ct/tool/*.c ct/tool/*/*.[cS] ct/tool/*/*/*.c))
amd64_folders = ct/tool/direct ct/tool/repeat
