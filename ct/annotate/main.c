/* ctrace_annotate: loads profiles, and hands them to one format. */
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <unistd.h>

#include "annotate/check.h"
#include "annotate/formats.h"
#include "profile/load.h"

/* A regular file is written under another name and renamed, so that a failure leaves the old one intact. */
struct output {
    const char *path;
    char *temporary;
    FILE *stream;
};

static bool output_open(struct output *output, const char *path, GError **error)
{
    *output = (struct output){.path = "standard output", .stream = stdout};
    if (!path || strcmp(path, "-") == 0)
        return true;
    output->path = path;
    GStatBuf status;
    bool exists = g_lstat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        output->stream = fopen(path, "we");
    } else {
        output->temporary = g_strconcat(path, ".tmp.XXXXXX", NULL);
        int descriptor =
            g_mkstemp_full(output->temporary, O_WRONLY | O_CLOEXEC, exists ? status.st_mode & 0777 : 0666);
        output->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    }
    if (!output->stream) {
        report_fail(error, "cannot write %s: %s", path, g_strerror(errno));
        g_free(output->temporary);
    }
    return output->stream;
}

static enum status output_close(struct output *output, enum status status, GError **error)
{
    bool failed = ferror(output->stream);
    failed |= fclose(output->stream) != 0;
    if (status != STATUS_ERROR &&
        (failed || (output->temporary && rename(output->temporary, output->path) != 0)))
        status = report_fail(error, "cannot write %s: %s", output->path, g_strerror(errno));
    if (status == STATUS_ERROR && output->temporary)
        unlink(output->temporary);
    g_free(output->temporary);
    return status;
}

static enum status write_report(const struct options *options, FILE *out, GError **error)
{
    const struct format *format = formats_find(options->format, error);
    if (format->binary && isatty(fileno(out)))
        return report_fail(error, "--format=%s is binary; name a file with -o", format->name);
    report_writer *write = options->diff ? format->write_diff : format->write;
    if (!write)
        return report_fail(error, "--format=%s %s --diff", format->name,
                           options->diff ? "cannot show a" : "needs");
    struct report *report =
        options->diff ? report_load_pair(options, error) : report_load(options, options->files, error);
    if (!report)
        return STATUS_ERROR;
    report->out = out;
    enum status status = write(report, error);
    report_free(report);
    return status;
}

/* A run that dumped several times leaves its earlier parts in NAME.1, NAME.2 and so on. */
static void mention_other_parts(const char *path)
{
    g_autofree char *first = g_strconcat(path, ".1", NULL);
    g_autofree char *message =
        g_strdup_printf("%s is the last part of a run; for all of it, name %s.* too", path, path);
    if (g_file_test(first, G_FILE_TEST_IS_REGULAR))
        report_tell("warning: ", message);
}

static enum status run(struct options *options, FILE *out, GError **error)
{
    if (options->help) {
        options_print_help(out);
        return STATUS_OK;
    }
    if (options->version) {
        fputs("ctrace_annotate " PACKAGE_VERSION "\n", out);
        return STATUS_OK;
    }
    if (!options->files[0]) {
        options->files = g_renew(char *, options->files, 2);
        options->files[1] = NULL;
        uint32_t count;
        if (!(options->files[0] = profile_find_newest(&count, error)))
            return STATUS_ERROR;
        mention_other_parts(options->files[0]);
    }
    return options->check ? check_files(options, out, error) : write_report(options, out, error);
}

int main(int count G_GNUC_UNUSED, char **arguments)
{
    /* A file-size limit is then a write error like any other. */
    signal(SIGXFSZ, SIG_IGN);
    g_autoptr(GError) error = NULL;
    struct options options;
    struct output output;
    enum status status = STATUS_ERROR;
    if (options_parse(&options, arguments, &error) && output_open(&output, options.output, &error))
        status = output_close(&output, run(&options, output.stream, &error), &error);
    if (error)
        report_tell("", error->message);
    options_clear(&options);
    return status;
}
