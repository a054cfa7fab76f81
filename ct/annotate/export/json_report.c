/* The report for scripts: one object, with each entry of a list on a line of its own. docs/json.md describes
 * it. */
#include "annotate/export/json_report.h"

#include <inttypes.h>

#include "annotate/text/escape.h"

enum { JSON_VERSION = 1 };

struct json {
    FILE *out;
    struct profile *profile;
    struct analysis *analysis;
    GPtrArray *event_names; /* quoted */
    uint32_t *indexes;      /* by function: its place in `functions` */
    bool is_first;          /* in the current list */
};

static void write_text(struct json *json, const char *key, const char *text)
{
    fprintf(json->out, ", \"%s\": ", key);
    escape_print_json(json->out, text);
}

static void write_number(struct json *json, const char *key, uint64_t number)
{
    fprintf(json->out, ", \"%s\": %" PRIu64, key, number);
}

static void write_costs(struct json *json, const char *key, const uint64_t *costs)
{
    fprintf(json->out, ", \"%s\": {", key);
    for (uint32_t event = 0; event < json->profile->event_count; event++)
        fprintf(json->out, "%s%s: %" PRIu64, event ? ", " : "", (char *)json->event_names->pdata[event],
                costs[event]);
    fputc('}', json->out);
}

static void begin_list(struct json *json, const char *key)
{
    fprintf(json->out, ",\n\"%s\": [", key);
    json->is_first = true;
}

/* An entry starts with a text if there is one, or else with a number. */
static void begin_entry(struct json *json, const char *key, const char *text, uint64_t number)
{
    fprintf(json->out, "%s\n  {\"%s\": ", json->is_first ? "" : "},", key);
    json->is_first = false;
    if (text)
        escape_print_json(json->out, text);
    else
        fprintf(json->out, "%" PRIu64, number);
}

static void end_list(struct json *json)
{
    fputs(json->is_first ? "]" : "}\n]", json->out);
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

static void write_spread(struct json *json, uint32_t function, const char *key, enum spread_list minimum)
{
    struct profile *profile = json->profile;
    uint64_t lists[3][PROFILE_MAX_EVENTS];
    for (int list = 0; list < 3; list++)
        if (!profile_spread(profile, function, minimum + list, lists[list]))
            return;
    fprintf(json->out, ", \"%s\": {", key);
    for (uint32_t event = 0; event < profile->event_count; event++)
        fprintf(json->out, "%s%s: {\"minimum\": %" PRIu64 ", \"mean\": %.17g, \"maximum\": %" PRIu64 "}",
                event ? ", " : "", (char *)json->event_names->pdata[event], lists[0][event],
                (double)lists[2][event] / (profile->inputs.end - 1), lists[1][event]);
    fputc('}', json->out);
}

static void write_inclusive(struct json *json, const struct cost_row *row)
{
    write_costs(json, "inclusive", row->inclusive);
    if (row->in_cycle)
        fputs(", \"upper_bound\": true", json->out);
}

static void write_functions(struct json *json)
{
    const struct profile *profile = json->profile;
    g_autoptr(GPtrArray) rows = costliest_first(analysis_functions(json->analysis));
    begin_list(json, "functions");
    for (guint index = 0; index < rows->len; index++) {
        const struct cost_row *row = rows->pdata[index];
        const struct function *function = profile_function(profile, row->id);
        json->indexes[row->id] = index + 1;
        begin_entry(json, "name", function->name, 0);
        write_text(json, "object", profile_object(profile, function->object)->path);
        write_text(json, "file", profile_file(profile, function->file));
        write_number(json, "line", function->line);
        write_text(json, "kind", profile_kind_name(function->kind));
        write_number(json, "calls", row->calls);
        write_costs(json, "self", row->self);
        write_inclusive(json, row);
        if (profile->inputs.end > 2 && !analysis_is_filtered(json->analysis)) {
            write_spread(json, row->id, "self_per_input", SPREAD_SELF_MINIMUM);
            write_spread(json, row->id, "inclusive_per_input", SPREAD_INCLUSIVE_MINIMUM);
        }
    }
    end_list(json);
}

static void write_pairs(struct json *json)
{
    g_autoptr(GPtrArray) rows = costliest_first(analysis_pairs(json->analysis));
    begin_list(json, "pairs");
    for (guint index = 0; index < rows->len; index++) {
        const struct cost_row *row = rows->pdata[index];
        if (!json->indexes[row->caller] || !json->indexes[row->id])
            continue;
        begin_entry(json, "caller", NULL, json->indexes[row->caller] - 1);
        write_number(json, "callee", json->indexes[row->id] - 1);
        write_number(json, "calls", row->calls);
        write_inclusive(json, row);
    }
    end_list(json);
}

static void write_lines(struct json *json)
{
    g_autoptr(GPtrArray) rows = costliest_first(analysis_lines(json->analysis));
    begin_list(json, "lines");
    for (guint index = 0; index < rows->len; index++) {
        const struct cost_row *row = rows->pdata[index];
        begin_entry(json, "file", profile_file(json->profile, row->file), 0);
        write_number(json, "line", row->line);
        write_number(json, "calls", row->calls);
        write_costs(json, "self", row->self);
        write_inclusive(json, row);
    }
    end_list(json);
}

static void write_origins(struct json *json)
{
    const struct profile *profile = json->profile;
    begin_list(json, "inputs");
    for (uint32_t id = 1; id < profile->inputs.end; id++) {
        const struct input *input = profile_input(profile, id);
        begin_entry(json, "path", input->path, 0);
        write_text(json, "command", input->command);
        write_number(json, "pid", input->pid);
        write_costs(json, "totals", input->totals);
    }
    end_list(json);
    begin_list(json, "parts");
    for (uint32_t id = 1; id < profile->parts.end; id++) {
        const struct part *part = profile_part(profile, id);
        begin_entry(json, "input", NULL, part->input - 1);
        write_number(json, "number", part->number);
        write_number(json, "thread", part->thread);
        write_text(json, "trigger", part->trigger);
        write_costs(json, "totals", part->totals);
    }
    end_list(json);
    begin_list(json, "threads");
    for (uint32_t id = 1; id < profile->threads.end; id++) {
        const struct thread *thread = profile_thread(profile, id);
        begin_entry(json, "number", NULL, thread->number);
        write_text(json, "name", thread->name);
        write_number(json, "instructions", thread->instructions);
    }
    end_list(json);
}

static void write_remarks(struct json *json)
{
    const struct profile *profile = json->profile;
    begin_list(json, "marks");
    for (uint32_t id = 1; id < profile->marks.end; id++) {
        const struct mark *mark = profile_mark(profile, id);
        begin_entry(json, "name", mark->name, 0);
        write_text(json, "payload", mark->payload);
        write_number(json, "clock", mark->clock);
        write_number(json, "thread", mark->thread);
        write_text(json, "function",
                   profile_function(profile, profile_context_function(profile, mark->context))->name);
    }
    end_list(json);
    begin_list(json, "notes");
    for (uint32_t id = 1; id < profile->notes.end; id++) {
        const struct note *note = rows_at(&profile->notes, id);
        begin_entry(json, "name", note->name, 0);
        write_number(json, "count", note->count);
    }
    end_list(json);
}

static void write_derived(struct json *json, const GArray *metrics)
{
    fputs(",\n\"derived\": {", json->out);
    for (guint index = json->profile->event_count; index < metrics->len; index++) {
        const struct metric *metric = &g_array_index(metrics, struct metric, index);
        fputs(index > json->profile->event_count ? ", " : "", json->out);
        escape_print_json(json->out, metric->name);
        if (metric->is_rate)
            fprintf(json->out, ": %.17g", metric_rate(metric, json->analysis->totals));
        else
            fprintf(json->out, ": %" PRIu64, metric_value(metric, json->analysis->totals));
    }
    fputc('}', json->out);
}

enum status json_report_write(struct report *report, GError **error G_GNUC_UNUSED)
{
    struct profile *profile = report->profile;
    g_autoptr(GPtrArray) event_names = g_ptr_array_new_with_free_func(g_free);
    g_autofree uint32_t *indexes = rows_allocate(profile->functions.end, sizeof *indexes);
    struct json json = {report->out, profile, report->analysis, event_names, indexes, true};
    fprintf(json.out, "{\"version\": %d, \"events\": [", JSON_VERSION);
    for (uint32_t event = 0; event < profile->event_count; event++) {
        GString *name = g_string_new("");
        escape_append_json(name, profile->events[event]);
        fprintf(json.out, "%s%s", event ? ", " : "", name->str);
        g_ptr_array_add(event_names, g_string_free(name, false));
    }
    fputc(']', json.out);
    write_costs(&json, "totals", report->analysis->totals);
    write_text(&json, "creator", profile->creator);
    write_text(&json, "command", profile->command);
    fprintf(json.out, ", \"has_paths\": %s", profile->has_paths ? "true" : "false");
    uint64_t folded[PROFILE_MAX_EVENTS];
    write_number(&json, "folded_calls", profile_folded(profile, folded));
    write_costs(&json, "folded", folded);
    write_derived(&json, report->metrics);
    write_origins(&json);
    write_remarks(&json);
    write_functions(&json);
    write_pairs(&json);
    write_lines(&json);
    fputs("}\n", json.out);
    return STATUS_OK;
}
