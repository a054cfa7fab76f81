/* --diff for programs. docs/gating.md describes the fields. */
#include "annotate/diff/changes.h"

#include <inttypes.h>

#include "annotate/text/escape.h"

enum { USUAL_PATHS = 1000 };

static void print_change(FILE *out, struct change change)
{
    fprintf(out, "{\"old\": %" PRIu64 ", \"new\": %" PRIu64 ", \"change\": %s%" PRIu64 "}", change.old,
            change.new, change.new < change.old ? "-" : "",
            MAX(change.old, change.new) - MIN(change.old, change.new));
}

static void print_costs(FILE *out, const struct changes *changes, struct diff_row *row)
{
    fputs(", \"calls\": ", out);
    print_change(out, (struct change){row->calls[DIFF_OLD], row->calls[DIFF_NEW]});
    fputs(", \"self\": ", out);
    print_change(out, changes_cost(changes, row, false));
    fputs(", \"inclusive\": ", out);
    print_change(out, changes_cost(changes, row, true));
    fputc('}', out);
}

static void print_totals_and_gates(FILE *out, const struct changes *changes)
{
    fputs("\"totals\": {", out);
    for (guint i = 0; i < changes->totals->len; i++) {
        const struct metric *metric = changes->totals->pdata[i];
        fputs(i ? ",\n  " : "\n  ", out);
        escape_print_json(out, metric->name);
        fputs(": ", out);
        print_change(out, changes_total(changes, metric));
    }
    fputs("},\n\"gates\": [", out);
    for (guint i = 0; i < changes->gates->len; i++) {
        const struct gate *gate = &g_array_index(changes->gates, struct gate, i);
        fputs(i ? ",\n  {\"event\": " : "\n  {\"event\": ", out);
        escape_print_json(out, gate->metric->name);
        fputs(", \"limit\": ", out);
        escape_print_json(out, gate->limit);
        fprintf(out, ", \"failed\": %s}", gate->failed ? "true" : "false");
    }
    fprintf(out, "],\n\"failed\": %s,\n", gates_status(changes->gates) == STATUS_OK ? "false" : "true");
}

static void print_functions(FILE *out, const struct changes *changes)
{
    fputs("\"functions\": [", out);
    for (guint i = 0; i < MIN(changes->functions->len, changes->limit); i++) {
        struct diff_row *row = changes->functions->pdata[i];
        const struct function *function = changes_function(changes, row->match);
        fputs(i ? ",\n  {\"name\": " : "\n  {\"name\": ", out);
        escape_print_json(out, function->name);
        fputs(", \"object\": ", out);
        escape_print_json(
            out, profile_object(changes->diff->examples[row->match].profile, function->object)->path);
        print_costs(out, changes, row);
    }
    fprintf(out, "],\n\"changed_functions\": %u,\n", changes->functions->len);
}

static void print_paths(FILE *out, const struct changes *changes)
{
    if (!changes->paths) {
        fputs("\"paths\": null,\n\"changed_paths\": null\n", out);
        return;
    }
    uint32_t limit = changes->report->options->limit ? changes->limit : USUAL_PATHS;
    fputs("\"paths\": [", out);
    for (guint i = 0; i < MIN(changes->paths->len, limit); i++) {
        g_autoptr(GArray) frames = changes_frames(changes, changes->paths->pdata[i]);
        fputs(i ? ",\n  {\"path\": [" : "\n  {\"path\": [", out);
        for (guint frame = 0; frame < frames->len; frame++) {
            fputs(frame ? ", " : "", out);
            escape_print_json(out, changes_function(changes, g_array_index(frames, uint32_t, frame))->name);
        }
        fputc(']', out);
        print_costs(out, changes, changes->paths->pdata[i]);
    }
    fprintf(out, "],\n\"changed_paths\": %u\n", changes->paths->len);
}

enum status changes_write_json(struct report *report, GError **error)
{
    struct changes changes;
    enum status status = STATUS_ERROR;
    if (changes_find(&changes, report, UINT32_MAX, error)) {
        fputs("{\n", report->out);
        print_totals_and_gates(report->out, &changes);
        g_autoptr(GPtrArray) notes = changes_notes(&changes);
        fputs("\"notes\": [", report->out);
        for (guint i = 0; i < notes->len; i++) {
            fputs(i ? ", " : "", report->out);
            escape_print_json(report->out, notes->pdata[i]);
        }
        fputs("],\n\"event\": ", report->out);
        escape_print_json(report->out, changes.metric->name);
        fputs(",\n", report->out);
        print_functions(report->out, &changes);
        print_paths(report->out, &changes);
        fputs("}\n", report->out);
        status = gates_status(changes.gates);
    }
    changes_clear(&changes);
    return status;
}
