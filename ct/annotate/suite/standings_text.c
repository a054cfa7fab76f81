/* A suite for people: on a terminal, and as Markdown. GitHub takes a comment of up to 65,536 characters, so
 * Markdown has at most MARKDOWN_ROWS rows and MARKDOWN_DETAILS failures in detail, all of bounded width. */
#include "annotate/suite/standings.h"

#include "annotate/diff/sheet.h"
#include "annotate/text/text.h"
#include "profile/heap.h"

enum { MARKDOWN_ROWS = 100, MARKDOWN_DETAILS = 10, MARKDOWN_SENTENCE = 400, CAUSE_INDENT = 14 };

struct printer {
    const struct standings *standings;
    struct terminal terminal;
    bool is_markdown;
};

static const char *tag_of(const struct printer *printer, const struct standing *standing)
{
    static const char *const tags[] = {[STANDING_BROKEN] = " [did not run]",
                                       [STANDING_UNREADABLE] = " [no result]",
                                       [STANDING_MEASURED] = "",
                                       [STANDING_REPAIRED] = " [repaired]",
                                       [STANDING_NEW] = " [new]",
                                       [STANDING_GONE] = " [gone]",
                                       [STANDING_UNMATCHED] = " [no match]"};
    return !standing->is_above ? tags[standing->state] : printer->is_markdown ? " **failed**" : " [FAILED]";
}

/* The events of the table are those of the first benchmark that has any. */
static const GArray *table_events(const struct standings *standings)
{
    for (guint i = 0; i < standings->rows->len; i++)
        if (standings_row(standings, i)->totals->len)
            return standings_row(standings, i)->totals;
    return NULL;
}

static const struct total *find_total(const struct standing *standing, const char *event)
{
    for (guint i = 0; i < standing->totals->len; i++)
        if (g_strcmp0(g_array_index(standing->totals, struct total, i).event, event) == 0)
            return &g_array_index(standing->totals, struct total, i);
    return NULL;
}

/* That of the worst failure, or else the first. */
static const char *compared_event(const struct standings *standings)
{
    for (guint i = 0; i < standings->rows->len; i++) {
        const struct standing *standing = standings_row(standings, i);
        if (standing->totals->len)
            return g_array_index(standing->totals, struct total, standing->cause_total).event;
    }
    return NULL;
}

static char *side_cell(const struct standing *standing, const struct total *total, enum diff_side side)
{
    if (!total || !standing->has_side[side])
        return g_strdup("");
    struct metric metric = total_metric(total);
    return change_exact(&metric, side == DIFF_OLD ? total->change.old : total->change.new);
}

static void add_compared_cells(struct sheet *sheet, const struct standing *standing, const char *event)
{
    const struct total *total = find_total(standing, event);
    if (total && standing->state == STANDING_MEASURED) {
        struct metric metric = total_metric(total);
        sheet_change_row(sheet, &metric, total->change, total->change.old);
    } else {
        sheet_row(sheet, (struct change){0});
        sheet_cell(sheet, g_strdup(""));
        sheet_cell(sheet, g_strdup(""));
    }
    for (int side = 0; side < DIFF_SIDES; side++)
        sheet_cell(sheet, side_cell(standing, total, side));
}

static bool is_unchanged(const struct standing *standing)
{
    return standing->state == STANDING_MEASURED && !standing->is_above &&
           !change_size(g_array_index(standing->totals, struct total, standing->cause_total).change);
}

static void print_table(struct printer *printer)
{
    const struct standings *standings = printer->standings;
    const struct options *options = standings->options;
    const GArray *events = table_events(standings);
    guint event_count = !events || options->diff ? 0 : options->show ? events->len : 1;
    struct sheet *sheet = sheet_new(NULL);
    static const char *const titles[] = {"change", "", "old", "new"};
    for (size_t i = 0; options->diff && i < G_N_ELEMENTS(titles); i++)
        sheet_column(sheet, COLUMN_NUMBER, titles[i]);
    for (guint i = 0; i < event_count; i++)
        sheet_column(sheet, COLUMN_NUMBER, g_array_index(events, struct total, i).event);
    sheet_column(sheet, COLUMN_PATH, "benchmark");

    /* If rows must go, the unchanged ones go first. */
    guint limit = options->limit         ? options->limit
                  : printer->is_markdown ? MARKDOWN_ROWS
                                         : G_MAXUINT,
          changed = 0, shown = 0;
    for (guint i = 0; i < standings->rows->len; i++)
        changed += !options->diff || !is_unchanged(standings_row(standings, i));
    guint spare = limit - MIN(limit, changed);
    const char *event = compared_event(standings);
    for (guint i = 0; i < standings->rows->len && shown < limit; i++) {
        const struct standing *standing = standings_row(standings, i);
        if (options->diff && is_unchanged(standing)) {
            if (!spare)
                continue;
            spare--;
        }
        shown++;
        if (options->diff)
            add_compared_cells(sheet, standing, event);
        for (guint column = 0; column < event_count; column++)
            sheet_cell(sheet,
                       side_cell(standing,
                                 find_total(standing, g_array_index(events, struct total, column).event),
                                 DIFF_NEW));
        sheet_cell(sheet, g_strdup(standing->name));
        sheet_decorate(sheet, "", tag_of(printer, standing));
    }
    sheet_leave_out(sheet, standings->rows->len - shown);
    sheet_print(sheet, &printer->terminal, printer->is_markdown);
}

/* Takes the sentence, which may hold users' text. */
static void print_sentence(struct printer *printer, enum style style, char *sentence)
{
    g_autofree char *own = sentence, *clean = text_clean(own);
    g_autofree char *fitted = text_fit(clean, MARKDOWN_SENTENCE, TEXT_CUT_END),
                    *escaped = text_markdown_sentence(fitted);
    if (printer->is_markdown)
        fprintf(printer->terminal.out, "\n%s\n", escaped);
    else
        terminal_paragraph(&printer->terminal, style, "%s", sentence);
}

/* One line of a cause. Only `code` and `more_code` are users' text, and the second may be NULL. */
static void print_detail(struct printer *printer, struct table *table, const char *what, const char *code,
                         const char *words, const char *more_code)
{
    if (printer->is_markdown) {
        g_autofree char *first = sheet_markdown_code(&printer->terminal, code);
        g_autofree char *second =
            more_code && *more_code ? sheet_markdown_code(&printer->terminal, more_code) : NULL;
        fprintf(printer->terminal.out, "- %s %s%s%s%s\n", what, first, words, second ? ": " : "",
                second ? second : "");
        return;
    }
    table_cell(table, STYLE_DIM, what);
    table_decorate(table, "    ", "");
    table_take(table, STYLE_PLAIN, g_strconcat(code, words, more_code ? ":  " : NULL, more_code, NULL));
}

static void print_cause(struct printer *printer, const struct standing *standing)
{
    const struct cause *cause = standing->cause;
    struct metric metric =
        total_metric(&g_array_index(standing->totals, struct total, standing->cause_total));
    struct table *table = table_new();
    table_column(table, COLUMN_TEXT, "");
    table_column(table, COLUMN_TEXT, "");
    g_autofree char *amount = change_amount(&metric, cause->self);
    g_autofree char *words = g_strconcat(cause->tag, ", ", amount, " in itself",
                                         cause->calls ? ", calls " : NULL, cause->calls, NULL);
    if (printer->is_markdown)
        fputc('\n', printer->terminal.out);
    print_detail(printer, table, "function", cause->function, words, NULL);
    if (cause->route)
        print_detail(printer, table, "path", cause->route, "", NULL);
    for (guint i = 0; i < cause->lines->len; i++) {
        const struct cause_line *line = &g_array_index(cause->lines, struct cause_line, i);
        g_autofree char *grown = change_amount(&metric, line->change);
        g_autofree char *about =
            line->state ? g_strdup_printf(" [%s], %s", line->state, grown) : g_strconcat(", ", grown, NULL);
        print_detail(printer, table, "line", line->place, about, line->text);
    }
    if (printer->is_markdown)
        table_free(table);
    else
        table_print(table, &printer->terminal);
}

static void print_failure(struct printer *printer, const struct standing *standing)
{
    g_autoptr(GString) text = g_string_new(standing->problem);
    for (guint i = 0; i < standing->verdicts->len; i++) {
        const struct verdict *verdict = &g_array_index(standing->verdicts, struct verdict, i);
        if (verdict->failed)
            g_string_append_printf(text, "%s%s %s", text->len ? "; " : "", verdict->subject, verdict->text);
    }
    if (printer->is_markdown) {
        g_autofree char *name = sheet_markdown_code(&printer->terminal, standing->name);
        fprintf(printer->terminal.out, "\n#### %s\n", name);
        print_sentence(printer, STYLE_HOT, g_strconcat(standing->problem ? "It " : "", text->str, ".", NULL));
    } else {
        fputc('\n', printer->terminal.out);
        print_sentence(
            printer, STYLE_HOT,
            g_strconcat("FAILED: ", standing->name, standing->problem ? " " : ": ", text->str, ".", NULL));
    }
    if (standing->cause)
        print_cause(printer, standing);
}

/* Failures with equal keys broke limits on the same things, and grew in the same function and lines. Their
 * paths may differ, since each starts in its own benchmark. A failure without a cause is like no other. */
static char *failure_key(const struct standing *standing)
{
    const struct cause *cause = standing->cause;
    if (!cause)
        return g_strconcat("benchmark ", standing->name, NULL);
    GString *key = g_string_new("function ");
    g_string_append(key, cause->full_name);
    for (guint i = 0; i < cause->lines->len; i++) {
        const struct cause_line *line = &g_array_index(cause->lines, struct cause_line, i);
        g_string_append_printf(key, "\nline %s:%u", line->path, line->number);
    }
    for (guint i = 0; i < standing->verdicts->len; i++) {
        const struct verdict *verdict = &g_array_index(standing->verdicts, struct verdict, i);
        if (verdict->failed)
            g_string_append_printf(key, "\nlimit %s", verdict->subject);
    }
    return g_string_free(key, false);
}

/* An array of standings for each distinct key, all in the order of the table. */
static GPtrArray *group_failures(const struct standings *standings)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < standings->rows->len; i++) {
        struct standing *standing = standings_row(standings, i);
        if (!standing_has_failed(standing))
            continue;
        g_autofree char *key = failure_key(standing);
        GPtrArray *group = g_hash_table_lookup(by_key, key);
        if (!group) {
            g_ptr_array_add(groups, group = g_ptr_array_new());
            g_hash_table_insert(by_key, g_steal_pointer(&key), group);
        }
        g_ptr_array_add(group, standing);
    }
    return groups;
}

/* Explains the worst of the group, and names the others. */
static void print_group(struct printer *printer, const GPtrArray *group)
{
    print_failure(printer, group->pdata[0]);
    if (group->len == 1)
        return;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u more failed with the same function and lines:", group->len - 1);
    for (guint i = 1; i < group->len; i++)
        g_string_append_printf(text, " %s%c", ((struct standing *)group->pdata[i])->name,
                               i + 1 < group->len ? ',' : '.');
    print_sentence(printer, STYLE_HOT, g_string_free(text, false));
}

static void print_failures(struct printer *printer)
{
    guint limit = printer->standings->options->limit;
    guint most = limit ? limit : printer->is_markdown ? MARKDOWN_DETAILS : G_MAXUINT, left_out = 0;
    g_autoptr(GPtrArray) groups = group_failures(printer->standings);
    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        if (i < most)
            print_group(printer, group);
        else
            left_out += group->len;
    }
    if (left_out)
        print_sentence(printer, STYLE_DIM,
                       g_strdup_printf("%u more failures are not explained here.", left_out));
}

static guint count_failed(const struct standings *standings)
{
    guint count = 0;
    for (guint i = 0; i < standings->rows->len; i++)
        count += standing_has_failed(standings_row(standings, i));
    return count;
}

char *standings_summarise(const struct standings *standings)
{
    guint failed = count_failed(standings), compared = 0, changed = 0, judged = 0;
    for (guint i = 0; i < standings->rows->len; i++) {
        const struct standing *standing = standings_row(standings, i);
        compared += standing->state == STANDING_MEASURED;
        changed += standing->state == STANDING_MEASURED && !is_unchanged(standing);
        judged += standing->verdicts->len > 0;
    }
    g_autofree char *all = text_counted(standings->rows->len, "benchmark"),
                    *both = text_counted(compared, "benchmark");
    if (failed)
        return g_strdup_printf("%u of %s failed", failed, all);
    if (!standings->options->diff)
        return g_steal_pointer(&all);
    g_autofree char *outcome = changed ? g_strdup_printf("%u of %s changed", changed, both)
                                       : g_strconcat("no change in ", both, NULL);
    if (standings->is_gated && judged < compared)
        return g_strdup_printf("Passed: %s, of which %u had a limit", outcome, judged);
    return g_strconcat(standings->is_gated ? "Passed: " : "Compared: ", outcome, NULL);
}

static bool lists_a_level(const struct standings *standings)
{
    const GArray *events = standings->options->show ? table_events(standings) : NULL;
    for (guint i = 0; events && i < events->len; i++)
        if (heap_is_level(g_array_index(events, struct total, i).event))
            return true;
    return false;
}

static char *describe_numbers(const struct standings *standings)
{
    const struct options *options = standings->options;
    const char *event = options->diff ? compared_event(standings) : NULL;
    if ((!options->per && !standings->has_iterations) || (event && heap_is_level(event)))
        return event ? g_strdup_printf("The table shows %s.", event) : NULL;
    const char *levels = !event && lists_a_level(standings) ? " " DIVISION_OF_LEVELS : "";
    if (options->per)
        return g_strdup_printf("%s is for each call of %s.%s", event ? event : "A cost", options->per,
                               levels);
    return g_strdup_printf("%s is for one iteration, where a benchmark has a loop.%s",
                           event ? event : "A cost", levels);
}

static void print_all(struct printer *printer)
{
    const struct standings *standings = printer->standings;
    const struct options *options = standings->options;
    g_autofree char *summary = standings_summarise(standings),
                    *folders = g_strjoinv(options->diff ? " -> " : ", ", options->files);
    if (printer->is_markdown)
        fprintf(printer->terminal.out, "### ctrace: %c%s\n", g_ascii_tolower(*summary), summary + 1);
    else
        terminal_heading(&printer->terminal, "%s", folders);
    print_table(printer);
    char *numbers = describe_numbers(standings);
    if (numbers)
        print_sentence(printer, STYLE_DIM, numbers);
    for (guint i = 0; i < standings->notes->len; i++)
        print_sentence(printer, STYLE_WARM, g_strdup(standings->notes->pdata[i]));

    print_failures(printer);
    if (printer->is_markdown)
        return;
    fputc('\n', printer->terminal.out);
    terminal_paragraph(&printer->terminal,
                       count_failed(standings) ? STYLE_HOT
                       : standings->is_gated   ? STYLE_GOOD
                                               : STYLE_PLAIN,
                       "%s. To look into one, give ctrace_annotate --benchmark=NAME.", summary);
}

static enum status write_standings(const struct folders *folders, const struct options *options, FILE *out,
                                   bool is_markdown, GError **error)
{
    struct standings standings;
    struct printer printer = {&standings, terminal_open(out), is_markdown};
    printer.terminal.cuts = !options->full_names;
    size_t width = !printer.terminal.cuts ? SIZE_MAX
                   : is_markdown          ? SHEET_MARKDOWN_WIDTH
                                 : printer.terminal.width - MIN(printer.terminal.width, CAUSE_INDENT);
    enum status status = STATUS_ERROR;
    if (standings_find(&standings, folders, options, width, error)) {
        print_all(&printer);
        status = standings.status;
    }
    standings_clear(&standings);
    return status;
}

enum status standings_write_text(const struct folders *folders, const struct options *options, FILE *out,
                                 GError **error)
{
    return write_standings(folders, options, out, false, error);
}

enum status standings_write_markdown(const struct folders *folders, const struct options *options, FILE *out,
                                     GError **error)
{
    return write_standings(folders, options, out, true, error);
}
