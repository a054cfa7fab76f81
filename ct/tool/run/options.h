/* The tool's command line. An option is one row of the table in options.c, which drives parsing and --help.
 */
#ifndef TOOL_OPTIONS_H
#define TOOL_OPTIONS_H

#include "tool/valgrind/core.h"

#include "model/memory.h"
#include "model/simulate/cache.h"

enum { MOST_CPUS = 1024 };

typedef enum { SYSTEM_TIME_OFF, SYSTEM_TIME_MSEC, SYSTEM_TIME_USEC, SYSTEM_TIME_NSEC } SystemTime;
typedef enum { ENGINE_ANY, ENGINE_DIRECT, ENGINE_VEX } Engine;
typedef enum {
    BENCHMARKS_NONE,
    BENCHMARKS_REGIONS,
    BENCHMARKS_TESTS,
    BENCHMARKS_GOOGLE,
    BENCHMARKS_CRITERION
} Benchmarks;

/* What an option does to the functions that its glob picks. code/patterns.h does the matching. */
typedef enum {
    PATTERN_TOGGLE,
    PATTERN_COLLECT,
    PATTERN_DUMP_BEFORE,
    PATTERN_ZERO_BEFORE,
    PATTERN_DUMP_AFTER,
    PATTERN_TRACE,
    /* These shape the profile. */
    PATTERN_CALLERS,
    PATTERN_RECURSIONS,
    PATTERN_SKIP_FUNCTION,
    PATTERN_SKIP_OBJECT,
} PatternAction;

typedef struct {
    PatternAction action;
    const char *argument; /* the whole option, for messages */
    const char *glob;
    uint32_t number; /* the <n> in the option's name */
} Pattern;

typedef struct {
    bool as_callgrind; /* Valgrind was asked for --tool=callgrind */

    const char *out_file;
    bool dump_line, dump_instr, compress_strings, compress_positions, combine_dumps;
    uint64_t dump_every_blocks;
    bool keep_private;

    bool instrument_at_start, collect_at_start;
    ARRAY(const Pattern *) patterns; /* in the order given */
    Benchmarks benchmarks;

    bool separate_threads, skip_plt, skip_direct_recursion;
    uint64_t separate_callers, separate_recursions;

    bool cache_sim, write_back, prefetch, cache_use, branch_sim, collect_bus, collect_jumps;
    Geometry instruction_cache, data_cache, last_cache; /* all zeros for this CPU's */
    SystemTime system_time;
    bool collect_heap;

    Engine engine;
    bool shows_host_cpu;

    uint64_t max_contexts, verify_stack;
    bool self_check;
    uint64_t pause_limit; /* in seconds */

    bool debuginfod;
    uint64_t symbolizer_timeout; /* in seconds */

    bool timeline;
    uint64_t timeline_threshold, timeline_limit;

    bool repeatable;
    uint64_t seed, cpus;
    uint64_t start_time; /* in seconds since 1970 */

    /* What a traced program inherits across exec, through options that --help does not list. */
    uint64_t first_pid; /* of the process that Valgrind started, which may be this one */
    uint64_t first_part, starts_inside;
    uint64_t symbolizer_socket, symbolizer_keeper;
    const char *matched;            /* a digit for each pattern, which is 1 if it has matched a function */
    const char *repeat_inheritance; /* see repeatable_amd64.c */
    bool is_inherited;              /* this program was started by a traced one */
} Options;

/* Only options.c can write it, and does so before anything else has started. */
extern const Options options;

/* Registers the table with the core. */
void options_init(void);
/* Works out what follows from all the options together. */
void options_finish(void);

/* The first option that only VEX can serve while instrumentation is on, or NULL. */
const char *options_needing_vex(void);

/* Whether the options make the profile shaped (see model/shape.h). */
bool options_shape_profile(void);

/* Sets an option of the program that a traced exec is about to start. The format gives its value. */
void options_hand_on(const char *name, const char *format, ...) PRINTF_CHECK(2, 3);

/* Ends the run before it starts, with a message about an option. */
_Noreturn void options_refuse(const char *option, const char *format, ...) PRINTF_CHECK(2, 3);

#endif
