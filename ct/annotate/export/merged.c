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
    if (profile->body_extras & BODY_INSTRUCTIONS && !writer_gives_offsets(profile))
        report_warn("the addresses of instructions are left out, because not every input has them");
    if (profile->body_extras & BODY_JUMPS)
        report_warn(
            "the jumps of --collect-jumps are left out; open the recorded file in KCachegrind to see them");
    if (profile->body_extras & BODY_SPLIT_NAMES)
        report_warn(
            "Callgrind's viewers will show each function once, and not split as --separate-callers or "
            "--separate-recs had it; the call tree is whole");
    writer_write(report->out, report->profile, PACKAGE_VERSION);
    return STATUS_OK;
}
