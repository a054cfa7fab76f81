/* A bad file does not stop the others from being checked. */
#include "annotate/check.h"

#include "annotate/text/text.h"

static void print_verdict(FILE *out, const char *path, const struct profile *profile)
{
    g_autofree char *name = text_clean(path), *event = text_clean(profile->events[0]);
    g_autofree char *total = text_count(profile->totals[0]),
                    *contexts = text_count(profile->contexts.end - 1);
    uint32_t parts = profile->parts.end - 1;
    fprintf(out, "%s: ok (%s %s, %u part%s, %s contexts)\n", name, total, event, parts, parts == 1 ? "" : "s",
            profile->has_paths ? contexts : "no");
}

enum status check_files(const struct options *options, FILE *out, GError **error)
{
    GError *last_failure = NULL;
    for (char **path = options->files; *path; path++) {
        GError *failure = NULL;
        struct report *report = report_load(options, (char *[]){*path, NULL}, &failure);
        if (report) {
            print_verdict(out, *path, report->profile);
            report_free(report);
            continue;
        }
        if (last_failure)
            report_print_error(last_failure);
        g_clear_error(&last_failure);
        last_failure = failure;
    }
    if (!last_failure)
        return STATUS_OK;
    g_propagate_error(error, last_failure);
    return STATUS_ERROR;
}
