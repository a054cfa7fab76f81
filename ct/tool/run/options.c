#include "tool/run/options.h"

#include "pub_tool_xarray.h"
#include "pub_tool_clientstate.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_options.h"
#include "pub_tool_tooliface.h"

/* One object under two names, of which the rest of the tool sees only the constant one. */
static Options chosen;
extern const Options options __attribute__((alias("chosen")));

typedef struct Option {
    const char *name;    /* NULL in a heading. A <n> at its end takes a number there */
    const char *value;   /* as --help shows it */
    const char *initial; /* parsed like a given value, and shown by --help; may be NULL */
    const char *help;    /* NULL if --help does not list it */
    /* Refuses a bad value. `number` is the <n>. */
    void (*parse)(const struct Option *option, const char *argument, const char *value, uint64_t number);
    void *target;
    uint64_t low, high; /* the range of a number, or of <n> */
    PatternAction action;
} Option;

_Noreturn void options_refuse(const char *option, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    VG_(fmsg)("Bad option: %s\n", option);
    VG_(vmessage)(Vg_FailMsg, format, arguments);
    VG_(fmsg)("\n");
    va_end(arguments);
    VG_(exit)(1);
}

static void parse_flag(const Option *option, const char *argument, const char *value, uint64_t number)
{
    (void)number;
    if (!VG_STREQ(value, "yes") && !VG_STREQ(value, "no"))
        options_refuse(argument, "The value must be yes or no.");
    *(bool *)option->target = VG_STREQ(value, "yes");
}

/* Reads the digits at `*text`, which must be followed by `end`. */
static uint64_t read_number(const Option *option, const char *argument, const char *text, char end)
{
    enum { MOST_DIGITS = 18 };
    HChar *rest;
    uint64_t number = VG_(strtoull10)(text, &rest);
    if (!VG_(isdigit)(*text) || *rest != end || rest - text > MOST_DIGITS || number < option->low ||
        number > option->high)
        options_refuse(argument, "The number must be from %llu to %llu.", (ULong)option->low,
                       (ULong)option->high);
    return number;
}

static void parse_number(const Option *option, const char *argument, const char *value, uint64_t number)
{
    (void)number;
    *(uint64_t *)option->target = read_number(option, argument, value, '\0');
}

static void parse_text(const Option *option, const char *argument, const char *value, uint64_t number)
{
    (void)number;
    if (!*value)
        options_refuse(argument, "The value is empty.");
    *(const char **)option->target = value;
}

static void parse_pattern(const Option *option, const char *argument, const char *value, uint64_t number)
{
    if (!*value)
        options_refuse(argument, "The pattern is empty.");
    Pattern *pattern = memory_keep(sizeof *pattern);
    *pattern = (Pattern){option->action, argument, value, number};
    array_push(&chosen.patterns, pattern);
    /* As in Callgrind, a later --collect-atstart overrides this. */
    if (option->action == PATTERN_TOGGLE || option->action == PATTERN_COLLECT)
        chosen.collect_at_start = false;
}

static const char *cause_of_cache_sim = "--cache-sim";

/* As in Callgrind, asking for a detail of the cache simulation turns it on. */
static void imply_cache_sim(const Option *option)
{
    if (!chosen.cache_sim)
        cause_of_cache_sim = option->name;
    chosen.cache_sim = true;
}

static void parse_cache_flag(const Option *option, const char *argument, const char *value, uint64_t number)
{
    parse_flag(option, argument, value, number);
    if (*(bool *)option->target)
        imply_cache_sim(option);
}

static void parse_cache(const Option *option, const char *argument, const char *value, uint64_t number)
{
    (void)number;
    const char *second = VG_(strchr)(value, ','), *third = second ? VG_(strchr)(second + 1, ',') : NULL;
    if (!third)
        options_refuse(argument, "The value must be %s, such as 32768,8,64.", option->value);
    Geometry geometry = {read_number(option, argument, value, ','),
                         read_number(option, argument, second + 1, ','),
                         read_number(option, argument, third + 1, '\0')};
    if (geometry_fault(geometry))
        options_refuse(argument, "No such cache can be simulated: %s.", geometry_fault(geometry));
    *(Geometry *)option->target = geometry;
    imply_cache_sim(option);
}

static void parse_system_time(const Option *option, const char *argument, const char *value, uint64_t number)
{
    (void)number;
    static const char *const names[] = {"no", "msec", "usec", "nsec"};
    for (SystemTime unit = SYSTEM_TIME_OFF; unit <= SYSTEM_TIME_NSEC; unit++) {
        if (VG_STREQ(value, names[unit]) || (unit == SYSTEM_TIME_MSEC && VG_STREQ(value, "yes"))) {
            *(SystemTime *)option->target = unit;
            return;
        }
    }
    options_refuse(argument, "The value must be no, yes, msec, usec or nsec.");
}

static void parse_benchmarks(const Option *option, const char *argument, const char *value, uint64_t number)
{
    (void)number;
    static const char *const names[] = {"no", "regions", "tests", "google-benchmark", "criterion"};
    for (Benchmarks kind = BENCHMARKS_NONE; kind <= BENCHMARKS_CRITERION; kind++) {
        if (VG_STREQ(value, names[kind])) {
            *(Benchmarks *)option->target = kind;
            return;
        }
    }
    options_refuse(argument, "The value must be no, regions, tests, google-benchmark or criterion.");
}

static void parse_engine(const Option *option, const char *argument, const char *value, uint64_t number)
{
    (void)number;
    if (!VG_STREQ(value, "direct") && !VG_STREQ(value, "vex"))
        options_refuse(argument, "The value must be direct or vex.");
    *(Engine *)option->target = VG_STREQ(value, "vex") ? ENGINE_VEX : ENGINE_DIRECT;
}

static void parse_cpu(const Option *option, const char *argument, const char *value, uint64_t number)
{
    (void)number;
    if (!VG_STREQ(value, "valgrind") && !VG_STREQ(value, "host"))
        options_refuse(argument, "The value must be valgrind or host.");
    *(bool *)option->target = VG_STREQ(value, "host");
}

#define HEADING(text)                                                                                        \
    {                                                                                                        \
        .help = (text)                                                                                       \
    }
#define FLAG(name, field, initial, help)                                                                     \
    {                                                                                                        \
        name, "no|yes", initial, help, parse_flag, .target = &chosen.field                                   \
    }
#define NUMBER(name, field, low, high, initial, help)                                                        \
    {                                                                                                        \
        name, "<n>", initial, help, parse_number, &chosen.field, low, high, 0                                \
    }
#define TEXT(name, value, field, help)                                                                       \
    {                                                                                                        \
        name, value, NULL, help, parse_text, .target = &chosen.field                                         \
    }
#define PATTERN(name, action, low, high, help)                                                               \
    {                                                                                                        \
        name, "<glob>", NULL, help, parse_pattern, NULL, low, high, action                                   \
    }

#define CACHE_FLAG(name, field, help)                                                                        \
    {                                                                                                        \
        name, "no|yes", "no", help, parse_cache_flag, .target = &chosen.field                                \
    }
#define CACHE(name, field, help)                                                                             \
    {                                                                                                        \
        name, "<size>,<ways>,<line>", NULL, help, parse_cache, &chosen.field, 1, INT32_MAX, 0                \
    }

#define UNLIMITED 999999999999999999U
enum { MOST_LEVELS = 10000, MOST_CONTEXTS = VG_WORDSIZE == 8 ? 200000000 : 8000000 };

static const Option table[] = {
    HEADING("output"),
    TEXT("--ctrace-out-file", "<file>", out_file,
         "name the profile; %p is the pid, %q{VAR} a variable [ctrace.out.%p]"),
    TEXT("--callgrind-out-file", "<file>", out_file, "the same"),
    FLAG("--combine-dumps", combine_dumps, "no", "write all parts to one file"),
    NUMBER("--dump-every-bb", dump_every_blocks, 0, UNLIMITED, "0", "dump every n basic blocks; 0 is never"),
    PATTERN("--dump-before", PATTERN_DUMP_BEFORE, 0, 0, "dump on entering these functions"),
    PATTERN("--zero-before", PATTERN_ZERO_BEFORE, 0, 0, "forget the costs so far on entering them"),
    PATTERN("--dump-after", PATTERN_DUMP_AFTER, 0, 0, "dump on leaving them"),

    HEADING("collection"),
    FLAG("--instr-atstart", instrument_at_start, "yes", "instrument from the start"),
    FLAG("--collect-atstart", collect_at_start, "yes", "collect from the start of each thread"),
    PATTERN("--collect-in", PATTERN_COLLECT, 0, 0, "collect only in these functions and all that they start"),
    PATTERN("--toggle-collect", PATTERN_TOGGLE, 0, 0,
            "flip collection on entering and leaving these functions"),
    {"--benchmarks", "<kind>", "no", "for ctrace_bench: regions, tests, google-benchmark or criterion",
     parse_benchmarks, .target = &chosen.benchmarks},

    HEADING("the same profile in every run"),
    FLAG("--repeatable", repeatable, "no", "fix time, randomness and the order of threads"),
    NUMBER("--seed", seed, 0, UNLIMITED, "0", "choose the random numbers and the schedule"),
    NUMBER("--cpus", cpus, 1, MOST_CPUS, "4", "show the program this many CPUs"),
    NUMBER("--start-time", start_time, 0, UINT32_MAX, "1767225600", "start at n seconds since 1970"),

    HEADING("other events"),
    FLAG("--collect-heap", collect_heap, "no", "count allocations, their bytes, the peak and leaks"),
    FLAG("--cache-sim", cache_sim, "no", "simulate the caches"),
    FLAG("--simulate-cache", cache_sim, NULL, NULL),
    CACHE("--I1", instruction_cache, "the instruction cache [this CPU's]"),
    CACHE("--D1", data_cache, "the data cache [this CPU's]"),
    CACHE("--LL", last_cache, "the last-level cache [this CPU's]"),
    CACHE("--L2", last_cache, NULL),
    CACHE_FLAG("--simulate-wb", write_back, "count misses that write back a dirty line"),
    CACHE_FLAG("--simulate-hwpref", prefetch, "simulate a prefetcher"),
    CACHE_FLAG("--cacheuse", cache_use, "measure how well cache lines are used"),
    FLAG("--branch-sim", branch_sim, "no", "simulate branch prediction"),
    FLAG("--collect-bus", collect_bus, "no", "count atomic instructions"),
    {"--collect-systime", "<unit>", "no", "count and time system calls: no, yes (msec), usec, nsec",
     parse_system_time, .target = &chosen.system_time},
    FLAG("--collect-jumps", collect_jumps, "no", "count jumps, for KCachegrind's arrows"),
    FLAG("--trace-jump", collect_jumps, NULL, NULL),

    HEADING("running the program"),
    {"--engine", "direct|vex", NULL, "run copies of its instructions, or VEX's code [direct where it can]",
     parse_engine, .target = &chosen.engine},
    {"--cpu", "valgrind|host", "valgrind", "the CPU that it is told of", parse_cpu,
     .target = &chosen.shows_host_cpu},

    HEADING("the call tree"),
    NUMBER("--max-contexts", max_contexts, 100, MOST_CONTEXTS, "2000000",
           "fold the coldest subtrees past this size"),
    NUMBER("--verify-stack", verify_stack, 0, UNLIMITED, "0",
           "check every nth call against the unwinder; 0 is never"),
    FLAG("--self-check", self_check, "no", "check ctrace's own data as it runs"),

    HEADING("names and lines"),
    FLAG("--debuginfod", debuginfod, "yes", "download debug files if $DEBUGINFOD_URLS is set"),
    NUMBER("--symbolizer-timeout", symbolizer_timeout, 1, 1000000, "120",
           "go on without lines if their reader is silent for n seconds"),
    HEADING("single calls"),
    PATTERN("--trace-calls", PATTERN_TRACE, 0, 0,
            "measure each call of these functions, and keep the slowest"),

    HEADING("the timeline"),
    FLAG("--timeline", timeline, "no", "record when calls begin and end"),
    NUMBER("--timeline-threshold", timeline_threshold, 0, UNLIMITED, "0",
           "keep calls of at least n instructions"),
    NUMBER("--timeline-limit", timeline_limit, 10, MOST_CONTEXTS / 4, "150000",
           "raise the threshold to keep at most n records"),

    HEADING("the requests of ctrace.h"),
    FLAG("--private", keep_private, "no", "leave run-time texts and the arguments out of the profile"),
    NUMBER("--pause-limit", pause_limit, 1, 1000000, "10", "let paused threads go on after n seconds"),

    HEADING("what other viewers see (the tree stays whole)"),
    FLAG("--dump-line", dump_line, "yes", "give costs by source line"),
    FLAG("--dump-instr", dump_instr, "no", "give costs by instruction"),
    FLAG("--compress-strings", compress_strings, "yes", "write each name once"),
    FLAG("--compress-pos", compress_positions, "yes", "write positions as differences"),
    FLAG("--separate-threads", separate_threads, "no", "write a profile for each thread"),
    NUMBER("--separate-callers", separate_callers, 0, MOST_LEVELS, "0",
           "split functions by their last n callers"),
    PATTERN("--separate-callers<n>", PATTERN_CALLERS, 0, MOST_LEVELS, "the same for these functions"),
    NUMBER("--separate-recs", separate_recursions, 0, MOST_LEVELS, "1",
           "split functions by n levels of recursion"),
    PATTERN("--separate-recs<n>", PATTERN_RECURSIONS, 0, MOST_LEVELS, "the same for these functions"),
    FLAG("--skip-plt", skip_plt, "yes", "count PLT stubs at the call site"),
    FLAG("--skip-direct-rec", skip_direct_recursion, "no", "count no level for a function that calls itself"),
    PATTERN("--fn-skip", PATTERN_SKIP_FUNCTION, 0, 0, "count these functions at their call sites"),
    PATTERN("--obj-skip", PATTERN_SKIP_OBJECT, 0, 0, "the same for all functions of these objects"),

    NUMBER("--ctrace-symbolizer-socket", symbolizer_socket, 0, INT32_MAX, "0", NULL),
    NUMBER("--ctrace-symbolizer-keeper", symbolizer_keeper, 0, INT32_MAX, "0", NULL),
    NUMBER("--ctrace-first-pid", first_pid, 0, UNLIMITED, "0", NULL),
    NUMBER("--ctrace-first-part", first_part, 1, UNLIMITED, "1", NULL),
    NUMBER("--ctrace-inside", starts_inside, 0, 1, "0", NULL),
    TEXT("--ctrace-repeat", "<words>", repeat_inheritance, NULL),
    TEXT("--ctrace-matched", "<digits>", matched, NULL),
};

#define TABLE_END (table + sizeof table / sizeof *table)

static Bool parse_argument(const HChar *argument)
{
    if (VG_(Clo_Mode)() != cloP)
        return False;
    for (const Option *option = table; option < TABLE_END; option++) {
        size_t length = option->name ? VG_(strcspn)(option->name, "<") : 0;
        if (!length || !VG_STREQN(length, argument, option->name))
            continue;
        const char *rest = argument + length;
        bool numbered = option->name[length];
        if (!numbered && !*rest)
            options_refuse(argument, "It needs a value: %s=%s", option->name, option->value);
        if (numbered ? !VG_(isdigit)(*rest) : *rest != '=')
            continue;
        uint64_t number = numbered ? read_number(option, argument, rest, '=') : 0;
        VG_(set_Clo_Recognised)();
        option->parse(option, argument, VG_(strchr)(rest, '=') + 1, number);
        return True;
    }
    return False;
}

static void print_help(void)
{
    for (const Option *option = table; option < TABLE_END; option++) {
        if (!option->name) {
            VG_(printf)("\n   %s:\n", option->help);
        } else if (option->help) {
            char *usage = core_format("%s=%s", option->name, option->value);
            VG_(printf)("    %-31s %s", usage, option->help);
            if (option->initial)
                VG_(printf)(" [%s]", option->initial);
            VG_(printf)("\n");
            host_release(usage);
        }
    }
}

static void print_debug_help(void)
{
    VG_(printf)("    (none)\n");
}

void options_init(void)
{
    for (const Option *option = table; option < TABLE_END; option++)
        if (option->initial)
            option->parse(option, option->name, option->initial, 0);
    VG_(needs_command_line_options)(parse_argument, print_help, print_debug_help);
}

static void finish_repeatable(void)
{
#if !defined(VGA_amd64)
    options_refuse("--repeatable=yes", "It works only for 64-bit x86 programs.");
#endif
    const Geometry first_level = {32768, 8, 64}, last_level = {8388608, 16, 64};
    if (!chosen.instruction_cache.size)
        chosen.instruction_cache = first_level;
    if (!chosen.data_cache.size)
        chosen.data_cache = first_level;
    if (!chosen.last_cache.size)
        chosen.last_cache = last_level;
}

void options_finish(void)
{
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        const char *argument = *(const char **)VG_(indexXA)(VG_(args_for_valgrind), i);
        if (VG_STREQN(7, argument, "--tool="))
            chosen.as_callgrind = VG_STREQ(argument, "--tool=callgrind");
        if (VG_STREQ(argument, "--enable-debuginfod=no")) /* the core's own switch, in newer releases */
            chosen.debuginfod = false;
        if (VG_STREQN(18, argument, "--debuginfo-server") ||
            VG_STREQ(argument, "--allow-mismatched-debuginfo=yes"))
            core_warn("%s has no effect on a profile; name a folder with --extra-debuginfo-path", argument);
        if (VG_STREQN(11, argument, "--timeline-") && !chosen.timeline)
            options_refuse(argument, "It needs --timeline=yes.");
        if ((VG_STREQN(7, argument, "--seed=") || VG_STREQN(7, argument, "--cpus=") ||
             VG_STREQN(13, argument, "--start-time=")) &&
            !chosen.repeatable)
            options_refuse(argument, "It needs --repeatable=yes.");
    }
    if (chosen.repeatable)
        finish_repeatable();
    if (!chosen.out_file)
        chosen.out_file = chosen.as_callgrind ? "callgrind.out.%p" : "ctrace.out.%p";
    if (!chosen.dump_instr) /* a cost line needs some position */
        chosen.dump_line = true;
    chosen.cache_use &= chosen.cache_sim;
    chosen.is_inherited = chosen.first_pid;
    if (!chosen.is_inherited)
        chosen.first_pid = VG_(getpid)();
}

const char *options_needing_vex(void)
{
    return chosen.cache_sim                     ? cause_of_cache_sim
           : chosen.branch_sim                  ? "--branch-sim"
           : chosen.collect_bus                 ? "--collect-bus"
           : chosen.collect_jumps               ? "--collect-jumps"
           : chosen.dump_every_blocks           ? "--dump-every-bb"
           : VG_(clo_vgdb) == CORE_DEBUGS_FULLY ? "--vgdb=full"
                                                : NULL;
}

bool options_shape_profile(void)
{
    for (size_t i = 0; i < chosen.patterns.count; i++)
        if (chosen.patterns.items[i]->action >= PATTERN_CALLERS)
            return true;
    return chosen.separate_threads || chosen.separate_callers || chosen.separate_recursions > 1;
}

/* The core hands its own arguments on to a traced program, so the option takes its place among those. */
void options_hand_on(const char *name, const char *format, ...)
{
    XArray *arguments = VG_(args_for_valgrind);
    size_t length = VG_(strlen)(name);
    for (Word i = VG_(sizeXA)(arguments); i-- > VG_(args_for_valgrind_noexecpass);) {
        const char *old = *(const char **)VG_(indexXA)(arguments, i);
        if (VG_STREQN(length, old, name) && old[length] == '=')
            VG_(removeIndexXA)(arguments, i);
    }
    va_list values;
    va_start(values, format);
    char *value = core_vformat(format, values);
    va_end(values);
    char *argument = core_format("%s=%s", name, value);
    host_release(value);
    VG_(addToXA)(arguments, &argument);
}
