/* ctrace_annotate: loads profiles, and hands them to one format. */
#include "config.h"

#include <unistd.h>

#include "annotate/check.h"
#include "annotate/command_line.h"
#include "annotate/formats.h"
#include "annotate/report/output.h"
#include "profile/read/load.h"

static enum status write_report(const struct options *options, FILE *out, GError **error)
{
    const struct format *format = formats_find(options->format, error);
    if (format->binary && isatty(fileno(out)))
        return report_fail(error, "--format=%s is binary; name a file with -o", format->name);
    report_writer *write = options->diff ? format->write_diff : format->write;
    struct report *report =
        options->diff ? report_load_pair(options, error) : report_load(options, options->files, error);
    if (!report)
        return STATUS_ERROR;
    g_autoptr(GPtrArray) unmatched = report_unmatched_patterns(report);
    for (guint i = 0; i < unmatched->len; i++)
        report_warn("%s", (char *)unmatched->pdata[i]);
    report->out = out;
    enum status status = write(report, error);
    report_free(report);
    return status;
}

/* A run that dumped several times leaves its earlier parts in NAME.1, NAME.2 and so on. */
static void mention_other_parts(const char *path)
{
    g_autofree char *first = g_strconcat(path, ".1", NULL);
    if (g_file_test(first, G_FILE_TEST_IS_REGULAR))
        report_warn("%s is the last part of a run; for all of it, name %s.* too", path, path);
}

static bool take_newest(struct options *options, const struct output *output, GError **error)
{
    char *path = profile_find_newest(&options->candidates, error);
    if (!path)
        return false;
    options->files = g_renew(char *, options->files, 2);
    options->files[0] = path;
    options->files[1] = NULL;
    if (output_replaces(output, path)) {
        report_fail(error, "-o would replace %s, which is the profile to read", path);
        return false;
    }
    mention_other_parts(path);
    return true;
}

static enum status write_files(const struct options *options, FILE *out, GError **error)
{
    return options->check ? check_files(options, out, error) : write_report(options, out, error);
}

static enum status write_folders(const struct options *options, FILE *out, GError **error)
{
    struct folders folders;
    struct options chosen = {0};
    enum status status = STATUS_ERROR;
    bool is_read = folders_read(&folders, options, error);
    if (is_read && !options->benchmark && options->check)
        report_fail(error, "--check takes files, or one benchmark that --benchmark names");
    else if (is_read && !options->benchmark)
        status = formats_find(options->format, error)->write_suite(&folders, options, out, error);
    else if (is_read && folders_choose(&folders, options, &chosen, error))
        status = write_files(&chosen, out, error);
    folders_clear_options(&chosen);
    folders_clear(&folders);
    return status;
}

static enum status run(struct options *options, const struct output *output, GError **error)
{
    FILE *out = output->stream;
    if (options->help) {
        command_line_print_help(out);
        return STATUS_OK;
    }
    if (options->version) {
        fputs("ctrace_annotate " PACKAGE_VERSION "\n", out);
        return STATUS_OK;
    }
    if (options->benchmark || folders_are_named(options))
        return write_folders(options, out, error);
    if (!options->files[0] && !take_newest(options, output, error))
        return STATUS_ERROR;
    return write_files(options, out, error);
}

int main(int count G_GNUC_UNUSED, char **arguments)
{
    g_autoptr(GError) error = NULL;
    struct options options;
    struct output output;
    enum status status = STATUS_ERROR;
    if (command_line_parse(&options, arguments, &error) && output_open(&output, options.output, &error))
        status = output_close(&output, run(&options, &output, &error), &error);
    if (error)
        report_print_error(error);
    command_line_clear(&options);
    return status == STATUS_INCOMPLETE ? STATUS_ERROR : status;
}
