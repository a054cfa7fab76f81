# `make` ends by profiling a small program with each tool that it built, so that a broken one is never installed.
# A tool can link and still be wrong, since it relies on details of Valgrind's core that no header states.
# Other makes build the tools, so the shell, not this make, finds out which are newer than their last test.

self-test: $(all_tools) $(PROGRAMS)
	@for arch in $(TOOL_ARCHES); do \
	    stamp=self-test-$$arch.passed; \
	    test -f $$stamp && test -z "$$(find ctrace-$$arch-linux $(PROGRAMS) -newer $$stamp)" && continue; \
	    echo "  TEST     ctrace-$$arch-linux"; \
	    CC="$(CC)" $(srcdir)/packaging/self-test $$arch "$(VALGRIND)" "$(VALGRIND_TOOL_DIR)" && touch $$stamp || exit; \
	done

if SELF_TEST
self_test = self-test
endif

.PHONY: self-test
