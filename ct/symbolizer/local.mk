# ctrace-symbolizer is installed beside the tool, which looks for it there. It needs nothing of GIO, which is
# slow to load.
pkglibexec_PROGRAMS = ctrace-symbolizer
ctrace_symbolizer_SOURCES = \
    $(debug_file_sources) \
    ct/symbolizer/answers.h \
    ct/symbolizer/binary.c \
    ct/symbolizer/binary.h \
    ct/symbolizer/line_answers.c \
    ct/symbolizer/main.c \
    ct/symbolizer/symbol_answers.c
ctrace_symbolizer_LDADD = $(GLIB_CORE_LIBS) $(LIBDW_LIBS) $(ZLIB_LIBS) -liberty $(LZMA_LIBS)
