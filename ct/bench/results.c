#include "config.h"

#include "bench/results.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "annotate/text/text.h"
#include "bench/files.h"
#include "bench/messages.h"
#include "bench/plan.h"
#include "bench/recording.h"
#include "profile/dwarf/kept_files.h"
#include "profile/facts.h"
#include "profile/read/load.h"
#include "profile/write/writer.h"

enum { KEPT_DEBUG_FILES = 16, LONGEST_STEM = 80, LARGEST_SOURCE = 16 << 20 };

/* The files that make one entry. */
struct group {
    char *name;
    GPtrArray *paths;
    uint64_t iterations;
    bool is_unfinished;
};

/* The state of results_add. */
struct addition {
    struct results *results;
    const struct benchmark *benchmark;
    const struct outcome *outcome;
    const char *progress;
    const char *log; /* what the tool said, in all the processes */
    bool has_lost_process;
};

void results_init(struct results *results, const struct options *options, const char *folder)
{
    *results = (struct results){options,
                                folder,
                                suite_new(),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                kept_files_new(KEPT_DEBUG_FILES),
                                0};
}

void results_clear(struct results *results)
{
    suite_free(results->suite);
    kept_files_free(results->debug_files);
    g_hash_table_unref(results->seen_sources);
}

static struct group *group_new(char *name, uint64_t iterations)
{
    struct group *group = g_new(struct group, 1);
    *group = (struct group){name, g_ptr_array_new(), iterations, false};
    return group;
}

static void group_free(gpointer pointer)
{
    struct group *group = pointer;
    g_free(group->name);
    g_ptr_array_unref(group->paths);
    g_free(group);
}

/* Reads only a file's header. Returns the name of its region, or NULL (tool/client/benchmark_regions.h). */
static char *peek(const char *path, uint64_t *iterations, bool *has_cost)
{
    static const char trigger[] = "desc: Trigger: Benchmark ", summary[] = "summary:";
    FILE *file = fopen(path, "re");
    char *line = NULL, *region = NULL;
    *has_cost = true;
    for (size_t size = 0; file && getline(&line, &size, file) > 0;) {
        const char *comma = strrchr(line, ',');
        if (g_str_has_prefix(line, trigger) && comma && !region) {
            region = g_uri_unescape_segment(line + strlen(trigger), comma, NULL);
            *iterations = g_ascii_strtoull(comma + 1, NULL, 10);
        } else if (g_str_has_prefix(line, summary)) {
            *has_cost = strpbrk(line, "123456789");
            break;
        }
    }
    free(line);
    if (file)
        fclose(file);
    return region;
}

/* One group for each region, or else one for the whole run. The paths stay those of `files`. */
static GPtrArray *group_files(const struct addition *addition, GPtrArray *files)
{
    const struct benchmark *benchmark = addition->benchmark;
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GHashTable) regions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) dumps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct group *whole = group_new(g_strdup(benchmark->name), addition->outcome->iterations);
    for (guint i = 0; i < files->len; i++) {
        const char *path = files->pdata[i];
        if (!recording_is_profile(path))
            continue;
        uint64_t iterations = 0;
        bool has_cost;
        g_autofree char *region = peek(path, &iterations, &has_cost);
        struct group *group = region ? g_hash_table_lookup(regions, region) : whole;
        if (!group) {
            group = group_new(g_strconcat(benchmark->name, "/", region, NULL), 0);
            g_hash_table_insert(regions, g_strdup(region), group);
            g_ptr_array_add(groups, group);
        }
        if (g_hash_table_add(dumps, recording_dump_of(path)))
            group->iterations += iterations;
        group->is_unfinished |= region && !iterations;
        /* Around a timed loop there may be processes that are no part of it, such as a wrapper. */
        if (has_cost || !benchmark->framework->has_timed_loop)
            g_ptr_array_add(group->paths, (char *)path);
    }
    if (groups->len)
        group_free(whole);
    else
        g_ptr_array_add(groups, whole);
    return groups;
}

/* The hash keeps apart the names that have the same stem, also across shards. */
static char *file_name_for(const char *name)
{
    g_autofree char *stem =
        g_strcanon(g_strndup(name, LONGEST_STEM), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    return g_strdup_printf("%s-%.12s.ctrace", stem, digest);
}

/* A source file that is newer than every object was edited after the build. It is not copied, since its line
 * numbers may no longer be those of the profile. */
static bool copy_sources(struct results *results, const struct profile *profile, GError **error)
{
    uint64_t built = 0;
    for (uint32_t id = 1; id < profile->objects.end; id++)
        built = MAX(built, profile_object(profile, id)->modified);
    for (uint32_t id = 1; id < profile->files.end; id++) {
        const char *path = profile_file(profile, id);
        struct stat status;
        if (!g_path_is_absolute(path) || !g_hash_table_add(results->seen_sources, g_strdup(path)))
            continue;
        g_autofree char *real = realpath(path, NULL), *plain = g_canonicalize_filename(path, NULL);
        g_autofree char *copy = g_build_filename(results->folder, SUITE_SOURCES, plain, NULL);
        if (!real || stat(real, &status) != 0 || !S_ISREG(status.st_mode) ||
            status.st_size > LARGEST_SOURCE || (uint64_t)status.st_mtime > built || access(real, R_OK) != 0 ||
            g_file_test(copy, G_FILE_TEST_EXISTS))
            continue;
        if (!files_copy(real, copy, error))
            return false;
        g_ptr_array_add(results->suite->sources, g_steal_pointer(&plain));
    }
    return true;
}

static bool write_profile(struct profile *profile, const char *path, GError **error)
{
    FILE *file = fopen(path, "we");
    if (file)
        writer_write(file, profile, PACKAGE_VERSION);
    bool has_error = !file || ferror(file);
    return (file && fclose(file) == 0 && !has_error) ||
           messages_fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

static struct suite_entry *add_entry(const struct addition *addition, const char *name)
{
    struct results *results = addition->results;
    struct suite_entry *entry = suite_add(results->suite, name);
    plan_add_limits(entry->limits, results->options, addition->benchmark, name);
    return entry;
}

/* A region can have the name of another benchmark. That one's entry then fails. */
static void add_failure(const struct addition *addition, const char *name, const char *failure)
{
    struct results *results = addition->results;
    struct suite_entry *entry = suite_find(results->suite, name);
    if (!entry)
        entry = add_entry(addition, name);
    if (entry->profile) {
        g_autofree char *path = g_build_filename(results->folder, entry->profile, NULL);
        files_remove(path);
        g_clear_pointer(&entry->profile, g_free);
    }
    results->failures += !entry->failure;
    g_free(entry->failure);
    entry->failure = g_strdup(failure);
    messages_print("%s FAILED: %s %s", addition->progress, name, failure);
    messages_quote_end(addition->outcome->output);
    messages_quote_end(addition->log);
}

static void announce(const struct addition *addition, const struct suite_entry *entry,
                     const struct profile *profile)
{
    uint64_t divisor = MAX(entry->iterations, 1);
    g_autofree char *count = text_count((profile->totals[0] + divisor / 2) / divisor);
    if (!addition->results->options->quiet)
        messages_print("%s %15s  %s", addition->progress, count, entry->name);
    for (guint i = 0; i < profile->warnings->len; i++)
        messages_warn("%s: %s", entry->name, (char *)profile->warnings->pdata[i]);
}

static struct profile *load_group(const struct addition *addition, struct group *group, GError **failure)
{
    struct load_options load = {.inlines = true, .kept_files = addition->results->debug_files};
    struct profile *profile = NULL;
    bool has_files = group->paths->len;
    g_ptr_array_add(group->paths, NULL);
    if (suite_find(addition->results->suite, group->name))
        messages_fail(failure, "is the name of both a benchmark and a region");
    else if (group->is_unfinished)
        messages_fail(failure, "did not reach its CTRACE_BENCHMARK_END");
    else if (has_files && !(profile = profile_load((char **)group->paths->pdata, &load, failure)))
        g_prefix_error(failure, "left a profile that cannot be read: ");
    else if (!profile || !profile->totals[0])
        messages_fail(failure, "counted nothing%s",
                      addition->benchmark->framework->has_timed_loop
                          ? ": no timed loop was found, as happens if the program is stripped"
                          : "");
    if (*failure)
        g_clear_pointer(&profile, profile_free);
    return profile;
}

/* Makes the profile read as a whole run of the benchmark. It may have been recorded as a later part of a run:
 * after another region, or after the program had restarted itself, as Google Benchmark 1.9 does. */
static void relabel(struct profile *profile, const struct benchmark *benchmark,
                    const struct suite_entry *entry)
{
    g_autoptr(GPtrArray) endings = facts_program_endings(profile);
    if (!endings->len)
        facts_add(profile, FACT_ENDING, ENDING_SUCCESS);
    for (uint32_t id = 1; id < profile->parts.end; id++)
        profile_part(profile, id)->number = 1;
    if (benchmark->framework->has_timed_loop)
        profile->command = profile_text(profile, entry->name);
    for (uint32_t id = 1; id < profile->inputs.end; id++) {
        struct input *input = profile_input(profile, id);
        input->path = profile_text(profile, entry->profile);
        input->command = benchmark->framework->has_timed_loop ? profile->command : input->command;
    }
}

/* A process that is killed from outside cannot say how it ended, and the run would just look fast. With this
 * fact, a gate refuses the run unless the other side lost a process too. The processes that a fixture leaves
 * are meant to live on, and those around a timed loop do not count anyway. */
static void note_lost_process(const struct addition *addition, struct profile *profile, const char *name)
{
    const struct benchmark *benchmark = addition->benchmark;
    if (!addition->has_lost_process || benchmark->leaves_processes || benchmark->framework->has_timed_loop)
        return;
    facts_add(profile, FACT_CHILD_ENDING, ENDING_SIGNAL "SIGKILL");
    messages_warn("%s: a child process was killed, or outlived the benchmark, so its cost is missing", name);
}

static void drop_own_input(struct profile *profile, const struct framework *framework)
{
    for (uint32_t id = 1; framework->own_input && id < profile->notes.end; id++) {
        struct note *note = rows_at(&profile->notes, id);
        if (options_glob_matches(framework->own_input, note->name))
            note->count = 0;
    }
}

static bool add_group(const struct addition *addition, struct group *group, GError **error)
{
    struct results *results = addition->results;
    g_autoptr(GError) failure = NULL;
    struct profile *profile = load_group(addition, group, &failure);
    if (!profile) {
        add_failure(addition, group->name, failure->message);
        return true;
    }
    struct suite_entry *entry = add_entry(addition, group->name);
    entry->iterations = group->iterations;
    entry->profile = file_name_for(group->name);
    relabel(profile, addition->benchmark, entry);
    note_lost_process(addition, profile, entry->name);
    drop_own_input(profile, addition->benchmark->framework);
    g_autofree char *path = g_build_filename(results->folder, entry->profile, NULL);
    bool is_written = write_profile(profile, path, error) &&
                      (!results->options->keeps_sources || copy_sources(results, profile, error));
    if (is_written)
        announce(addition, entry, profile);
    profile_free(profile);
    return is_written;
}

bool results_add(struct results *results, const struct benchmark *benchmark, const struct outcome *outcome,
                 const char *recordings, const char *progress, GError **error)
{
    g_autoptr(GPtrArray) files = recordings ? files_list(recordings) : g_ptr_array_new();
    g_autofree char *log = recording_read_logs(files);
    struct addition addition = {results,  benchmark, outcome,
                                progress, log,       recording_has_lost_process(files)};
    if (outcome->failure) {
        add_failure(&addition, benchmark->name, outcome->failure);
        return true;
    }
    uint32_t failures = results->failures;
    g_autoptr(GPtrArray) groups = group_files(&addition, files);
    bool keeps_all = plan_keeps(results->options, benchmark->name), keeps_any = false;
    for (guint i = 0; i < groups->len; i++) {
        struct group *group = groups->pdata[i];
        if (!keeps_all && !plan_keeps(results->options, group->name))
            continue;
        keeps_any = true;
        if (!add_group(&addition, group, error))
            return false;
    }
    if (!keeps_any)
        messages_warn("%s has no region that --filter keeps", benchmark->name);
    if (results->failures == failures && *log) {
        messages_warn("while %s ran, ctrace said:", benchmark->name);
        messages_quote_end(log);
    }
    return true;
}

bool results_finish(struct results *results, GError **error)
{
    const struct options *options = results->options;
    return suite_write_index(results->suite, results->folder, options->shard, options->shard_count, error);
}
