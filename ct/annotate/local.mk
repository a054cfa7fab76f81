annotate_sources = \
    ct/annotate/check.c \
    ct/annotate/check.h \
    ct/annotate/escape.c \
    ct/annotate/escape.h \
    ct/annotate/folded.c \
    ct/annotate/folded.h \
    ct/annotate/formats.c \
    ct/annotate/formats.h \
    ct/annotate/json.c \
    ct/annotate/json.h \
    ct/annotate/main.c \
    ct/annotate/names.c \
    ct/annotate/names.h \
    ct/annotate/objdump.c \
    ct/annotate/objdump.h \
    ct/annotate/options.c \
    ct/annotate/options.h \
    ct/annotate/report.c \
    ct/annotate/report.h \
    ct/annotate/sources.c \
    ct/annotate/sources.h \
    ct/annotate/table.c \
    ct/annotate/table.h \
    ct/annotate/terminal.c \
    ct/annotate/terminal.h \
    ct/annotate/text.c \
    ct/annotate/text.h
