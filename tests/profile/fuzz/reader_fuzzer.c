/* A libFuzzer target for all of ct/profile but DWARF: reads the input as a profile, merges it with itself,
 * makes every table, the timeline and a diff under several filters, and writes it out.
 * tests/profile/fuzz/run builds and runs it. */
#define _GNU_SOURCE
#include <sys/mman.h>
#include <unistd.h>

#include "profile/compare/diff.h"
#include "profile/heap.h"
#include "profile/read/load.h"
#include "profile/analysis/metric.h"
#include "profile/analysis/timeline.h"
#include "profile/write/writer.h"

static void compare(struct analysis *analysis)
{
    struct diff *diff = diff_new(analysis, analysis, NULL);
    if (!diff)
        return;
    diff_functions(diff);
    diff_paths(diff);
    diff_free(diff);
}

static void analyse(struct profile *profile, const struct filter *filter)
{
    struct analysis *analysis = analysis_new(profile, filter, NULL);
    if (!analysis)
        return;
    const struct tree *tree = analysis_tree(analysis);
    for (uint32_t event = 0; tree && event < profile->event_count; event++)
        g_assert_cmpuint(tree_inclusive(tree, 0)[event], ==, analysis->totals[event]);
    const struct cost_table *functions = analysis_functions(analysis);
    for (uint32_t index = 0; index < MIN(functions->count, 4); index++)
        cost_table_free(analysis_addresses(analysis, functions->rows[index].id));
    analysis_pairs(analysis);
    analysis_sites(analysis);
    analysis_lines(analysis);
    analysis_function_lines(analysis);
    analysis_objects(analysis);
    analysis_files(analysis);
    analysis_threads(analysis);
    compare(analysis);
    struct timeline *timeline = timeline_new(analysis, "fuzzing", NULL);
    if (timeline)
        timeline_free(timeline);
    analysis_free(analysis);
}

static void write_and_read_again(struct profile *profile, int descriptor, char *path)
{
    g_assert_cmpint(ftruncate(descriptor, 0), ==, 0);
    FILE *out = fopen(path, "w");
    writer_write(out, profile, "0");
    fclose(out);
    g_autoptr(GError) error = NULL;
    struct profile *again = profile_load((char *[]){path, NULL}, &(struct load_options){0}, &error);
    g_assert_no_error(error);
    g_assert_cmpmem(again->totals, sizeof again->totals, profile->totals, sizeof profile->totals);
    profile_free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int descriptor = memfd_create("profile", 0);
    g_assert_cmpint(write(descriptor, data, size), ==, size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    profile_free(profile_load((char *[]){path, NULL}, &(struct load_options){.check = true}, NULL));

    struct profile *profile = profile_load((char *[]){path, size % 2 ? path : NULL, NULL},
                                           &(struct load_options){.for_writing = true}, NULL);
    if (profile) {
        g_array_unref(metrics_list(profile));
        g_array_unref(heap_history(profile, &(uint64_t){0}));
        analyse(profile, NULL);
        analyse(profile, &(struct filter){.hide = (char *[]){"*1", NULL}, .thread = 1});
        analyse(profile, &(struct filter){.focus = (char *[]){"*2", NULL}, .depth = 2});
        write_and_read_again(profile, descriptor, path);
        profile_free(profile);
    }
    close(descriptor);
    return 0;
}
