/* Who allocates: the heap's totals, and the user's lines that are to blame for them. */
#include "annotate/views/writers.h"

#include "annotate/text/text.h"
#include "profile/costs.h"

enum { VIEW_ROWS = 30, SMALLEST_FRACTION = 100 };

enum { ALLOCS, TEMPORARY, BYTES, PEAK, LEAK, COLUMNS };

static const struct {
    const char *event, *title;
} columns[COLUMNS] = {
    {"Allocs", "allocs"},  {"TempAllocs", "temp"}, {"AllocBytes", "bytes"},
    {"PeakBytes", "peak"}, {"LeakBytes", "leak"},
};

struct heap {
    struct view *view;
    const struct metric *metrics[COLUMNS];
    bool is_brief; /* it is a section of the summary */
};

static bool find_metrics(struct heap *heap)
{
    for (int column = 0; column < COLUMNS; column++)
        if (!(heap->metrics[column] = metrics_find(heap->view->report->metrics, columns[column].event, NULL)))
            return false;
    return true;
}

static uint64_t value_of(const struct heap *heap, int column, const uint64_t *costs)
{
    return metric_value(heap->metrics[column], costs);
}

/* A row's largest share of any of the events. So the worst row of each is near the top. */
static double weight_of(const struct heap *heap, const struct cost_row *row)
{
    double weight = 0;
    for (int column = 0; column < COLUMNS; column++) {
        /* Temporary blocks count as a share of all, or a lone one would come first. */
        uint64_t total = value_of(heap, column == TEMPORARY ? ALLOCS : column, heap->view->analysis->totals);
        if (total)
            weight = MAX(weight, (double)value_of(heap, column, row->self) / (double)total);
    }
    return weight;
}

static gint compare_rows(gconstpointer left, gconstpointer right, gpointer heap)
{
    double a = weight_of(heap, *(void *const *)left), b = weight_of(heap, *(void *const *)right);
    return (a < b) - (a > b);
}

/* Moves the worst row of each event to the front, where no limit cuts it off. */
static void put_worst_first(const struct heap *heap, GPtrArray *rows)
{
    guint placed = 0;
    for (int column = 0; column < COLUMNS; column++) {
        guint worst = 0;
        for (guint i = 1; i < rows->len; i++)
            if (value_of(heap, column, ((struct cost_row *)rows->pdata[i])->self) >
                value_of(heap, column, ((struct cost_row *)rows->pdata[worst])->self))
                worst = i;
        if (worst >= placed && worst < rows->len)
            g_ptr_array_insert(rows, (gint)placed++, g_ptr_array_steal_index(rows, worst));
    }
}

static void add_cells(const struct heap *heap, struct table *table, const uint64_t *costs, bool is_rest)
{
    for (int column = 0; column < COLUMNS; column++) {
        /* On a narrow screen, the summary keeps its room for the line. */
        bool is_left_out = column == TEMPORARY && heap->is_brief && heap->view->terminal.width < VIEW_WIDE;
        uint64_t value = is_left_out ? 0 : value_of(heap, column, costs);
        table_take(table,
                   is_rest ? STYLE_DIM
                           : terminal_heat(value, value_of(heap, column, heap->view->analysis->totals)),
                   value ? view_amount(heap->metrics[column], value) : g_strdup(""));
    }
}

static void print_heading(const struct heap *heap)
{
    char *totals[COLUMNS + 1] = {0};
    for (int column = 0; column < COLUMNS; column++)
        totals[column] =
            view_amount(heap->metrics[column], value_of(heap, column, heap->view->analysis->totals));
    terminal_heading(&heap->view->terminal, "Heap: %s allocation%s of %s; peak %s; %s not freed",
                     totals[ALLOCS], g_str_equal(totals[ALLOCS], "1") ? "" : "s", totals[BYTES], totals[PEAK],
                     totals[LEAK]);
    for (int column = 0; column < COLUMNS; column++)
        g_free(totals[column]);
}

static void print_table(const struct heap *heap, const GPtrArray *rows, uint32_t count, bool are_lines)
{
    struct view *view = heap->view;
    uint64_t rest[PROFILE_MAX_EVENTS];
    memcpy(rest, view->analysis->totals, sizeof rest);
    g_autoptr(GHashTable) newer = g_hash_table_new(NULL, NULL);
    struct table *table = table_new();
    for (int column = 0; column < COLUMNS; column++)
        table_column(table, COLUMN_NUMBER, columns[column].title);
    table_column(table, are_lines ? COLUMN_PLACE : COLUMN_NAME, are_lines ? "your line" : "function");
    table_column(table, are_lines ? COLUMN_TEXT : COLUMN_PLACE, are_lines ? "" : "in");
    for (uint32_t i = 0; i < count; i++) {
        const struct cost_row *row = rows->pdata[i];
        add_cells(heap, table, row->self, false);
        if (are_lines) {
            view_line_cells(view, table, row, newer);
        } else {
            view_name_cell(view, table, row->id, "", 0);
            view_home_cell(view, table, row->id);
        }
        costs_subtract(rest, row->self, view->profile->event_count);
    }
    if (weight_of(heap, &(struct cost_row){.self = rest}) > 0) {
        add_cells(heap, table, rest, true);
        table_cell(table, STYLE_DIM, "the rest");
        table_cell(table, STYLE_DIM, "");
    }
    table_print(table, &view->terminal);
    view_warn_of_lines(view, newer);
}

/* The rows that are worth showing, in order. */
static GPtrArray *choose_rows(struct heap *heap, const struct cost_table *all)
{
    GPtrArray *rows = g_ptr_array_new();
    double smallest = heap->is_brief && !heap->view->options->limit ? 1.0 / SMALLEST_FRACTION : 0;
    for (uint32_t i = 0; i < all->count; i++)
        if (weight_of(heap, &all->rows[i]) > smallest)
            g_ptr_array_add(rows, &all->rows[i]);
    g_ptr_array_sort_with_data(rows, compare_rows, heap);
    put_worst_first(heap, rows);
    return rows;
}

/* If none of the user's lines is to blame, as in a program without -g, the allocator's callers stand in. */
static void print_heap(struct heap *heap, uint32_t limit)
{
    struct view *view = heap->view;
    print_heading(heap);
    if (!weight_of(heap, &(struct cost_row){.self = view->analysis->totals}))
        return;
    struct cost_table *lines = view_blame_lines(view);
    g_autoptr(GPtrArray) own = choose_rows(heap, lines);
    g_autoptr(GPtrArray) rows =
        own->len ? g_ptr_array_ref(own) : choose_rows(heap, analysis_functions(view->analysis));
    print_table(heap, rows, MIN(rows->len, limit), own->len);
    if (!heap->is_brief)
        terminal_print_limited(&view->terminal, rows->len - MIN(rows->len, limit));
    cost_table_free(lines);
}

void view_heap_section(struct view *view, uint32_t limit)
{
    struct heap heap = {.view = view, .is_brief = true};
    if (find_metrics(&heap))
        print_heap(&heap, limit);
}

bool view_heap(struct view *view, GError **error)
{
    struct heap heap = {.view = view};
    if (!find_metrics(&heap)) {
        report_fail(error, "the profile has no heap events; record it with --collect-heap=yes");
        return false;
    }
    view_header(view, false);
    print_heap(&heap, view_limit(view, VIEW_ROWS));
    return true;
}
