/* --diff for programs. docs/gating.md describes the fields. */
#include "annotate/diff/changes.h"

enum { CHANGES_VERSION = 1, USUAL_PATHS = 1000 };

void change_write_json(struct json *json, const char *key, struct change change, uint64_t divisor)
{
    json_object(json, key);
    json_quotient(json, "old", change.old, divisor);
    json_quotient(json, "new", change.new, divisor);
    uint64_t size = change_size(change), whole = size / divisor;
    bool fell = change.new < change.old;
    if (size % divisor)
        json_real(json, "change", (fell ? -1 : 1) * ((double)size / (double)divisor));
    else
        json_difference(json, "change", fell ? whole : 0, fell ? 0 : whole);
    json_close(json);
}

static void write_costs(struct json *json, const struct changes *changes, struct diff_row *row)
{
    change_write_json(json, "calls", changes_scaled_calls(changes, row->calls),
                      changes->report->division.unit);
    change_write_json(json, "self", changes_cost(changes, row, false), changes->metric->per);
    change_write_json(json, "inclusive", changes_cost(changes, row, true), changes->metric->per);
}

static void write_totals(struct json *json, const struct changes *changes)
{
    json_object(json, "totals");
    for (guint i = 0; i < changes->totals->len; i++) {
        const struct metric *metric = changes->totals->pdata[i];
        change_write_json(json, metric->name, changes_total(changes, metric), metric->per);
    }
    json_close(json);
}

static void write_gates(struct json *json, const struct changes *changes)
{
    json_array(json, "gates");
    for (guint i = 0; i < changes->gates->len; i++) {
        const struct gate *gate = &g_array_index(changes->gates, struct gate, i);
        json_object(json, NULL);
        json_text(json, "event", gate->metric->name);
        if (gate->function) {
            json_text(json, "function", gate->function);
            json_text(json, "figure", gate->figure);
            json_number(json, "old", gate->old);
            json_number(json, "new", gate->new);
        }
        json_text(json, "limit", gate->limit);
        json_bool(json, "failed", gate->failed);
        if (*gate->scope)
            json_text(json, "scope", gate->scope);
        json_close(json);
    }
    json_close(json);
    json_bool(json, "failed", gates_status(changes->gates) != STATUS_OK);
}

static void write_notes(struct json *json, const struct changes *changes)
{
    g_autoptr(GPtrArray) notes = changes_notes(changes, true);
    json_array(json, "notes");
    for (guint i = 0; i < notes->len; i++)
        json_text(json, NULL, notes->pdata[i]);
    json_close(json);
}

static void write_functions(struct json *json, const struct changes *changes)
{
    json_array(json, "functions");
    for (guint i = 0; i < MIN(changes->functions->len, changes->limit); i++) {
        struct diff_row *row = changes->functions->pdata[i];
        const struct function *function = changes_function(changes, row->match);
        json_object(json, NULL);
        json_text(json, "name", function->name);
        json_text(json, "object",
                  profile_object(changes->diff->examples[row->match].profile, function->object)->path);
        write_costs(json, changes, row);
        json_close(json);
    }
    json_close(json);
    json_number(json, "changed_functions", changes->functions->len);
}

static void write_paths(struct json *json, const struct changes *changes)
{
    if (!changes->paths) {
        json_null(json, "paths");
        json_null(json, "changed_paths");
        return;
    }
    uint32_t limit = changes->report->options->limit ? changes->limit : USUAL_PATHS;
    json_array(json, "paths");
    for (guint i = 0; i < MIN(changes->paths->len, limit); i++) {
        g_autoptr(GArray) frames = changes_frames(changes, changes->paths->pdata[i]);
        json_object(json, NULL);
        json_array(json, "path");
        for (guint frame = 0; frame < frames->len; frame++)
            json_text(json, NULL, changes_function(changes, g_array_index(frames, uint32_t, frame))->name);
        json_close(json);
        write_costs(json, changes, changes->paths->pdata[i]);
        json_close(json);
    }
    json_close(json);
    json_number(json, "changed_paths", changes->paths->len);
}

enum status changes_write_json(struct report *report, GError **error)
{
    struct changes changes;
    enum status status = STATUS_ERROR;
    if (changes_find(&changes, report, UINT32_MAX, error)) {
        struct json *json = json_new(report->out, JSON_SPACED);
        json_object(json, NULL);
        json_number(json, "version", CHANGES_VERSION);
        write_totals(json, &changes);
        write_gates(json, &changes);
        write_notes(json, &changes);
        json_text(json, "event", changes.metric->name);
        write_functions(json, &changes);
        write_paths(json, &changes);
        json_close(json);
        json_free(json);
        status = gates_status(changes.gates);
    }
    changes_clear(&changes);
    return status;
}
