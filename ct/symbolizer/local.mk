# ctrace-symbolizer is installed beside the tool, which looks for it there. It needs nothing of GIO, which is
# slow to load.
pkglibexec_PROGRAMS = ctrace-symbolizer
ctrace_symbolizer_SOURCES = \
    $(debug_file_sources) \
    ct/common/symbol.c \
    ct/profile/signature/convention.c \
    ct/profile/signature/convention.h \
    ct/profile/signature/machine.c \
    ct/profile/signature/machine.h \
    ct/profile/signature/place.c \
    ct/profile/signature/place.h \
    ct/profile/signature/prologue.c \
    ct/profile/signature/prologue.h \
    ct/profile/signature/signatures.c \
    ct/profile/signature/signatures.h \
    ct/profile/signature/types.c \
    ct/profile/signature/types.h \
    ct/profile/signature/values.c \
    ct/profile/signature/values.h \
    ct/symbolizer/answers.h \
    ct/symbolizer/binary.c \
    ct/symbolizer/binary.h \
    ct/symbolizer/line_answers.c \
    ct/symbolizer/main.c \
    ct/symbolizer/signature_answers.c \
    ct/symbolizer/symbol_answers.c
ctrace_symbolizer_LDADD = $(GLIB_CORE_LIBS) $(LIBDW_LIBS) $(ZLIB_LIBS) -liberty $(LZMA_LIBS)
