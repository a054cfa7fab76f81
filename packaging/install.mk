# Installs the tool and its launcher.
#
# Valgrind looks for a tool, and for its own support files, in one folder. So the tool gets a private folder
# with links to all of Valgrind's files, and a second one in which it stands in for Callgrind.

tooldir = $(pkglibexecdir)
as_callgrind_dir = $(tooldir)/as-callgrind

# Plain `valgrind --tool=ctrace` needs a link in Valgrind's own folder. This shell condition allows one unless
# it would be outside a prefix that the user chose.
tool_is_registered = { test "$(prefix)" = "$(UNCHOSEN_PREFIX)" || \
    case "$(VALGRIND_TOOL_DIR)" in "$(prefix)"/*) true ;; *) false ;; esac; }

# Commands made from ct/scripts/NAME.in.
filled_scripts = ctrace ctrace_control

# $(call fill_in,SCRIPT,TOOLDIR) prints a script with its paths in place.
fill_in = sed -e 's|@tooldir[@]|$(subst &,\&,$(2))|' -e 's|@valgrind[@]|$(VALGRIND)|' \
    -e 's|@vgdb[@]|$(VALGRIND:%valgrind=%vgdb)|' -e 's|@version[@]|$(PACKAGE_VERSION)|' \
    -e 's|@valgrind_version[@]|$(VALGRIND_VERSION)|' $(srcdir)/ct/scripts/$(1).in

# $(call install_script,SCRIPT,DESTINATION). The rename spares a copy that is running.
install_script = $(call fill_in,$(1),$(tooldir)) >"$(DESTDIR)$(2).new" && chmod 755 "$(DESTDIR)$(2).new" && \
    mv "$(DESTDIR)$(2).new" "$(DESTDIR)$(2)"

install-exec-local: $(all_tools)
	$(MKDIR_P) "$(DESTDIR)$(bindir)" "$(DESTDIR)$(as_callgrind_dir)/bin"
	for name in $(filled_scripts); do $(call install_script,$$name,$(bindir)/$$name) || exit; done
	$(call install_script,valgrind-shim,$(as_callgrind_dir)/bin/valgrind)
	for folder in "$(tooldir)" "$(as_callgrind_dir)"; do \
	    find "$(VALGRIND_TOOL_DIR)/" -mindepth 1 -maxdepth 1 ! -name 'ctrace-*' \
	        -exec ln -sfn -t "$(DESTDIR)$$folder" {} + || exit; \
	done
	for arch in $(TOOL_ARCHES); do \
	    $(INSTALL_PROGRAM) ctrace-$$arch-linux "$(DESTDIR)$(tooldir)" && \
	    ln -sf ../ctrace-$$arch-linux "$(DESTDIR)$(as_callgrind_dir)/callgrind-$$arch-linux" || exit; \
	done
	if $(tool_is_registered); then \
	    $(MKDIR_P) "$(DESTDIR)$(VALGRIND_TOOL_DIR)" && \
	    for file in $(tool_files); do ln -sf "$(tooldir)/$$file" "$(DESTDIR)$(VALGRIND_TOOL_DIR)" || exit; done; \
	fi

uninstall-hook: uninstall-manual
	rm -rf $(filled_scripts:%="$(DESTDIR)$(bindir)/%") "$(DESTDIR)$(tooldir)"
	for link in $(tool_files:%="$(DESTDIR)$(VALGRIND_TOOL_DIR)/%"); do \
	    test "$$(readlink "$$link")" != "$(tooldir)/$${link##*/}" || rm "$$link" || exit; \
	done
