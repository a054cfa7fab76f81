/* The cost by object and by source file. */
#include "annotate/views/writers.h"

static void print_places(struct view *view, const struct cost_table *places, bool are_objects)
{
    g_autoptr(GPtrArray) rows = view_sort(view, places, view->by_inclusive);
    uint32_t count = view_rows_to_show(view, rows);
    view_header(view, false);
    terminal_heading(&view->terminal, "%s, by %s cost", are_objects ? "Objects" : "Source files",
                     view->by_inclusive ? "inclusive" : "self");
    struct table *table = table_new();
    view_row_columns(view, table);
    table_column(table, COLUMN_PATH, are_objects ? "object" : "file");
    for (uint32_t i = 0; i < count; i++) {
        const struct cost_row *row = rows->pdata[i];
        const char *path =
            are_objects ? profile_object(view->profile, row->id)->path : profile_file(view->profile, row->id);
        view_row_cells(view, table, row);
        table_cell(table, STYLE_PLAIN, *path ? path : "<unknown>");
    }
    table_print(table, &view->terminal);
    view_print_rest(view, rows->len - count);
}

bool view_objects(struct view *view, GError **error G_GNUC_UNUSED)
{
    print_places(view, analysis_objects(view->analysis), true);
    return true;
}

bool view_files(struct view *view, GError **error G_GNUC_UNUSED)
{
    print_places(view, analysis_files(view->analysis), false);
    return true;
}
