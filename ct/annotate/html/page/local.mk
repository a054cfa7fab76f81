# The HTML report is compiled into ctrace_annotate. The order is the one that `embed` needs.
page_sources = \
    ct/annotate/page/page.html \
    ct/annotate/page/page.css \
    ct/annotate/page/format.js \
    ct/annotate/page/data.js \
    ct/annotate/page/state.js \
    ct/annotate/page/paint.js \
    ct/annotate/page/viewport.js \
    ct/annotate/page/boxes.js \
    ct/annotate/page/flame.js \
    ct/annotate/page/timeline.js \
    ct/annotate/page/functions.js \
    ct/annotate/page/details.js \
    ct/annotate/page/source.js \
    ct/annotate/page/main.js

ct/annotate/page.inc: ct/annotate/page/embed $(page_sources)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $^ >$@.new && mv $@.new $@

BUILT_SOURCES += ct/annotate/page.inc
CLEANFILES += ct/annotate/page.inc
