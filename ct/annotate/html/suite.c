/* The table is one block of data, and each benchmark is another, which the page unpacks only to show it. The
 * rows are in order of importance, so if the page grows too large, the last ones go without. */
#include "annotate/html/suite.h"

#include "annotate/html/document.h"
#include "annotate/html/html.h"
#include "annotate/html/page.h"
#include "profile/heap.h"

enum {
    MOST_BYTES = 30 << 20,
    MOST_SHARES = 8, /* a benchmark's trees get at least this share of the room that a page of its own has */
    PATH_WIDTH = 160,
};

struct suite_page {
    const struct folders *folders;
    const struct standings *standings;
    struct json *json;
    GString *blocks;
    uint32_t left_out; /* benchmarks whose blocks had no room */
};

static const struct suite_entry *entry_of(const struct suite_page *page, const struct standing *standing,
                                          enum diff_side side)
{
    return standing->has_side[side] ? suite_find(page->folders->sides[side], standing->name) : NULL;
}

/* Adds the benchmark's block, and writes its id. */
static bool write_block(struct suite_page *page, guint row, GError **error)
{
    const struct standing *standing = standings_row(page->standings, row);
    bool has_room = page->blocks->len < MOST_BYTES;
    page->left_out += standing->totals->len && !has_room;
    if (!standing->totals->len || !has_room)
        return true;
    struct options options = folders_options_for(page->standings->options, entry_of(page, standing, DIFF_OLD),
                                                 entry_of(page, standing, DIFF_NEW));
    struct report *report =
        options.diff ? report_load_pair(&options, error) : report_load(&options, options.files, error);
    g_autofree char *id = g_strdup_printf("data-%u", row);
    bool is_added = report && html_add_report(page->blocks, id, report,
                                              1.0 / MIN(page->standings->rows->len, MOST_SHARES), error);
    json_text(page->json, "block", id);
    report_free(report);
    folders_clear_options(&options);
    return is_added;
}

static void write_totals(struct json *json, const struct standing *standing)
{
    json_array(json, "totals");
    for (guint i = 0; i < standing->totals->len; i++) {
        const struct total *total = &g_array_index(standing->totals, struct total, i);
        json_object(json, NULL);
        page_json_text(json, "event", total->event);
        json_bool(json, "isBytes", total->is_bytes);
        json_bool(json, "isLevel", heap_is_level(total->event));
        if (standing->has_side[DIFF_OLD])
            json_quotient(json, "before", total->change.old, total->per);
        if (standing->has_side[DIFF_NEW])
            json_quotient(json, "now", total->change.new, total->per);
        json_close(json);
    }
    json_close(json);
}

/* Rows of a heading and a text, which say what went wrong. Takes `text`. */
static void write_finding(struct json *json, const char *heading, char *text)
{
    json_array(json, NULL);
    json_text(json, NULL, heading);
    page_json_text(json, NULL, text);
    json_close(json);
    g_free(text);
}

static void write_cause(struct json *json, const struct cause *cause, const struct metric *metric)
{
    g_autofree char *amount = change_amount(metric, cause->self);
    write_finding(json, "Function",
                  g_strconcat(cause->function, cause->tag, ", ", amount, " in itself",
                              cause->calls ? ", calls " : NULL, cause->calls, NULL));
    if (cause->route)
        write_finding(json, "Path", g_strdup(cause->route));
    for (guint i = 0; i < cause->lines->len; i++) {
        const struct cause_line *line = &g_array_index(cause->lines, struct cause_line, i);
        g_autofree char *grown = change_amount(metric, line->change);
        write_finding(json, "Line",
                      g_strconcat(line->place, ", ", grown, line->text ? ":  " : NULL, line->text, NULL));
    }
}

static void write_findings(struct json *json, const struct standing *standing)
{
    json_array(json, "findings");
    if (standing->problem)
        write_finding(json, "Problem", g_strconcat("It ", standing->problem, NULL));
    for (guint i = 0; i < standing->verdicts->len; i++) {
        const struct verdict *verdict = &g_array_index(standing->verdicts, struct verdict, i);
        if (verdict->failed)
            write_finding(json, "Limit", g_strconcat(verdict->subject, " ", verdict->text, NULL));
    }
    if (standing->cause) {
        struct metric metric =
            total_metric(&g_array_index(standing->totals, struct total, standing->cause_total));
        write_cause(json, standing->cause, &metric);
    }
    json_close(json);
}

static bool write_rows(struct suite_page *page, GError **error)
{
    struct json *json = page->json;
    json_array(json, "benchmarks");
    for (guint row = 0; row < page->standings->rows->len; row++) {
        const struct standing *standing = standings_row(page->standings, row);
        json_object(json, NULL);
        page_json_text(json, "name", standing->name);
        json_text(json, "state", standing_state_name(standing->state));
        json_bool(json, "failed", standing_has_failed(standing));
        json_number(json, "iterations", page->standings->options->per ? 0 : standing->iterations);
        json_number(json, "judged", standing->cause_total);
        write_totals(json, standing);
        write_findings(json, standing);
        if (!write_block(page, row, error))
            return false;
        json_close(json);
    }
    json_close(json);
    return true;
}

static bool write_suite(struct suite_page *page, GError **error)
{
    const struct standings *standings = page->standings;
    const struct options *options = standings->options;
    struct json *json = page->json;
    g_autofree char *title = g_strjoinv(options->diff ? " → " : ", ", options->files),
                    *summary = standings_summarise(standings);
    json_object(json, NULL);
    page_json_text(json, "title", title);
    page_json_text(json, "summary", summary);
    page_json_text(json, "per", options->per ? options->per : "");
    json_bool(json, "isDiff", options->diff);
    if (!write_rows(page, error))
        return false;
    json_number(json, "leftOut", page->left_out);
    json_array(json, "notes");
    for (guint i = 0; i < standings->notes->len; i++)
        page_json_text(json, NULL, standings->notes->pdata[i]);
    json_close(json);
    json_close(json);
    return true;
}

enum status html_write_suite(const struct folders *folders, const struct options *options, FILE *out,
                             GError **error)
{
    struct standings standings;
    g_autoptr(GString) blocks = g_string_new(NULL);
    struct suite_page page = {folders, &standings, json_new(NULL, JSON_COMPACT), .blocks = blocks};
    enum status status = STATUS_ERROR;
    if (standings_find(&standings, folders, options, options->full_names ? SIZE_MAX : PATH_WIDTH, error) &&
        write_suite(&page, error)) {
        document_add_block(blocks, "suite-data", page.json);
        document_write(out, blocks);
        status = standings.status;
    }
    json_free(page.json);
    standings_clear(&standings);
    return status;
}
