# Installs the tool and its launcher.
#
# Valgrind looks for a tool, and for its own support files, in one folder. So the tool gets a private folder
# with links to all of Valgrind's files, and a second one in which it stands in for Callgrind.

tooldir = $(pkglibexecdir)
as_callgrind_dir = $(tooldir)/as-callgrind

fill_in_script = sed -e 's|@tooldir[@]|$(tooldir)|' -e 's|@valgrind[@]|$(VALGRIND)|' \
    -e 's|@version[@]|$(PACKAGE_VERSION)|' -e 's|@valgrind_version[@]|$(VALGRIND_VERSION)|' \
    $< >$@.new && chmod +x $@.new && mv $@.new $@

ctrace: ct/scripts/ctrace.in Makefile
	$(AM_V_GEN)$(fill_in_script)

valgrind-shim: ct/scripts/valgrind-shim.in Makefile
	$(AM_V_GEN)$(fill_in_script)

noinst_SCRIPTS = valgrind-shim

install-exec-local: all-local valgrind-shim
	$(MKDIR_P) "$(DESTDIR)$(as_callgrind_dir)/bin"
	$(INSTALL_SCRIPT) valgrind-shim "$(DESTDIR)$(as_callgrind_dir)/bin/valgrind"
	for folder in "$(tooldir)" "$(as_callgrind_dir)"; do \
	    find "$(VALGRIND_TOOL_DIR)/" -mindepth 1 -maxdepth 1 ! -name 'ctrace-*' \
	        -exec ln -sfn -t "$(DESTDIR)$$folder" {} + || exit; \
	done
	for arch in $(tool_arches); do \
	    $(INSTALL_PROGRAM) ctrace-$$arch-linux "$(DESTDIR)$(tooldir)" && \
	    ln -sf ../ctrace-$$arch-linux "$(DESTDIR)$(as_callgrind_dir)/callgrind-$$arch-linux" || exit; \
	done
if REGISTER_TOOL
	$(MKDIR_P) "$(DESTDIR)$(VALGRIND_TOOL_DIR)"
	for file in $(tool_files); do ln -sf "$(tooldir)/$$file" "$(DESTDIR)$(VALGRIND_TOOL_DIR)" || exit; done
endif

uninstall-local:
	rm -rf "$(DESTDIR)$(tooldir)"
if REGISTER_TOOL
	for file in $(tool_files); do rm -f "$(DESTDIR)$(VALGRIND_TOOL_DIR)/$$file"; done
endif
