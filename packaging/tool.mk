# Builds the Valgrind tool, once for each architecture.
#
# The tool is a static program without libc, so the user's CFLAGS and LDFLAGS, which suit ordinary programs,
# must not reach it; TOOL_CFLAGS does. The rules describe one architecture, `tool_arch`, and `make tool-ARCH`
# runs them for ARCH. A cross build also sets TOOL_CC, VALGRIND_CPPFLAGS and VALGRIND_LDFLAGS on that command.

TOOL_CC = $(CC)
TOOL_CFLAGS = -O2 -g

tool_files = $(TOOL_ARCHES:%=ctrace-%-linux)

tool_arch = $(VALGRIND_ARCH)
tool_platform = $(tool_arch)-linux
tool_c_files = $(filter %.c,$(tool_sources))
tool_objects = $(patsubst %,objects-$(tool_platform)/%.o,$(basename $(tool_sources)))

tool_arch_flags_x86 = -m32 -mpreferred-stack-boundary=2

tool_cppflags = -I. $(AM_CPPFLAGS) -include config.h $(VALGRIND_CPPFLAGS) \
    -DVGA_$(tool_arch)=1 -DVGO_linux=1 -DVGP_$(tool_arch)_linux=1 -DVGPV_$(tool_arch)_linux_vanilla=1
# Vector copies of a frame that was just written field by field stall the hot path.
tool_cflags = -std=gnu11 $(WARNING_CFLAGS) $(tool_arch_flags_$(tool_arch)) \
    -fno-strict-aliasing -fno-builtin -fno-stack-protector -fno-pie -U_FORTIFY_SOURCE -fno-tree-vectorize \
    $(TOOL_CFLAGS)
tool_link_flags = -static -no-pie -nodefaultlibs -nostartfiles -u _start \
    -Wl,$(if $(findstring -fuse-ld=lld,$(TOOL_CC)),--image-base,-Ttext-segment)=$(VALGRIND_LOAD_ADDRESS)
tool_libraries = -lcoregrind-$(tool_platform) -lvex-$(tool_platform) -lgcc -lgcc-sup-$(tool_platform)

objects-$(tool_platform)/%.o: %.S $(srcdir)/packaging/tool.mk
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(TOOL_CC) $(AM_CPPFLAGS) -g -MMD -MP -c -o $@ $<

objects-$(tool_platform)/%.o: %.c config.h $(srcdir)/packaging/tool.mk
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(TOOL_CC) $(tool_cppflags) $(tool_cflags) -MMD -MP -c -o $@ $<

ctrace-$(tool_platform): $(tool_objects) Makefile
	$(AM_V_CCLD)$(TOOL_CC) $(tool_cflags) $(tool_link_flags) -o $@ $(tool_objects) \
	    $(VALGRIND_LDFLAGS) $(tool_libraries)

-include $(wildcard $(tool_objects:.o=.d))

tool-%: config.h
	@$(MAKE) $(AM_MAKEFLAGS) --no-print-directory tool_arch=$* one-tool

one-tool: ctrace-$(tool_platform)
	@:

# The manual page needs the primary tool too, so only this make may build it.
all_tools = ctrace-$(VALGRIND_ARCH)-linux $(addprefix tool-,$(filter-out $(VALGRIND_ARCH),$(TOOL_ARCHES)))
all-local: $(all_tools) $(self_test)

clean-local:
	rm -rf objects-* ctrace-*-linux self-test-* tidy

.PHONY: one-tool
