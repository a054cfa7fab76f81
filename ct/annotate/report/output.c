/* A symbolic link stays, and the file behind it is replaced. Devices, pipes and names of open descriptors
 * such as /dev/stdout cannot be replaced, so they are appended to. */
#include "config.h"

#include "annotate/report/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *volatile unfinished;

static void remove_unfinished(int number)
{
    if (unfinished)
        unlink(unfinished);
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_interruptions(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (signal(numbers[i], remove_unfinished) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
}

/* The regular file, old or new, that a path stands for, or NULL. */
static char *find_target(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || S_ISREG(status.st_mode))
        return g_strdup(path);
    if (g_str_has_prefix(path, "/dev/") || g_str_has_prefix(path, "/proc/") ||
        !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    return realpath(path, NULL);
}

static FILE *open_temporary(struct output *output)
{
    catch_interruptions();
    output->temporary = g_strconcat(output->target, ".tmp.XXXXXX", NULL);
    unfinished = output->temporary;
    struct stat old;
    bool exists = stat(output->target, &old) == 0;
    int descriptor = g_mkstemp_full(output->temporary, O_WRONLY | O_CLOEXEC, exists ? 0600 : 0666);
    if (descriptor < 0)
        return NULL;
    /* Some file systems have no modes, and the report is worth more than its mode. */
    if (exists)
        fchmod(descriptor, old.st_mode & 0777);
    return fdopen(descriptor, "w");
}

static void forget_names(struct output *output)
{
    unfinished = NULL;
    g_free(output->temporary);
    g_free(output->target);
}

bool output_open(struct output *output, const char *path, GError **error)
{
    /* A file-size limit is then a write error like any other. */
    signal(SIGXFSZ, SIG_IGN);
    *output = (struct output){.stream = stdout, .name = "standard output"};
    if (!path || strcmp(path, "-") == 0)
        return true;
    output->name = path;
    output->target = find_target(path);
    output->stream = output->target ? open_temporary(output) : fopen(path, "ae");
    if (!output->stream) {
        report_fail(error, "cannot write %s: %s", path, g_strerror(errno));
        forget_names(output);
    }
    return output->stream;
}

enum status output_close(struct output *output, enum status status, GError **error)
{
    bool failed = ferror(output->stream);
    failed |= fclose(output->stream) != 0;
    if (status != STATUS_ERROR &&
        (failed || (output->temporary && rename(output->temporary, output->target) != 0)))
        status = report_fail(error, "cannot write %s: %s", output->name, g_strerror(errno));
    if (status == STATUS_ERROR && output->temporary)
        unlink(output->temporary);
    forget_names(output);
    return status;
}

bool output_replaces(const struct output *output, const char *path)
{
    struct stat target, other;
    return output->target && stat(output->target, &target) == 0 && stat(path, &other) == 0 &&
           target.st_dev == other.st_dev && target.st_ino == other.st_ino;
}
