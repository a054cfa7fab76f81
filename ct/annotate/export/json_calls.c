#include "annotate/export/json_calls.h"

void json_calls_write_values(struct json *json, const char *text)
{
    struct call_values values = call_values_split(text);
    json_object(json, "arguments");
    for (char **argument = values.arguments; *argument; argument += 2)
        json_text(json, argument[0], argument[1]);
    json_close(json);
    if (*values.result)
        json_text(json, "result", values.result);
    else
        json_null(json, "result");
    json_text(json, "ending", call_ending_name(values.ending));
    call_values_clear(&values);
}

static void write_slow_call(struct json *json, struct analysis *analysis, const struct slow_call *call)
{
    json_object(json, NULL);
    json_number(json, "cost", call->cost);
    json_number(json, "clock", call->clock);
    json_number(json, "thread", call->thread);
    json_number(json, "input", call->input - 1);
    g_autoptr(GArray) path = per_call_path(analysis, call);
    json_array(json, "path");
    for (guint i = 0; i < path->len; i++) {
        const struct node *node = tree_node(analysis_site_tree(analysis), g_array_index(path, uint32_t, i));
        json_text(json, NULL, profile_function(analysis->profile, node->function)->name);
    }
    json_close(json);
    json_calls_write_values(json, call->values);
    json_close(json);
}

void json_calls_write(struct json *json, struct analysis *analysis, const struct per_call *calls)
{
    json_object(json, "per_call");
    json_number(json, "count", calls->all.count);
    for (enum per_call_figure figure = 0; figure < PER_CALL_FIGURES; figure++)
        json_number(json, per_call_figure_name(figure), per_call_figure(calls, figure));
    json_close(json);
    json_array(json, "slowest");
    for (guint i = 0; i < calls->slowest->len; i++)
        write_slow_call(json, analysis, calls->slowest->pdata[i]);
    json_close(json);
}
