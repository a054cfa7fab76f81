/* Writes the facts of a run, by which a comparison tells whether two runs are alike: the processor that the
 * program saw, the settings of the simulation, what the patterns picked unasked, and in the last part how the
 * process ended. */
#include "tool/code/patterns.h"
#include "tool/dump/write_records.h"
#include "tool/run/features.h"
#include "tool/run/instrumentation.h"
#include "tool/run/options.h"
#include "tool/valgrind/ending.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"

#include "common/format.h"

static char *ending; /* NULL while the process runs */

/* The architecture and the features that the program finds, with a space between words. To be released. */
static char *cpu_features(void)
{
    VexArch architecture;
    VexArchInfo machine;
    VG_(machine_get_VexArchInfo)(&architecture, &machine);
    char *words = core_format("%s", LibVEX_ppVexHwCaps(architecture, machine.hwcaps));
    for (char *dash; (dash = VG_(strchr)(words, '-'));)
        *dash = ' ';
    return words;
}

static void finish(void)
{
    Ending end;
    if (!ending_read(&end))
        core_warn("cannot tell from this Valgrind how the process ended, so the profile will not say");
    else if (end.signal)
        ending = core_format(ENDING_SIGNAL "%s", VG_(signame)(end.signal));
    else
        ending = core_format(ENDING_EXIT "%d", end.status);
}

static void write(Records *records)
{
    char *features = cpu_features();
    records_fact(records, FACT_CPU, features);
    host_release(features);
    if (options.cache_sim)
        records_fact(records, FACT_PREFETCH, options.prefetch ? "yes" : "no");
    for (size_t i = 0; i < patterns_shared_code()->count; i++)
        records_fact(records, FACT_SHARED_CODE, patterns_shared_code()->items[i]);
    records_note(records, NOTE_UNINSTRUMENTED, instrumentation_was_ever_off());
    if (ending)
        records_fact(records, (uint64_t)VG_(getpid)() == options.first_pid ? FACT_ENDING : FACT_CHILD_ENDING,
                     ending);
}

const Feature facts_feature = {.finish = finish, .write = write};
