/* The profile itself, added up and with its inlined frames resolved, to be read elsewhere or merged again. */
#include "config.h"

#include "annotate/export/merged.h"

#include "profile/write/writer.h"

enum status merged_write(struct report *report, GError **error G_GNUC_UNUSED)
{
    const struct profile *profile = report->profile;
    if (profile->has_timeline && profile->inputs.end > 2)
        report_warn("the timelines are left out, because each input has its own clock");
    if (!profile->has_paths && profile->inputs.end > 2)
        report_warn("files without a call tree are summed; their minima and maxima are not kept");
    writer_write(report->out, report->profile, PACKAGE_VERSION);
    return STATUS_OK;
}
