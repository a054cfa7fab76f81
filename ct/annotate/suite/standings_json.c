/* A suite for programs. docs/benchmarks.md describes the fields. */
#include "annotate/suite/standings.h"

enum { STANDINGS_VERSION = 1 };

static void write_total(struct json *json, const struct standing *standing, const struct total *total,
                        bool is_diff)
{
    if (!is_diff) {
        json_quotient(json, total->event, total->change.new, total->per);
    } else if (standing->state == STANDING_MEASURED) {
        change_write_json(json, total->event, total->change, total->per);
    } else {
        json_object(json, total->event);
        for (int side = 0; side < DIFF_SIDES; side++)
            if (standing->has_side[side])
                json_quotient(json, side == DIFF_OLD ? "old" : "new", total->change.old + total->change.new,
                              total->per);
            else
                json_null(json, side == DIFF_OLD ? "old" : "new");
        json_null(json, "change");
        json_close(json);
    }
}

static void write_cause(struct json *json, const struct standing *standing)
{
    const struct cause *cause = standing->cause;
    const struct total *total = &g_array_index(standing->totals, struct total, standing->cause_total);
    json_object(json, "cause");
    json_text(json, "event", total->event);
    json_text(json, "function", cause->full_name);
    change_write_json(json, "self", cause->self, total->per);
    json_array(json, "path");
    for (guint i = cause->path->len; i-- > 0;)
        json_text(json, NULL, cause->path->pdata[i]);
    json_close(json);
    json_array(json, "lines");
    for (guint i = 0; i < cause->lines->len; i++) {
        const struct cause_line *line = &g_array_index(cause->lines, struct cause_line, i);
        json_object(json, NULL);
        json_text(json, "file", line->path);
        json_number(json, "line", line->number);
        json_bool(json, "edited", line->state);
        change_write_json(json, "cost", line->change, total->per);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static void write_verdicts(struct json *json, const struct standing *standing)
{
    json_array(json, "gates");
    for (guint i = 0; i < standing->verdicts->len; i++) {
        const struct verdict *verdict = &g_array_index(standing->verdicts, struct verdict, i);
        json_object(json, NULL);
        json_text(json, "event", verdict->event);
        if (verdict->function) {
            json_text(json, "function", verdict->function);
            json_text(json, "figure", verdict->figure);
            json_number(json, "old", verdict->change.old);
            json_number(json, "new", verdict->change.new);
        }
        json_text(json, "limit", verdict->limit);
        json_bool(json, "failed", verdict->failed);
        if (*verdict->scope)
            json_text(json, "scope", verdict->scope);
        json_close(json);
    }
    json_close(json);
}

const char *standing_state_name(enum standing_state state)
{
    static const char *const states[] = {[STANDING_BROKEN] = "broken",
                                         [STANDING_UNREADABLE] = "unreadable",
                                         [STANDING_MEASURED] = "measured",
                                         [STANDING_REPAIRED] = "repaired",
                                         [STANDING_NEW] = "new",
                                         [STANDING_GONE] = "gone",
                                         [STANDING_UNMATCHED] = "unmatched"};
    return states[state];
}

static void write_standing(struct json *json, const struct standing *standing, bool is_diff)
{
    json_object(json, NULL);
    json_text(json, "name", standing->name);
    json_text(json, "state", standing_state_name(standing->state));
    json_bool(json, "failed", standing_has_failed(standing));
    json_object(json, "totals");
    for (guint i = 0; i < standing->totals->len; i++)
        write_total(json, standing, &g_array_index(standing->totals, struct total, i), is_diff);
    json_close(json);
    if (standing->iterations)
        json_number(json, "iterations", standing->iterations);
    if (standing->problem)
        json_text(json, "problem", standing->problem);
    if (is_diff)
        write_verdicts(json, standing);
    if (standing->cause)
        write_cause(json, standing);
    json_close(json);
}

static void write_standings(struct json *json, const struct standings *standings)
{
    json_object(json, NULL);
    json_number(json, "version", STANDINGS_VERSION);
    bool has_failed = false;
    json_array(json, "benchmarks");
    for (guint i = 0; i < standings->rows->len; i++) {
        write_standing(json, standings_row(standings, i), standings->options->diff);
        has_failed |= standing_has_failed(standings_row(standings, i));
    }
    json_close(json);
    json_bool(json, "failed", has_failed);
    json_array(json, "notes");
    for (guint i = 0; i < standings->notes->len; i++)
        json_text(json, NULL, standings->notes->pdata[i]);
    json_close(json);
    json_close(json);
}

enum status standings_write_json(const struct folders *folders, const struct options *options, FILE *out,
                                 GError **error)
{
    struct standings standings;
    enum status status = STATUS_ERROR;
    if (standings_find(&standings, folders, options, SIZE_MAX, error)) {
        struct json *json = json_new(out, JSON_SPACED);
        write_standings(json, &standings);
        json_free(json);
        status = standings.status;
    }
    standings_clear(&standings);
    return status;
}
