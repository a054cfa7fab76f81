# One non-recursive makefile, for GNU make. Each folder lists its sources in its own local.mk.

bin_PROGRAMS = ctrace_annotate ctrace_bench
include_HEADERS = ct/include/ctrace.h
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .clang-format .clang-tidy .ci .flake8 ct ct-in-place docs examples packaging perf setup tests

AM_CPPFLAGS = -I$(srcdir)/ct -Ict
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS) $(GLIB_CFLAGS) $(LIBDW_CFLAGS) $(ZLIB_CFLAGS) $(LZMA_CFLAGS) \
    $(JSON_C_CFLAGS)

include ct/common/local.mk
include ct/tool/local.mk
include ct/profile/local.mk
include ct/symbolizer/local.mk
include ct/annotate/local.mk
include ct/bench/local.mk
include tests/local.mk
include packaging/tool.mk
include packaging/self-test.mk
include packaging/install.mk
include packaging/manual.mk
include packaging/tidy.mk

ctrace_annotate_SOURCES = $(common_sources) $(profile_sources) $(annotate_sources)
ctrace_annotate_LDADD = $(GLIB_LIBS) $(LIBDW_LIBS) $(ZLIB_LIBS) -liberty -lm
ctrace_bench_SOURCES = $(common_sources) $(profile_sources) ct/annotate/text/text.c $(bench_sources)
ctrace_bench_LDADD = $(ctrace_annotate_LDADD) $(JSON_C_LIBS)

# EXTRA_DIST takes whole folders, with whatever a build in the source tree left there.
dist-hook:
	cd "$(distdir)" && rm -f $(BUILT_SOURCES)
	find "$(distdir)" \( -name '*.o' -o -name .deps -o -name .dirstamp -o -name __pycache__ \) -prune \
	    -exec rm -rf {} +
