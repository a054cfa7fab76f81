# `make check` installs into check/prefix, and runs the unit tests, the known-tree cases and the .vgtest tests.

check_dir = $(abs_builddir)/check

check-local: all-am
	$(MAKE) $(AM_MAKEFLAGS) install DESTDIR= prefix="$(check_dir)/prefix" exec_prefix='$${prefix}' \
	    bindir='$${prefix}/bin' libexecdir='$${prefix}/libexec' includedir='$${prefix}/include' \
	    datadir='$${prefix}/share' mandir='$${prefix}/share/man' docdir='$${prefix}/share/doc' >/dev/null
	test -n "$(VALGRIND_SOURCE)" || $(srcdir)/setup/fetch-regtest "$(check_dir)/valgrind-source"
	CTRACE_PREFIX="$(check_dir)/prefix" VALGRIND_SOURCE="$(or $(VALGRIND_SOURCE),$(check_dir)/valgrind-source)" \
	    /usr/bin/python3 -B -m pytest -q -m 'not heavy' $(check_folders:%=$(srcdir)/tests/%)

check_folders = model cases tool/regression

mostlyclean-local:
	rm -rf check
