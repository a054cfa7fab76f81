/* Loads what the options ask for, and tells the user about it on standard error. */
#include "annotate/report/report.h"

#include <unistd.h>

#include "annotate/report/frames.h"
#include "annotate/report/sources.h"
#include "annotate/text/text.h"
#include "profile/analysis/selection.h"
#include "profile/names.h"
#include "profile/read/load.h"

enum { PROGRESS_DELAY = G_USEC_PER_SEC / 2, PROGRESS_INTERVAL = G_USEC_PER_SEC / 10, PROGRESS_WIDTH = 50 };

static bool show_download(void *data G_GNUC_UNUSED, const char *message)
{
    g_autofree char *clean = text_clean(message);
    fprintf(stderr, "%s\n", clean);
    return true;
}

/* One line on a terminal, which appears only once reading has taken a while, and is wiped at the end. */
static void show_progress(const char *path, double share)
{
    static gint64 next_time;
    static bool is_shown;
    gint64 now = g_get_monotonic_time();
    if (!next_time)
        next_time = now + PROGRESS_DELAY;
    if (is_shown && (share >= 1 || now >= next_time))
        fputs("\r\033[K", stderr);
    is_shown &= share < 1;
    if (share >= 1 || now < next_time)
        return;
    g_autofree char *clean = text_clean(path), *name = text_fit(clean, PROGRESS_WIDTH, TEXT_CUT_START);
    fprintf(stderr, "Reading %s: %.0f%%", name, 100 * share);
    is_shown = true;
    next_time = now + PROGRESS_INTERVAL;
}

static void tell(const char *kind, const char *message)
{
    g_autofree char *clean = text_clean(message);
    fprintf(stderr, "ctrace_annotate: %s%s\n", kind, clean);
}

void report_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    tell("warning: ", message);
}

void report_print_error(const GError *error)
{
    tell("", error->message);
}

static struct profile *load_profile(const struct options *options, char *const *paths, uint32_t part,
                                    GError **error)
{
    bool for_writing = g_strcmp0(options->format, "ctrace") == 0;
    struct load_options load = {
        .part = part,
        .thread = options->thread,
        .inlines = options->inlines && !options->check,
        .search = {options->debug_folders, options->debuginfod, .show_progress = show_download},
        .check = options->check,
        .without_addresses = !options->disassemble && !options->check && !for_writing,
        .for_writing = for_writing,
        .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
    };
    return profile_load(paths, &load, error);
}

static bool has_match(const struct report *report, const char *pattern)
{
    for (uint32_t id = 1; id < report->profile->functions.end; id++)
        if (names_match_focus((char *[]){(char *)pattern, NULL}, profile_function(report->profile, id)))
            return true;
    return report->old && has_match(report->old, pattern);
}

static bool selects_any(const struct report *report, const char *pattern)
{
    g_autofree bool *selected = g_new0(bool, report->profile->functions.end);
    return selection_add(report->profile, pattern, selected) ||
           (report->old && selects_any(report->old, pattern));
}

static void add_unmatched(GPtrArray *sentences, const struct report *report, const char *option,
                          char **patterns, bool (*matches)(const struct report *, const char *))
{
    for (; patterns && *patterns; patterns++)
        if (!matches(report, *patterns))
            g_ptr_array_add(sentences, g_strdup_printf("%s=%s matches no function", option, *patterns));
}

GPtrArray *report_unmatched_patterns(const struct report *report)
{
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    add_unmatched(sentences, report, "--focus", report->options->focus, has_match);
    add_unmatched(sentences, report, "--hide", report->options->hide, selects_any);
    add_unmatched(sentences, report, "--only", report->options->only, selects_any);
    add_unmatched(sentences, report, "--exclude", report->options->exclude, has_match);
    return sentences;
}

struct sources *report_sources(const struct report *report)
{
    struct sources *sources = sources_new(report->options->include);
    g_autofree char *copies =
        report->benchmark ? g_build_filename(report->benchmark->folder, SUITE_SOURCES, NULL) : NULL;
    sources_prefer(sources,
                   report->is_old && report->options->old_sources ? report->options->old_sources : copies);
    return sources;
}

struct report *report_load(const struct options *options, char *const *paths, GError **error)
{
    struct profile *profile = load_profile(options, paths, options->part, error);
    if (!profile)
        return NULL;

    struct filter filter = {
        .focus = options->focus,
        .hide = options->hide,
        .exclude = options->exclude,
        .only = options->only,
        .is_mine = options->mine || (options->mine_in_scripts && profile->script_rank) ? frames_is_own : NULL,
        .depth = options->depth,
        .thread = options->thread,
        .real_frames = !options->inlines,
    };
    struct report *report = g_new0(struct report, 1);
    report->options = options;
    report->profile = profile;
    report->benchmark = options->entries[paths[0] != options->files[0]];
    report->metrics = metrics_list(profile);
    report->names = printed_names_new(options->full_names);
    report->paths = printed_paths_new();
    report->analysis = analysis_new(profile, &filter, error);
    for (guint index = 0; index < profile->warnings->len; index++)
        tell("warning: ", profile->warnings->pdata[index]);
    if (report->analysis &&
        division_find(&report->division, options, profile,
                      report->benchmark ? report->benchmark->iterations : 0, report->metrics, error))
        return report;
    if (!report->analysis && options->focus && profile->has_paths && !options->thread)
        frames_suggest(profile, options->focus[0], error);
    else if (!report->analysis && options->only && profile->has_paths && !options->thread)
        frames_suggest(profile, options->only[0], error);
    if (options->diff)
        g_prefix_error(error, "%s: ", report->benchmark ? report->benchmark->folder : paths[0]);
    report_free(report);
    return NULL;
}

bool report_can_reload(const struct report *report, GError **error)
{
    char *const *files = report->options->files;
    bool are_own = report->profile->inputs.end - 1 == g_strv_length((char **)files);
    for (; are_own && *files; files++)
        are_own = g_file_test(*files, G_FILE_TEST_IS_REGULAR);
    if (!are_own)
        report_fail(error,
                    "to filter this view, name the recorded files: a merged file keeps only their sums, "
                    "and a pipe cannot be read again");
    return are_own;
}

struct profile *report_reload(const struct report *report, uint32_t input, uint32_t part, GError **error)
{
    return load_profile(report->options, (char *[]){report->options->files[input - 1], NULL}, part, error);
}

static bool lacks_inlined_frames(const struct profile *profile)
{
    for (uint32_t id = 1; id < profile->objects.end; id++)
        if (!profile_object(profile, id)->resolved && *profile_object(profile, id)->path != '<')
            return true;
    return !profile->has_paths;
}

static bool keep_real_frames(struct report *report, GError **error)
{
    struct filter filter = report->analysis->filter;
    filter.real_frames = true;
    analysis_free(report->analysis);
    return (report->analysis = analysis_new(report->profile, &filter, error));
}

struct report *report_load_pair(const struct options *options, GError **error)
{
    struct report *old = report_load(options, (char *[]){options->files[0], NULL}, error);
    struct report *report = old ? report_load(options, options->files + 1, error) : NULL;
    if (!report) {
        report_free(old);
        return NULL;
    }
    report->old = old;
    old->is_old = true;
    division_align(&old->division, &report->division);
    /* The old binary has often been rebuilt. Inlined frames on one side alone would all look like changes. */
    if (options->inlines && (lacks_inlined_frames(old->profile) || lacks_inlined_frames(report->profile)) &&
        !(keep_real_frames(old, error) && keep_real_frames(report, error)))
        g_clear_pointer(&report, report_free);
    return report;
}

void report_free(struct report *report)
{
    if (!report)
        return;
    report_free(report->old);
    analysis_free(report->analysis);
    g_array_unref(report->metrics);
    printed_names_free(report->names);
    printed_paths_free(report->paths);
    profile_free(report->profile);
    g_free(report);
}

GPtrArray *report_metrics(const struct report *report, const char *list, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (uint32_t event = 0; !list && event < report->profile->event_count; event++)
        g_ptr_array_add(chosen, &g_array_index(report->metrics, struct metric, event));
    g_auto(GStrv) names = list ? g_strsplit(*list ? list : ",", ",", -1) : NULL;
    for (char **name = names; name && *name; name++) {
        const struct metric *metric = metrics_find(report->metrics, *name, error);
        if (!metric)
            return NULL;
        if (!g_ptr_array_find(chosen, metric, NULL))
            g_ptr_array_add(chosen, (void *)metric);
    }
    return g_steal_pointer(&chosen);
}

GPtrArray *report_summable_metrics(const struct report *report, const char *list, GError **error)
{
    g_autoptr(GPtrArray) chosen = report_metrics(report, list, error);
    for (guint index = 0; chosen && index < chosen->len; index++) {
        const struct metric *metric = chosen->pdata[index];
        if (metric->is_rate) {
            report_fail(error, "%s is a rate, which does not add up along a call path", metric->name);
            return NULL;
        }
    }
    return g_steal_pointer(&chosen);
}

bool report_parse_percentage(const char *option, const char *text, double *percentage, GError **error)
{
    char *end;
    *percentage = g_ascii_strtod(text, &end);
    if (end != text && (!*end || strcmp(end, "%") == 0) && *percentage >= 0 && *percentage <= 100)
        return true;
    report_fail(error, "%s takes a percentage from 0 to 100, not '%s'", option, text);
    return false;
}

enum status report_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(PROFILE_ERROR, 0, format, arguments));
    va_end(arguments);
    return STATUS_ERROR;
}
