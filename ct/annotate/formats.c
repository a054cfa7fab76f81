/* One row per output format. */
#include "annotate/formats.h"

#include "annotate/diff/changes.h"
#include "annotate/export/folded.h"
#include "annotate/html/html.h"
#include "annotate/export/json_report.h"
#include "annotate/export/merged.h"
#include "annotate/export/perfetto.h"
#include "annotate/export/pprof.h"
#include "annotate/export/replay.h"
#include "annotate/views/views.h"

static const struct format formats[] = {
    {"text", views_write, changes_write_text, false},
    {"markdown", NULL, changes_write_markdown, false},
    {"folded", folded_write, NULL, false},
    {"json", json_write, changes_write_json, false},
    {"ctrace", merged_write, NULL, false},
    {"html", html_write, html_write, false},
    {"pprof", pprof_write, NULL, true},
    {"perfetto", perfetto_write, NULL, false},
    {"replay", replay_write, NULL, false},
};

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
