model_sources = \
    ct/model/code.c \
    ct/model/code.h \
    ct/model/counters.c \
    ct/model/counters.h \
    ct/model/fold.c \
    ct/model/fold.h \
    ct/model/host.h \
    ct/model/landing.c \
    ct/model/landing.h \
    ct/model/memory.c \
    ct/model/memory.h \
    ct/model/parked.c \
    ct/model/parked.h \
    ct/model/recorder.c \
    ct/model/recorder.h \
    ct/model/shape.c \
    ct/model/shape.h \
    ct/model/stack.h \
    ct/model/table.c \
    ct/model/table.h \
    ct/model/timeline.c \
    ct/model/timeline.h \
    ct/model/tree.c \
    ct/model/tree.h
