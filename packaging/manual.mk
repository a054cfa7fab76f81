# The manual pages, the Markdown manual and bash completion.
#
# A page is docs/man/COMMAND.1.in with the command's own --help in place of its @OPTIONS@ line, so the two cannot
# drift apart.

documented_commands = ctrace ctrace_annotate ctrace_bench ctrace_control
man1_MANS = $(documented_commands:%=%.1)
CLEANFILES += $(man1_MANS) $(documented_commands:%=%.help)

manual_files = $(srcdir)/docs/*.md $(srcdir)/docs/*.png
completiondir = $(datadir)/bash-completion/completions

# Valgrind can show a tool's options from a folder that holds only the tool.
%.help: ct/scripts/%.in ctrace-$(VALGRIND_ARCH)-linux
	$(AM_V_GEN)$(call fill_in,$*,.) >$@.sh && chmod +x $@.sh && ./$@.sh --help >$@.new && rm $@.sh && mv $@.new $@

ctrace_annotate.help ctrace_bench.help: %.help: %$(EXEEXT)
	$(AM_V_GEN)LC_ALL=C ./$< --help >$@.new && mv $@.new $@

%.1: docs/man/%.1.in %.help packaging/help-to-man.awk
	$(AM_V_GEN){ sed -e '/^@OPTIONS[@]$$/,$$d' -e 's/@version[@]/$(PACKAGE_VERSION)/' $< && \
	    $(AWK) -f $(srcdir)/packaging/help-to-man.awk $*.help && sed '1,/^@OPTIONS[@]$$/d' $<; } >$@.new && mv $@.new $@

.SECONDARY: $(documented_commands:%=%.help)

install-data-local:
	$(MKDIR_P) "$(DESTDIR)$(docdir)" "$(DESTDIR)$(completiondir)"
	$(INSTALL_DATA) $(manual_files) "$(DESTDIR)$(docdir)"
	for name in $(documented_commands); do \
	    $(INSTALL_DATA) $(srcdir)/ct/scripts/completion.bash "$(DESTDIR)$(completiondir)/$$name" || exit; \
	done

uninstall-manual:
	rm -f $(documented_commands:%="$(DESTDIR)$(completiondir)/%")
	for page in $(manual_files); do rm -f "$(DESTDIR)$(docdir)/$${page##*/}"; done
	test ! -d "$(DESTDIR)$(docdir)" || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$(docdir)"

.PHONY: uninstall-manual
