# Every platform also gets its own ct/tool/arch_ARCH.c. The rules are in packaging/tool.mk.
tool_sources =

tool_ldflags =
