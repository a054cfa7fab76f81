/* ctrace_bench: records one profile for each benchmark of a suite. */
#include "config.h"

#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>

#include "annotate/text/text.h"
#include "bench/against.h"
#include "bench/command_line.h"
#include "bench/destination.h"
#include "bench/files.h"
#include "bench/messages.h"
#include "bench/plan.h"
#include "bench/recording.h"
#include "profile/suite/suite.h"

enum status { STATUS_OK, STATUS_FAILED, STATUS_ERROR };

static enum status list(const struct options *options, GError **error)
{
    g_autoptr(GPtrArray) plan = plan_make(options, false, error);
    for (guint i = 0; plan && i < plan->len; i++) {
        const struct benchmark *benchmark = plan->pdata[i];
        g_autofree char *name = text_clean(benchmark->name);
        if (benchmark->is_chosen)
            puts(name);
    }
    return plan ? STATUS_OK : STATUS_ERROR;
}

/* Runs the comparison in the folder `here`, or in the current one if that is NULL. */
static enum status compare(const struct options *options, const char *here, const char *old, const char *new,
                           GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, files_beside_program("ctrace_annotate"));
    words_add_all(words, options->report);
    words_add(words, (const char *[]){"--diff", "--", old, new, NULL});
    g_ptr_array_add(words, NULL);
    int status;
    if (!g_spawn_sync(here, (char **)words->pdata, NULL, 0, NULL, NULL, NULL, NULL, &status, error))
        return STATUS_ERROR;
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_ERROR;
}

/* Without -o the folder is about to be removed, so the report should not print its path. */
static enum status compare_with_base(const struct options *options, const char *folder, GError **error)
{
    g_autofree char *base = g_build_filename(folder, SUITE_BASE, NULL);
    if (options->output)
        return compare(options, NULL, base, folder, error);
    g_autofree char *parent = g_path_get_dirname(folder), *name = g_path_get_basename(folder);
    g_autofree char *beside = g_build_filename(parent, SUITE_BASE, NULL);
    if (rename(base, beside) != 0) {
        messages_fail(error, "cannot move %s: %s", base, g_strerror(errno));
        return STATUS_ERROR;
    }
    enum status status = compare(options, parent, SUITE_BASE, name, error);
    if (status != STATUS_OK && !options->quiet)
        messages_print("The results were not kept. To keep them for ctrace_annotate, add -o DIR.");
    return status;
}

static void summarise(const struct options *options, struct tally tally)
{
    g_autofree char *all = text_counted(tally.benchmarks, "benchmark"),
                    *folder = g_shell_quote(options->output);
    if (tally.failures)
        messages_print("%u of %s failed.", tally.failures, all);
    if (!options->quiet)
        messages_print("For a report on the %s, run: ctrace_annotate %s", all, folder);
}

static enum status record(struct options *options, struct destination *destination, GError **error)
{
    struct tally tally;
    if (!destination_open(destination, options->output, error) || !recording_check_options(options, error) ||
        !(options->against ? against_record(options, destination->staging, &tally, error)
                           : runner_record(options, destination->staging, false, &tally, error)) ||
        !process_wait(0, error))
        return STATUS_ERROR;
    const char *folder = destination_commit(destination, error);
    if (!folder)
        return STATUS_ERROR;
    enum status status = options->against ? compare_with_base(options, folder, error) : STATUS_OK;
    if (!options->against)
        summarise(options, tally);
    return status == STATUS_OK && tally.failures ? STATUS_FAILED : status;
}

static enum status run(struct options *options, GError **error)
{
    if (options->help || options->version) {
        options->help ? command_line_print_help() : (void)puts("ctrace_bench " PACKAGE_VERSION);
        return STATUS_OK;
    }
    if (options->lists)
        return list(options, error);
    struct destination destination;
    enum status status = record(options, &destination, error);
    destination_close(&destination);
    return status;
}

int main(int count G_GNUC_UNUSED, char **arguments)
{
    g_autoptr(GError) error = NULL;
    static struct options options;
    enum status status = STATUS_ERROR;
    if (command_line_parse(&options, arguments + 1, &error)) {
        process_hold_signals();
        status = run(&options, &error);
    }
    if (error)
        messages_print("ctrace_bench: %s", error->message);
    process_release_signals();
    return status;
}
