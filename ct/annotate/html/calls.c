#include "annotate/html/calls.h"

#include "profile/analysis/per_call.h"
#include "profile/analysis/processes.h"

/* A pattern can pick thousands of functions, and each of their slowest calls has a path. */
enum { MOST_TRACED = 500 };

static void write_call(struct page *page, struct analysis *analysis, const struct slow_call *call,
                       uint32_t process)
{
    g_autofree char *values = call_values_describe(call->values);
    json_object(page->json, NULL);
    json_number(page->json, "cost", call->cost);
    json_number(page->json, "begin", call->clock);
    json_number(page->json, "thread", call->thread);
    json_number(page->json, "process", process);
    page_text(page, "values", values);
    g_autoptr(GArray) path = per_call_path(analysis, call);
    json_array(page->json, "path");
    for (guint i = 0; i < path->len; i++) {
        const struct node *node = tree_node(analysis_site_tree(analysis), g_array_index(path, uint32_t, i));
        if (!page->diff || !(node->flags & NODE_INLINED))
            json_number(page->json, NULL, page_function(page, SIDE_NEW, node->function));
    }
    json_close(page->json);
    json_close(page->json);
}

void html_write_traced(struct page *page, struct analysis *analysis)
{
    g_autoptr(GPtrArray) list = per_call_list(analysis);
    g_autofree uint32_t *processes = list->len ? processes_by_input(analysis->profile) : NULL;
    if (list->len > MOST_TRACED)
        page_note(page, "The slowest calls are those of the first %d traced functions. --view=calls has all.",
                  MOST_TRACED);
    json_array(page->json, "traced");
    for (guint i = 0; i < MIN(list->len, MOST_TRACED); i++) {
        const struct per_call *calls = list->pdata[i];
        json_object(page->json, NULL);
        json_number(page->json, "id", page_function(page, SIDE_NEW, calls->function));
        json_number(page->json, "count", calls->all.count);
        for (enum per_call_figure figure = 0; figure < PER_CALL_FIGURES; figure++)
            json_number(page->json, per_call_figure_name(figure), per_call_figure(calls, figure));
        json_array(page->json, "slowest");
        for (guint place = 0; place < calls->slowest->len; place++) {
            const struct slow_call *call = calls->slowest->pdata[place];
            write_call(page, analysis, call, processes[call->input]);
        }
        json_close(page->json);
        json_close(page->json);
    }
    json_close(page->json);
}
