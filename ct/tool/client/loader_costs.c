/* --benchmarks=tests: leaves out what the dynamic loader does before the first constructor runs.
 *
 * A program in a build folder has that folder in its search path for libraries, so the loader's cost depends
 * on the length of the folder's name. It is also most of the cost of a small test. */
#include "tool/code/patterns.h"
#include "tool/dump/dump.h"
#include "tool/run/features.h"
#include "tool/run/state.h"

/* In the GNU C library, this one call maps and relocates all the libraries that the program starts with. */
#define LOADING_FUNCTION "_dl_start"

static void leave(Stack *stack, Frame *frame)
{
    (void)stack;
    if (frame_watched_function(frame) && frame->watched->watched & WATCH_LOADER)
        dump_zero();
}

static bool is_wanted(void)
{
    return options.benchmarks == BENCHMARKS_TESTS;
}

static void start(void)
{
    static const Observer observer = {.leave = leave};
    recorder_observe(&recorder, &observer);
}

static void function_named(Function *function)
{
    if (VG_STREQ(function->name, LOADING_FUNCTION))
        function->watched |= WATCH_LOADER;
}

const Feature loader_costs_feature = {
    .is_wanted = is_wanted, .start = start, .function_named = function_named};
