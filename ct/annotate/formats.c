/* One row per output format. */
#include "annotate/formats.h"

#include "annotate/diff/changes.h"
#include "annotate/diff/changes_text.h"
#include "annotate/export/folded.h"
#include "annotate/export/json_report.h"
#include "annotate/export/merged.h"
#include "annotate/export/perfetto.h"
#include "annotate/export/pprof.h"
#include "annotate/export/replay.h"
#include "annotate/html/html.h"
#include "annotate/html/suite.h"
#include "annotate/views/views.h"

#define FILTER                                                                                               \
    (TAKES(FOCUS) | TAKES(EXCLUDE) | TAKES(HIDE) | TAKES(ONLY) | TAKES(MINE) | TAKES(DEPTH) | TAKES(THREAD))
#define INLINES (TAKES(INLINES) | TAKES(DEBUG_DIR) | TAKES(DEBUGINFOD))
#define ANALYSIS (FILTER | INLINES | TAKES(PER))
#define PAGE (ANALYSIS | TAKES(SHOW) | TAKES(FULL_NAMES) | TAKES(INCLUDE))
#define CHANGES (ANALYSIS | TAKES(SHOW) | TAKES(LIMIT) | TAKES(INCLUSIVE) | TAKES(FAIL_ABOVE))
#define SUITE (ANALYSIS | TAKES(SHOW) | TAKES(FAIL_ABOVE) | TAKES(INCLUDE) | TAKES(OLD_SOURCES))
#define SUITE_TABLE (SUITE | TAKES(LIMIT) | TAKES(FULL_NAMES))

static const struct format formats[] = {
    {"text", views_write, ANALYSIS | TAKES(SHOW) | TAKES(FULL_NAMES) | TAKES(VIEW) | TAKES(SHOW_PERCS),
     changes_write_text, CHANGES | TAKES(FULL_NAMES) | TAKES(VIEW), false, standings_write_text, SUITE_TABLE},
    {"markdown", NULL, 0, changes_write_markdown, CHANGES | TAKES(FULL_NAMES), false,
     standings_write_markdown, SUITE_TABLE},
    {"folded", folded_write, ANALYSIS | TAKES(SHOW) | TAKES(COLLAPSE_RECURSION), NULL, 0, false, NULL, 0},
    {"json", json_report_write, ANALYSIS, changes_write_json, CHANGES, false, standings_write_json, SUITE},
    {"ctrace", merged_write, INLINES, NULL, 0, false, NULL, 0},
    {"html", html_write, PAGE, html_write, PAGE, false, html_write_suite, SUITE | TAKES(FULL_NAMES)},
    {"pprof", pprof_write, ANALYSIS | TAKES(SHOW), NULL, 0, true, NULL, 0},
    {"perfetto", perfetto_write, FILTER | TAKES(FULL_NAMES), NULL, 0, false, NULL, 0},
    {"replay", replay_write, FILTER | TAKES(FULL_NAMES) | TAKES(REPLAY), NULL, 0, false, NULL, 0},
};

option_set formats_takes(const struct format *format, bool diff)
{
    /* The row of the text format lists what every view reads, and the views list the rest. */
    if (diff)
        return format->diff_takes | (format->write == views_write ? changes_views_take() : 0);
    return format->takes | (format->write == views_write ? views_takes() : 0);
}

const struct format *formats_find(const char *name, GError **error)
{
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++)
        if (!name || strcmp(formats[index].name, name) == 0)
            return &formats[index];
    g_autofree char *names = formats_names();
    report_fail(error, "there is no format '%s'; choose one of %s", name, names);
    return NULL;
}

char *formats_names(void)
{
    GString *names = g_string_new("");
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++)
        g_string_append_printf(names, "%s%s", index ? ", " : "", formats[index].name);
    return g_string_free(names, false);
}
