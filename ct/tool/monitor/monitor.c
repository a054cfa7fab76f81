#include "tool/monitor/monitor.h"

#include "tool/code/names.h"
#include "tool/dump/dump.h"
#include "tool/monitor/reply.h"
#include "tool/monitor/snapshot.h"
#include "tool/monitor/status.h"
#include "tool/run/instrumentation.h"

static void dump(const char *label)
{
    char *trigger = core_format("dump%s%s", *label ? " " : "", label);
    if (!dump_part(trigger))
        monitor_reply("error: the profile could not be written; its costs stay for the next dump");
    host_release(trigger);
}

static void zero(const char *argument)
{
    if (*argument)
        monitor_reply("error: zero takes no argument");
    else
        dump_zero();
}

static void instrumentation(const char *state)
{
    if (!*state)
        monitor_reply("instrumentation: %s", instrumentation_is_on() ? "on" : "off");
    else if (VG_STREQ(state, "on") || VG_STREQ(state, "off"))
        instrumentation_switch(VG_STREQ(state, "on"));
    else
        monitor_reply("error: instrumentation can be on or off, not %s", state);
}

static void status(const char *kind)
{
    if (VG_STREQ(kind, "internal"))
        status_print_internal();
    else if (!*kind)
        status_print();
    else
        monitor_reply("error: status takes no argument but internal");
}

static void help(const char *argument);

/* A command may be shortened; the first that fits is taken. `run` gets the rest of the line. */
static const struct {
    const char *name, *arguments, *help;
    void (*run)(const char *argument);
} commands[] = {
    {"dump", "[<label>]", "write the costs so far as a part, and zero them", dump},
    {"zero", "", "forget the costs so far", zero},
    {"status", "[internal]", "describe the run; internal is for callgrind_control", status},
    {"instrumentation", "[on|off]", "show or switch instrumentation", instrumentation},
    {"costs", "[<event>,...]", "show each thread's costs since the last dump", status_print_costs},
    {"backtrace", "[all|<event>,...]", "show each thread's open calls, with these costs", status_print_calls},
    {"stacks", "", "show every thread's, handler's and coroutine's stack", snapshot_print_stacks},
    {"active", "<glob>", "show where these functions are active", snapshot_print_active},
    {"help", "", "show this text", help},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static void help(const char *argument)
{
    (void)argument;
    monitor_reply("ctrace monitor commands:");
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        char *usage = core_format("%s %s", commands[i].name, commands[i].arguments);
        monitor_reply("  %-30s %s", usage, commands[i].help);
        host_release(usage);
    }
}

bool monitor_handle(const char *line)
{
    line += VG_(strspn)(line, " ");
    size_t length = VG_(strcspn)(line, " ");
    for (size_t i = 0; i < COMMAND_COUNT && length; i++) {
        if (!VG_STREQN(length, line, commands[i].name))
            continue;
        char *argument = core_format("%s", line + length + VG_(strspn)(line + length, " "));
        for (char *end = argument + VG_(strlen)(argument); end > argument && end[-1] == ' '; end--)
            end[-1] = '\0';
        names_settle();
        commands[i].run(argument);
        host_release(argument);
        return true;
    }
    return false;
}
