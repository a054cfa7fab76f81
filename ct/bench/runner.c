/* There is one thread. It starts benchmarks in the order of the plan, and deals with each that ends while the
 * others go on. A *job* is a benchmark that is running, with a scratch folder for what it records. */
#include "bench/runner.h"

#include <string.h>
#include <sys/stat.h>

#include "bench/files.h"
#include "bench/messages.h"
#include "bench/plan.h"
#include "bench/recording.h"
#include "bench/results.h"

enum { TICK = G_USEC_PER_SEC / 10, LARGEST_OUTPUT = 256 << 20 };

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
    g_autoptr(GPtrArray) words = recording_words(benchmark, job.folder);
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

/* Starts as many jobs as may run now. `is_reading` says that a job has ended, but that its debug information
 * is still to be read. A job that runs alone then waits too, since it may be a clean-up that deletes that. */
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
