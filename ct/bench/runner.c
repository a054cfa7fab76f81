/* There is one thread. It starts benchmarks in the order of the plan, and deals with each that ends while the
 * others go on. A *job* is a benchmark that is running, with a scratch folder for what it records. */
#include "bench/runner.h"

#include <string.h>
#include <sys/stat.h>

#include "bench/files.h"
#include "bench/messages.h"
#include "bench/plan.h"
#include "bench/results.h"

enum { TICK = G_USEC_PER_SEC / 10, LARGEST_OUTPUT = 256 << 20, CHECK_SECONDS = 60 };

struct job {
    const struct benchmark *benchmark;
    pid_t pid;
    gint64 started;
    char *folder, *output, *report;
};

struct runner {
    const struct options *options;
    GPtrArray *plan;
    guint started;      /* how many of the plan */
    guint chosen, done; /* how many are to be recorded, and have been */
    GArray *jobs;
    char *scratch;
    struct results results;
};

static GPtrArray *ctrace_words(const GPtrArray *recording)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, files_beside_program("ctrace"));
    /* Criterion starts gnuplot only to see whether it is there. */
    words_add(words, (const char *[]){"-q", "--vgdb=no", "--trace-children=yes",
                                      "--trace-children-skip=*/gnuplot", NULL});
#ifdef __x86_64__ /* the only architecture that has this mode */
    g_ptr_array_add(words, g_strdup("--repeatable=yes"));
#endif
    words_add_all(words, recording);
    return words;
}

static bool check_recording(const GPtrArray *recording, GError **error)
{
    g_autoptr(GPtrArray) words = ctrace_words(recording);
    words_add(words, (const char *[]){"--ctrace-out-file=/dev/null", "/bin/true", NULL});
    g_ptr_array_add(words, NULL);
    g_autoptr(GString) output = process_capture(
        (struct command){.words = (char **)words->pdata},
        "an option is neither ours nor ctrace's, or has a bad value: ctrace", CHECK_SECONDS, error);
    return output;
}

bool runner_check_options(const struct options *options, GError **error)
{
    if (options->settings.recording->len && !check_recording(options->settings.recording, error))
        return false;
    g_autoptr(GHashTable) checked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < options->sources->len; i++) {
        const struct source *source = options->sources->pdata[i];
        g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
        words_add_all(all, options->settings.recording);
        words_add_all(all, source->settings.recording);
        g_autoptr(GString) key = g_string_new(NULL);
        for (guint word = 0; word < all->len; word++)
            g_string_append_printf(key, "%s\n", (char *)all->pdata[word]);
        if (source->settings.recording->len && g_hash_table_add(checked, g_strdup(key->str)) &&
            !check_recording(all, error)) {
            g_prefix_error(error, "%s: ", source->place);
            return false;
        }
    }
    return true;
}

static GPtrArray *job_words(const struct job *job)
{
    const struct benchmark *benchmark = job->benchmark;
    GPtrArray *words = benchmark->is_chosen ? ctrace_words(benchmark->settings.recording)
                                            : g_ptr_array_new_with_free_func(g_free);
    if (benchmark->is_chosen) {
        g_auto(GStrv) pieces = g_strsplit(job->folder, "%", -1);
        g_autofree char *folder = g_strjoinv("%%", pieces);
        g_ptr_array_add(words, g_strconcat("--ctrace-out-file=", folder, "/" RESULTS_RECORDING "%p", NULL));
        g_ptr_array_add(words, g_strconcat("--log-file=", folder, "/" RESULTS_LOG "%p", NULL));
        g_ptr_array_add(words, g_strconcat("--benchmarks=", benchmark->framework->measures, NULL));
        g_ptr_array_add(words, g_strdup("--"));
    }
    words_add_all(words, benchmark->words);
    g_ptr_array_add(words, NULL);
    return words;
}

static void clear_job(struct job *job)
{
    if (job->pid)
        process_reap(job->pid, true);
    files_remove(job->folder);
    g_free(job->folder);
    g_free(job->output);
    g_free(job->report);
}

static bool conclude(struct runner *runner, const struct job *job, const struct outcome *outcome,
                     GError **error)
{
    const struct benchmark *benchmark = job->benchmark;
    if (!benchmark->is_chosen) {
        if (outcome->failure && !outcome->is_skipped)
            messages_warn("%s, which other tests need, %s", benchmark->name, outcome->failure);
        return true;
    }
    g_autofree char *total = g_strdup_printf("%u", runner->chosen);
    g_autofree char *progress = g_strdup_printf("[%*u/%s]", (int)strlen(total), ++runner->done, total);
    if (!outcome->is_skipped)
        return results_add(&runner->results, benchmark, outcome, job->folder, progress, error);
    if (!runner->options->quiet)
        messages_print("%s %15s  %s", progress, "skipped", benchmark->name);
    return true;
}

static bool start_job(struct runner *runner, const struct benchmark *benchmark, GError **error)
{
    struct job job = {.benchmark = benchmark, .started = g_get_monotonic_time()};
    if (benchmark->failure)
        return conclude(runner, &job, &(struct outcome){.output = "", .failure = benchmark->failure}, error);
    job.folder = g_strdup_printf("%s/%u", runner->scratch, runner->started);
    job.output = g_build_filename(job.folder, "output", NULL);
    job.report = g_build_filename(job.folder, "report", NULL);
    g_autoptr(GPtrArray) words = job_words(&job);
    struct command command = {.words = (char **)words->pdata,
                              .folder = benchmark->folder,
                              .environment = benchmark->environment,
                              .output = benchmark->framework->keeps_output ? job.output : "/dev/null",
                              .errors = job.output,
                              .third = benchmark->framework->has_report ? job.report : NULL};
    job.pid = files_make_folder(job.folder, error) ? process_start(&command, error) : 0;
    g_array_append_val(runner->jobs, job);
    return job.pid;
}

/* With `is_reading`, a job has ended but its program has yet to be read. One that runs alone might delete it.
 */
static bool start_jobs(struct runner *runner, bool is_reading, GError **error)
{
    while (runner->started < runner->plan->len && runner->jobs->len < runner->options->jobs) {
        const struct benchmark *next = runner->plan->pdata[runner->started];
        if (next->runs_alone
                ? runner->jobs->len || is_reading
                : runner->jobs->len && g_array_index(runner->jobs, struct job, 0).benchmark->runs_alone)
            break;
        runner->started++;
        if (!start_job(runner, next, error))
            return false;
    }
    return true;
}

/* Why a job that is still running must be stopped, or NULL. */
static char *excess_of(const struct job *job)
{
    double timeout = job->benchmark->settings.timeout;
    struct stat status;
    if ((double)(g_get_monotonic_time() - job->started) > timeout * G_USEC_PER_SEC)
        return g_strdup_printf("timed out after %g s", timeout);
    if (stat(job->output, &status) == 0 && status.st_size > LARGEST_OUTPUT)
        return g_strdup_printf("printed more than %d MB", LARGEST_OUTPUT >> 20);
    return NULL;
}

/* The job is no longer in the list. The next one runs while this one's results are read. */
static bool end_job(struct runner *runner, struct job *job, char *excess, GError **error)
{
    const struct benchmark *benchmark = job->benchmark;
    int status = process_reap(job->pid, excess || !benchmark->leaves_processes);
    job->pid = 0;
    g_autofree char *output = NULL;
    size_t size = 0;
    g_file_get_contents(job->output, &output, &size, NULL);
    for (size_t i = 0; i < size; i++)
        output[i] = output[i] ? output[i] : '?';

    struct outcome outcome = {status, output ? output : "", job->report,
                              .failure = excess ? excess : process_describe_failure(status)};
    if (!excess && benchmark->framework->judge)
        benchmark->framework->judge(benchmark, &outcome);
    bool is_concluded = start_jobs(runner, true, error) && conclude(runner, job, &outcome, error);
    g_free(outcome.failure);
    clear_job(job);
    return is_concluded;
}

static bool end_jobs(struct runner *runner, GError **error)
{
    for (guint i = runner->jobs->len; i-- > 0;) {
        struct job job = g_array_index(runner->jobs, struct job, i);
        bool has_ended = process_has_ended(job.pid);
        char *excess = has_ended ? NULL : excess_of(&job);
        if (!has_ended && !excess)
            continue;
        g_array_remove_index(runner->jobs, i);
        if (!end_job(runner, &job, excess, error))
            return false;
    }
    return true;
}

static void show_running(const struct runner *runner)
{
    g_autoptr(GString) text = g_string_new("Running");
    for (guint i = 0; i < runner->jobs->len; i++) {
        const struct job *job = &g_array_index(runner->jobs, struct job, i);
        g_string_append_printf(text, "%s %s (%d s)", i ? "," : "", job->benchmark->name,
                               (int)((g_get_monotonic_time() - job->started) / G_USEC_PER_SEC));
    }
    messages_show_status(runner->options->quiet || !runner->jobs->len ? NULL : text->str);
}

static bool run_all(struct runner *runner, GError **error)
{
    while (runner->started < runner->plan->len || runner->jobs->len) {
        if (!start_jobs(runner, false, error))
            return false;
        show_running(runner);
        if (!process_wait(runner->jobs->len ? TICK : 0, error) || !end_jobs(runner, error))
            return false;
    }
    return true;
}

bool runner_record(const struct options *options, const char *folder, bool is_base, struct tally *tally,
                   GError **error)
{
    g_autoptr(GPtrArray) plan = plan_make(options, is_base, error);
    g_autofree char *made = plan ? g_dir_make_tmp("ctrace_bench-XXXXXX", error) : NULL;
    if (!made)
        return false;
    g_autofree char *scratch = g_canonicalize_filename(made, NULL);
    struct runner runner = {options, plan, .jobs = g_array_new(false, false, sizeof(struct job)),
                            .scratch = scratch};
    results_init(&runner.results, options, folder);
    for (guint i = 0; i < plan->len; i++)
        runner.chosen += ((struct benchmark *)plan->pdata[i])->is_chosen;

    bool is_recorded = run_all(&runner, error) && results_finish(&runner.results, error);
    if (is_recorded && !is_base)
        plan_warn_of_unmatched_sections(options);
    *tally = (struct tally){runner.results.suite->entries->len, runner.results.failures};
    messages_show_status(NULL);
    for (guint i = 0; i < runner.jobs->len; i++)
        clear_job(&g_array_index(runner.jobs, struct job, i));
    g_array_unref(runner.jobs);
    results_clear(&runner.results);
    files_remove(scratch);
    return is_recorded;
}
