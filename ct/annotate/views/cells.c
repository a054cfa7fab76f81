/* A cost is two columns, its count and its share, of which either may be empty or be left out. */
#include "annotate/views/cells.h"

#include "annotate/report/frames.h"
#include "annotate/text/text.h"

char *view_amount(const struct metric *metric, uint64_t value)
{
    uint64_t divisor = MAX(metric->per, 1);
    if (metric->is_bytes && value / divisor >= 100)
        return text_bytes(value / divisor);
    g_autofree char *quotient = text_quotient(value, divisor);
    return g_strconcat(quotient, metric->is_bytes ? " B" : "", NULL);
}

void view_cost_columns(const struct view *view, struct table *table, const char *title)
{
    for (guint i = 0; i < view->shown->len; i++) {
        const struct metric *metric = view->shown->pdata[i];
        g_autofree char *both = g_strjoin(" ", title, metric->name, NULL);
        const char *name = !*title ? metric->name : view->shown->len > 1 || metric->is_rate ? both : title;
        bool has_count = view->counts && !metric->is_rate;
        bool has_spare = has_count && view->percents && !options_given(view->options, OPTION_SHOW_PERCS);
        bool keeps_count = view->needs_counts || view->shown->len > 1;
        table_column(table, has_spare && !keeps_count ? COLUMN_SPARE_COUNT : COLUMN_NUMBER, name);
        table_column(table, has_spare && keeps_count ? COLUMN_SPARE_SHARE : COLUMN_NUMBER,
                     has_count ? "" : name);
    }
}

void view_cost_cells(const struct view *view, struct table *table, const uint64_t *costs)
{
    for (guint i = 0; i < view->shown->len; i++) {
        const struct metric *metric = view->shown->pdata[i];
        uint64_t value = costs ? metric_value(metric, costs) : 0;
        uint64_t whole = !costs            ? 0
                         : metric->is_rate ? metric_divisor(metric, costs)
                                           : metric_value(metric, view->analysis->totals);
        enum style heat = terminal_heat(value, whole);
        bool has_count = costs && view->counts && !metric->is_rate;
        bool has_percent = costs && (metric->is_rate || (view->percents && (value || !has_count)));
        /* An early part can have more bytes live than the end of the run, which is the total. */
        has_percent &= !metric->is_bytes || value <= whole;
        table_take(table, has_percent ? STYLE_PLAIN : heat,
                   has_count ? view_amount(metric, value) : g_strdup(""));
        table_take(table, heat,
                   has_percent ? (metric->is_rate ? text_rate : text_percent)(value, whole) : g_strdup(""));
    }
}

void view_row_columns(const struct view *view, struct table *table)
{
    if (view->shown->len > 1) {
        view_cost_columns(view, table, "");
        return;
    }
    view_cost_columns(view, table, "inclusive");
    view_cost_columns(view, table, "self");
}

void view_row_cells(const struct view *view, struct table *table, const struct cost_row *row)
{
    if (view->shown->len == 1 || view->by_inclusive)
        view_cost_cells(view, table, row ? row->inclusive : NULL);
    if (view->shown->len == 1 || !view->by_inclusive)
        view_cost_cells(view, table, row ? row->self : NULL);
}

void view_gap_row(struct table *table)
{
    table_skip_to(table, -2);
    table_cell(table, STYLE_DIM, "...");
    table_skip_to(table, 0);
}

void view_rest_row(const struct view *view, struct table *table, const struct cost_row *rest,
                   const char *text)
{
    view_row_cells(view, table, rest);
    table_skip_to(table, -1);
    table_cell(table, STYLE_WARM, text);
}

void view_count_cell(struct table *table, uint64_t count)
{
    table_take(table, STYLE_PLAIN, count ? text_count(count) : g_strdup(""));
}

void view_calls_cell(const struct view *view, struct table *table, uint64_t calls)
{
    table_take(table, STYLE_PLAIN, calls ? text_quotient(calls, view->report->division.unit) : g_strdup(""));
}

void view_number_cell(struct table *table, uint32_t number)
{
    table_take(table, STYLE_PLAIN, number ? g_strdup_printf("%u", number) : g_strdup(""));
}

void view_input_cell(const struct view *view, struct table *table, uint32_t input)
{
    const struct profile *profile = view->profile;
    table_cell(table, STYLE_PLAIN, profile->inputs.end > 2 ? profile_input(profile, input)->path : "");
}

char *view_name(const struct view *view, uint32_t id)
{
    return g_strdup(printed_name(view->report->names, view->profile, id));
}

void view_name_cell(const struct view *view, struct table *table, uint32_t id, const char *prefix,
                    uint32_t flags)
{
    const struct function *function = profile_function(view->profile, id);
    const char *tag = function->kind == FUNCTION_INLINED ? " [inlined]"
                      : function->kind == FUNCTION_LABEL ? " [label]"
                      : flags & NODE_LOOP                ? " [cycle]"
                      : flags & NODE_SCANNED             ? " [scanned]"
                      : flags & NODE_TAIL                ? " [tail call]"
                                                         : "";
    table_take(table, frames_is_own(view->profile, function) ? STYLE_BOLD : STYLE_PLAIN, view_name(view, id));
    table_decorate(table, prefix, tag);
}

static char *short_path(const struct view *view, const char *path)
{
    return g_strdup(view->options->full_names ? path : printed_path(view->report->paths, path));
}

char *view_place(const struct view *view, uint32_t file, uint32_t line)
{
    g_autofree char *path = short_path(view, profile_file(view->profile, file));
    return file && line ? g_strdup_printf("%s:%u", path, line) : g_strdup(path);
}

void view_home_cell(const struct view *view, struct table *table, uint32_t id)
{
    const struct function *function = profile_function(view->profile, id);
    bool is_own = frames_is_own(view->profile, function);
    if (function->file && (is_own || function->kind != FUNCTION_CODE || !function->object))
        table_take(table, is_own ? STYLE_PLACE : STYLE_DIM, view_place(view, function->file, function->line));
    else
        table_take(table, STYLE_DIM, short_path(view, profile_object(view->profile, function->object)->path));
}

void view_position_cell(const struct view *view, struct table *table, uint32_t id)
{
    const struct position *position = profile_position(view->profile, id);
    table_take(table,
               sources_is_system(profile_file(view->profile, position->file)) ? STYLE_DIM : STYLE_PLACE,
               view_place(view, position->file, position->line));
}

const char *view_cycle_tag(struct view *view, const struct cost_row *row)
{
    bool is_tagged = row && row->in_cycle;
    view->has_cycle_tags |= is_tagged;
    return is_tagged ? "~" : "";
}

void view_explain_cycles(struct view *view)
{
    if (view->has_cycle_tags)
        terminal_paragraph(&view->terminal, STYLE_DIM,
                           "~ is in a cycle of calls; without paths, its inclusive cost is an upper bound.");
    view->has_cycle_tags = false;
}
