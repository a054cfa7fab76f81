# These are also part of the tool: see ct/tool/local.mk.
common_sources = \
    ct/common/coroutine_body.c \
    ct/common/coroutine_body.h \
    ct/common/calls.h \
    ct/common/format.h \
    ct/common/nearest.c \
    ct/common/nearest.h \
    ct/common/signature.h \
    ct/common/symbol.c \
    ct/common/symbol.h
