#include "tool/feature_table.h"

#include "tool/run/features.h"

/* A row also declares its feature, which therefore needs no header. */
#define ROW(feature)                                                                                         \
    extern const Feature feature;                                                                            \
    features_add(&(feature))

void feature_table_init(void)
{
    /* The recording itself, which the later rows rely on. */
    ROW(simulation_feature);
    ROW(sites_feature);
    ROW(threads_feature);
    ROW(faults_feature);
    ROW(instrument_feature);
#if defined(VGA_amd64)
    ROW(direct_feature);
#endif
    ROW(engines_feature);
    ROW(address_limit_feature);

    /* Names. The perf map's last lines may still match a pattern. */
    ROW(lines_feature);
    ROW(perf_map_feature);
    ROW(patterns_feature);
    ROW(thread_names_feature);

    /* What every part says about its run. */
    ROW(facts_feature);

    /* Checks of the recording. */
    ROW(stack_notes_feature);
    ROW(self_check_feature);

    /* The requests of ctrace.h. */
    ROW(markers_feature);
    ROW(pause_feature);
    ROW(benchmark_regions_feature);

    /* What options ask for. */
    ROW(calls_feature); /* a call ends before --dump-after writes its part */
    ROW(collection_feature);
    ROW(timed_loop_feature);
    ROW(loader_costs_feature);
    ROW(periodic_feature);
    ROW(timeline_feature);
    ROW(system_time_feature);
    ROW(heap_feature);

#if defined(VGA_amd64)
    ROW(signal_masks_feature);
    /* It lets other threads run in its hooks, so it comes last. */
    ROW(repeatable_feature);
#endif
}
