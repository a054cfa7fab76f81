#include "tool/monitor/reply.h"

#include "pub_tool_gdbserver.h"

void monitor_reply(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = core_format_escaped(format, arguments);
    va_end(arguments);
    VG_(gdb_printf)("%s\n", text);
    host_release(text);
}
