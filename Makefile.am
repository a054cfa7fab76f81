# One non-recursive makefile, for GNU make. Each folder lists its sources in its own local.mk.

bin_PROGRAMS = @ANNOTATE_PROGRAM@
EXTRA_PROGRAMS = ctrace_annotate
bin_SCRIPTS = ctrace
dist_bin_SCRIPTS =
include_HEADERS =
BUILT_SOURCES =
CLEANFILES = ctrace valgrind-shim
EXTRA_DIST = .clang-format .clang-tidy ct ct-in-place docs packaging setup tests

AM_CPPFLAGS = -I$(srcdir)/ct -Ict
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS) $(GLIB_CFLAGS) $(LIBDW_CFLAGS) $(ZLIB_CFLAGS)

include ct/model/local.mk
include ct/tool/local.mk
include ct/profile/local.mk
include ct/annotate/local.mk
include tests/local.mk
include packaging/tool.mk
include packaging/install.mk

ctrace_annotate_SOURCES = $(profile_sources) $(annotate_sources)
ctrace_annotate_LDADD = $(GLIB_LIBS) $(LIBDW_LIBS) $(ZLIB_LIBS) -liberty -lm
