/* Folded stacks, as flame graph tools read them: `a;b;c N` for every path with a self cost, or with calls. */
#include "annotate/export/folded.h"

#include <inttypes.h>

#include "annotate/text/text.h"
#include "profile/analysis/recursion.h"

/* A semicolon would end the frame, so it is spelt out like a control character. */
static char *escape_frame(const char *text)
{
    g_autofree char *clean = text_clean(*text ? text : "???");
    g_auto(GStrv) pieces = g_strsplit(clean, ";", -1);
    return g_strjoinv("\\x3b", pieces);
}

/* Writes each path's self cost in the metric, or its calls if that is NULL. */
static void write_paths(const struct report *report, struct analysis *analysis, const struct metric *metric,
                        uint64_t divisor)
{
    FILE *out = report->out;
    uint64_t remainder = 0;
    const struct profile *profile = analysis->profile;
    const struct tree *tree = analysis_tree(analysis);
    struct tree collapsed = {0};
    if (report->options->collapse_recursion) {
        g_free(recursion_collapse(tree, profile->functions.end, &collapsed));
        tree = &collapsed;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(names, profile->functions.end);
    g_autofree size_t *path_lengths = rows_allocate(tree->nodes.end, sizeof *path_lengths);
    g_autoptr(GString) path = g_string_new("");
    for (uint32_t id = 1; id < tree->nodes.end && !ferror(out); id++) {
        const struct node *node = tree_node(tree, id);
        if (!names->pdata[node->function])
            names->pdata[node->function] = escape_frame(profile_function(profile, node->function)->name);
        g_string_truncate(path, path_lengths[node->parent]);
        if (node->parent)
            g_string_append_c(path, ';');
        g_string_append(path, names->pdata[node->function]);
        path_lengths[id] = path->len;
        uint64_t value =
            division_carry(metric ? metric_value(metric, node->costs) : node->calls, divisor, &remainder);
        if (value) {
            fwrite(path->str, 1, path->len, out);
            fprintf(out, " %" PRIu64 "\n", value);
        }
    }
    rows_clear(&collapsed.nodes);
}

static enum status write_calls(struct report *report, GError **error)
{
    struct filter filter = report->analysis->filter;
    filter.real_frames = true;
    struct analysis *analysis = analysis_new(report->profile, &filter, error);
    if (!analysis)
        return STATUS_ERROR;
    write_paths(report, analysis, NULL, report->division.unit);
    analysis_free(analysis);
    return STATUS_OK;
}

enum status folded_write(struct report *report, GError **error)
{
    const char *show = report->options->show;
    if (!analysis_require_paths(report->analysis, "--format=folded", error))
        return STATUS_ERROR;
    if (g_strcmp0(show, "calls") == 0)
        return write_calls(report, error);
    g_autoptr(GPtrArray) metrics = report_summable_metrics(report, show, error);
    if (!metrics)
        return STATUS_ERROR;
    const struct metric *metric = metrics->pdata[0];
    if (show && metrics->len > 1)
        return report_fail(error, "--format=folded shows one event at a time");
    write_paths(report, report->analysis, metric, metric->per);
    return STATUS_OK;
}
