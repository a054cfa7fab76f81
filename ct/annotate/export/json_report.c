/* The report for scripts, which docs/json.md describes. */
#include "annotate/export/json_report.h"

#include "annotate/export/json_calls.h"
#include "annotate/text/json.h"

enum { REPORT_VERSION = 1 };

static void write_costs(struct json *json, const char *key, const struct report *report,
                        const uint64_t *costs)
{
    const struct profile *profile = report->profile;
    json_object(json, key);
    for (uint32_t event = 0; event < profile->event_count; event++)
        json_quotient(json, profile->events[event], costs[event],
                      g_array_index(report->metrics, struct metric, event).per);
    json_close(json);
}

static int compare_rows(const void *left, const void *right)
{
    const struct cost_row *first = *(void *const *)left, *second = *(void *const *)right;
    if (first->inclusive[0] != second->inclusive[0])
        return first->inclusive[0] < second->inclusive[0] ? 1 : -1;
    return (first > second) - (first < second);
}

static GPtrArray *costliest_first(const struct cost_table *table)
{
    GPtrArray *rows = g_ptr_array_sized_new(table->count);
    for (uint32_t index = 0; index < table->count; index++)
        g_ptr_array_add(rows, &table->rows[index]);
    g_ptr_array_sort(rows, compare_rows);
    return rows;
}

static void write_spread(struct json *json, const char *key, struct profile *profile, uint32_t function,
                         enum spread_list first)
{
    uint64_t minimum[PROFILE_MAX_EVENTS], maximum[PROFILE_MAX_EVENTS], sum[PROFILE_MAX_EVENTS];
    if (!profile_spread(profile, function, first, minimum))
        return;
    profile_spread(profile, function, first + 1, maximum);
    profile_spread(profile, function, first + 2, sum);
    json_object(json, key);
    for (uint32_t event = 0; event < profile->event_count; event++) {
        json_object(json, profile->events[event]);
        json_number(json, "minimum", minimum[event]);
        json_real(json, "mean", (double)sum[event] / (profile->inputs.end - 1));
        json_number(json, "maximum", maximum[event]);
        json_close(json);
    }
    json_close(json);
}

static void write_row(struct json *json, const struct report *report, const struct cost_row *row,
                      bool has_self)
{
    json_quotient(json, "calls", row->calls, report->division.unit);
    if (has_self)
        write_costs(json, "self", report, row->self);
    write_costs(json, "inclusive", report, row->inclusive);
    if (row->in_cycle)
        json_bool(json, "upper_bound", true);
}

/* Fills `indexes` with each function's place in the list, plus 1. */
static void write_functions(struct json *json, const struct report *report, uint32_t *indexes)
{
    struct analysis *analysis = report->analysis;
    struct profile *profile = analysis->profile;
    g_autoptr(GPtrArray) rows = costliest_first(analysis_functions(analysis));
    g_autoptr(GPtrArray) traced = per_call_list(analysis);
    g_autofree const struct per_call **calls = g_new0(const struct per_call *, profile->functions.end);
    for (guint index = 0; index < traced->len; index++)
        calls[((struct per_call *)traced->pdata[index])->function] = traced->pdata[index];
    json_array(json, "functions");
    for (guint index = 0; index < rows->len; index++) {
        const struct cost_row *row = rows->pdata[index];
        const struct function *function = profile_function(profile, row->id);
        indexes[row->id] = index + 1;
        json_object(json, NULL);
        json_text(json, "name", function->name);
        json_text(json, "object", profile_object(profile, function->object)->path);
        json_text(json, "file", profile_file(profile, function->file));
        json_number(json, "line", function->line);
        json_text(json, "kind", profile_kind_name(function->kind));
        write_row(json, report, row, true);
        if (profile->inputs.end > 2 && !analysis_is_filtered(analysis) && report->division.count == 1) {
            write_spread(json, "self_per_input", profile, row->id, SPREAD_SELF_MINIMUM);
            write_spread(json, "inclusive_per_input", profile, row->id, SPREAD_INCLUSIVE_MINIMUM);
        }
        if (calls[row->id])
            json_calls_write(json, analysis, calls[row->id]);
        json_close(json);
    }
    json_close(json);
}

static void write_pairs(struct json *json, const struct report *report, const uint32_t *indexes)
{
    struct analysis *analysis = report->analysis;
    g_autoptr(GPtrArray) rows = costliest_first(analysis_pairs(analysis));
    json_array(json, "pairs");
    for (guint index = 0; index < rows->len; index++) {
        const struct cost_row *row = rows->pdata[index];
        if (!indexes[row->caller] || !indexes[row->id])
            continue;
        json_object(json, NULL);
        json_number(json, "caller", indexes[row->caller] - 1);
        json_number(json, "callee", indexes[row->id] - 1);
        write_row(json, report, row, false);
        json_close(json);
    }
    json_close(json);
}

/* With `indexes`, each row also names its function. */
static void write_lines(struct json *json, const char *key, const struct report *report,
                        const struct cost_table *lines, const uint32_t *indexes)
{
    const struct profile *profile = report->profile;
    g_autoptr(GPtrArray) rows = costliest_first(lines);
    json_array(json, key);
    for (guint index = 0; index < rows->len; index++) {
        const struct cost_row *row = rows->pdata[index];
        if (indexes && !indexes[row->id])
            continue;
        json_object(json, NULL);
        if (indexes)
            json_number(json, "function", indexes[row->id] - 1);
        json_text(json, "file", profile_file(profile, row->file));
        json_number(json, "line", row->line);
        write_row(json, report, row, true);
        json_close(json);
    }
    json_close(json);
}

static void write_inputs(struct json *json, const struct report *report)
{
    const struct profile *profile = report->profile;
    json_array(json, "inputs");
    for (uint32_t id = 1; id < profile->inputs.end; id++) {
        const struct input *input = profile_input(profile, id);
        json_object(json, NULL);
        json_text(json, "path", input->path);
        json_text(json, "command", input->command);
        json_number(json, "pid", input->pid);
        write_costs(json, "totals", report, input->totals);
        json_close(json);
    }
    json_close(json);
}

static void write_parts(struct json *json, const struct report *report)
{
    const struct profile *profile = report->profile;
    json_array(json, "parts");
    for (uint32_t id = 1; id < profile->parts.end; id++) {
        const struct part *part = profile_part(profile, id);
        json_object(json, NULL);
        json_number(json, "input", part->input - 1);
        json_number(json, "number", part->number);
        json_number(json, "thread", part->thread);
        json_text(json, "trigger", part->trigger);
        write_costs(json, "totals", report, part->totals);
        json_close(json);
    }
    json_close(json);
}

static void write_threads(struct json *json, const struct profile *profile)
{
    json_array(json, "threads");
    for (uint32_t id = 1; id < profile->threads.end; id++) {
        const struct thread *thread = profile_thread(profile, id);
        json_object(json, NULL);
        json_number(json, "number", thread->number);
        json_text(json, "name", thread->name);
        json_number(json, "instructions", thread->instructions);
        json_close(json);
    }
    json_close(json);
}

static void write_marks(struct json *json, const struct profile *profile)
{
    json_array(json, "marks");
    for (uint32_t id = 1; id < profile->marks.end; id++) {
        const struct mark *mark = profile_mark(profile, id);
        json_object(json, NULL);
        json_text(json, "name", mark->name);
        json_text(json, "payload", mark->payload);
        json_number(json, "clock", mark->clock);
        json_number(json, "thread", mark->thread);
        json_text(json, "function",
                  profile_function(profile, profile_context_function(profile, mark->context))->name);
        json_close(json);
    }
    json_close(json);
}

static void write_notes(struct json *json, const struct profile *profile)
{
    json_array(json, "facts");
    for (uint32_t id = 1; id < profile->facts.end; id++) {
        const struct fact *fact = rows_at(&profile->facts, id);
        json_object(json, NULL);
        json_text(json, "name", fact->name);
        json_text(json, "value", fact->value);
        json_close(json);
    }
    json_close(json);
    json_array(json, "notes");
    for (uint32_t id = 1; id < profile->notes.end; id++) {
        const struct note *note = rows_at(&profile->notes, id);
        json_object(json, NULL);
        json_text(json, "name", note->name);
        json_number(json, "count", note->count);
        json_close(json);
    }
    json_close(json);
}

static void write_derived(struct json *json, const struct report *report)
{
    json_object(json, "derived");
    for (guint index = report->profile->event_count; index < report->metrics->len; index++) {
        const struct metric *metric = &g_array_index(report->metrics, struct metric, index);
        if (metric->is_rate)
            json_real(json, metric->name, metric_rate(metric, report->analysis->totals));
        else
            json_quotient(json, metric->name, metric_value(metric, report->analysis->totals), metric->per);
    }
    json_close(json);
}

static void write_head(struct json *json, const struct report *report)
{
    const struct profile *profile = report->profile;
    json_number(json, "version", REPORT_VERSION);
    json_array(json, "events");
    for (uint32_t event = 0; event < profile->event_count; event++)
        json_text(json, NULL, profile->events[event]);
    json_close(json);
    write_costs(json, "totals", report, report->analysis->totals);
    if (report->options->per || report->benchmark)
        json_number(json, "divided_by", report->division.count);
    json_text(json, "creator", profile->creator);
    json_text(json, "command", profile->command);
    json_bool(json, "has_paths", profile->has_paths);
    uint64_t folded[PROFILE_MAX_EVENTS];
    json_number(json, "folded_calls", profile_folded(profile, folded));
    write_costs(json, "folded", report, folded);
}

enum status json_report_write(struct report *report, GError **error G_GNUC_UNUSED)
{
    const struct profile *profile = report->profile;
    g_autofree uint32_t *indexes = rows_allocate(profile->functions.end, sizeof *indexes);
    struct json *json = json_new(report->out, JSON_SPACED);
    json_object(json, NULL);
    write_head(json, report);
    write_derived(json, report);
    write_inputs(json, report);
    write_parts(json, report);
    write_threads(json, profile);
    write_marks(json, profile);
    write_notes(json, profile);
    write_functions(json, report, indexes);
    write_pairs(json, report, indexes);
    write_lines(json, "lines", report, analysis_lines(report->analysis), NULL);
    write_lines(json, "function_lines", report, analysis_function_lines(report->analysis), indexes);
    json_close(json);
    json_free(json);
    return STATUS_OK;
}
