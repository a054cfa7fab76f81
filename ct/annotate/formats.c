/* One row per output format. */
#include "annotate/formats.h"

#include "annotate/diff/changes.h"
#include "annotate/export/folded.h"
#include "annotate/export/json_report.h"
#include "annotate/export/merged.h"
#include "annotate/export/perfetto.h"
#include "annotate/export/pprof.h"
#include "annotate/export/replay.h"
#include "annotate/html/html.h"
#include "annotate/views/views.h"

#define FILTER (TAKES(FOCUS) | TAKES(HIDE) | TAKES(DEPTH) | TAKES(THREAD))
#define INLINES (TAKES(INLINES) | TAKES(DEBUG_DIR) | TAKES(DEBUGINFOD))
#define ANALYSIS (FILTER | INLINES)
#define PAGE (ANALYSIS | TAKES(SHOW) | TAKES(FULL_NAMES) | TAKES(INCLUDE))
#define CHANGES (ANALYSIS | TAKES(SHOW) | TAKES(LIMIT) | TAKES(INCLUSIVE) | TAKES(FAIL_ABOVE))

static const struct format formats[] = {
    {"text", views_write, ANALYSIS | TAKES(SHOW) | TAKES(FULL_NAMES) | TAKES(VIEW) | TAKES(SHOW_PERCS),
     changes_write_text, CHANGES | TAKES(FULL_NAMES), false},
    {"markdown", NULL, 0, changes_write_markdown, CHANGES | TAKES(FULL_NAMES), false},
    {"folded", folded_write, ANALYSIS | TAKES(SHOW), NULL, 0, false},
    {"json", json_report_write, ANALYSIS, changes_write_json, CHANGES, false},
    {"ctrace", merged_write, INLINES, NULL, 0, false},
    {"html", html_write, PAGE, html_write, PAGE, false},
    {"pprof", pprof_write, ANALYSIS | TAKES(SHOW), NULL, 0, true},
    {"perfetto", perfetto_write, FILTER | TAKES(FULL_NAMES), NULL, 0, false},
    {"replay", replay_write, FILTER | TAKES(FULL_NAMES) | TAKES(REPLAY), NULL, 0, false},
};

option_set formats_takes(const struct format *format, bool diff)
{
    if (diff)
        return format->diff_takes;
    /* The row of the text format lists what every view reads, and the views list the rest. */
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
