# `make tidy` runs clang-tidy on each source file, with the flags that compile it. A file that passed is checked
# again only once its object has been rebuilt.

run_tidy = $(AM_V_at)clang-tidy --quiet $(srcdir)/$*.c -- $(1) >$@.log 2>&1 && mv $@.log $@ || { cat $@.log; false; }
tidy_program_files = $(sort $(filter %.c,$(ctrace_annotate_SOURCES) $(ctrace_symbolizer_SOURCES) $(bench_sources)))

tidy: $(tool_c_files:%.c=tidy/tool/%.passed) $(tidy_program_files:%.c=tidy/program/%.passed)

tidy/tool/%.passed: objects-$(tool_platform)/%.o $(srcdir)/.clang-tidy
	@$(MKDIR_P) $(@D)
	$(call run_tidy,$(tool_cppflags) -std=gnu11 $(WARNING_CFLAGS))

tidy/program/%.passed: %.$(OBJEXT) $(srcdir)/.clang-tidy
	@$(MKDIR_P) $(@D)
	$(call run_tidy,$(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(patsubst -I%,-isystem %,$(AM_CFLAGS)))

.PHONY: tidy
