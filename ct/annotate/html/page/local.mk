# The HTML report is compiled into ctrace_annotate. The order is the one that `embed` needs.
page_sources = \
    ct/annotate/html/page/page.html \
    ct/annotate/html/page/page.css \
    ct/annotate/html/page/format.js \
    ct/annotate/html/page/data.js \
    ct/annotate/html/page/state.js \
    ct/annotate/html/page/names.js \
    ct/annotate/html/page/notice.js \
    ct/annotate/html/page/theme.js \
    ct/annotate/html/page/link.js \
    ct/annotate/html/page/history.js \
    ct/annotate/html/page/search.js \
    ct/annotate/html/page/paint.js \
    ct/annotate/html/page/viewport.js \
    ct/annotate/html/page/boxes.js \
    ct/annotate/html/page/flame.js \
    ct/annotate/html/page/tracks.js \
    ct/annotate/html/page/moments.js \
    ct/annotate/html/page/strip.js \
    ct/annotate/html/page/timeline.js \
    ct/annotate/html/page/find.js \
    ct/annotate/html/page/list.js \
    ct/annotate/html/page/functions.js \
    ct/annotate/html/page/listings.js \
    ct/annotate/html/page/details.js \
    ct/annotate/html/page/source.js \
    ct/annotate/html/page/controls.js \
    ct/annotate/html/page/heap.js \
    ct/annotate/html/page/suite.js \
    ct/annotate/html/page/main.js

ct/annotate/html/page.inc: ct/annotate/html/page/embed $(page_sources)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $^ >$@.new && mv $@.new $@

BUILT_SOURCES += ct/annotate/html/page.inc
CLEANFILES += ct/annotate/html/page.inc
