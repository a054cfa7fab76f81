/* The profile itself, added up and with its inlined frames resolved, to be read elsewhere or merged again. */
#include "config.h"

#include "annotate/export/merged.h"

#include "annotate/report/sources.h"
#include "profile/digests.h"
#include "profile/write/writer.h"

/* Lets a later diff follow the lines of the user's files, after those have been edited. */
static void add_digests(struct report *report)
{
    struct profile *profile = report->profile;
    struct sources *sources = report_sources(report);
    for (uint32_t id = 1; id < profile->files.end; id++) {
        const char *path = profile_file(profile, id);
        if (sources_is_system(path) || digests_find(profile, path))
            continue;
        const struct source *source = sources_find(sources, path);
        if (!source || source_is_newer(source, profile))
            continue;
        g_autofree char *digests = source_digests(source);
        digests_add(profile, path, digests);
    }
    sources_free(sources);
}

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
    if (profile->has_paths)
        add_digests(report);
    writer_write(report->out, report->profile, PACKAGE_VERSION);
    return STATUS_OK;
}
