/* One row per text view. */
#include "annotate/views/views.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "annotate/views/writers.h"

/* What a sorted list of rows takes, what a tree does, and what annotated source does. */
#define LIST (TAKES(SORT) | TAKES(THRESHOLD) | TAKES(LIMIT) | TAKES(INCLUSIVE))
#define TREE (TAKES(SORT) | TAKES(THRESHOLD) | TAKES(COLLAPSE_RECURSION) | TAKES(FOLD_START))
#define LISTING (TAKES(INCLUSIVE) | TAKES(CONTEXT) | TAKES(INCLUDE))

/* The first row is the default. */
static const struct view_kind kinds[] = {
    {"summary", view_summary, TAKES(LIMIT) | TAKES(INCLUDE),
     "the hot path, top functions and hottest lines (the default)"},
    {"functions", view_functions,
     LIST | TAKES(TREE) | TAKES(AUTO) | TAKES(SOURCE) | TAKES(CONTEXT) | TAKES(INCLUDE),
     "all functions, as callgrind_annotate lists them"},
    {"callers", view_callers, TAKES(FUNCTION) | TAKES(SORT) | TAKES(LIMIT),
     "the callers and callees of --function"},
    {"source", view_sources,
     LISTING | TAKES(SOURCE) | TAKES(SORT) | TAKES(THRESHOLD) | TAKES(AUTO) | TAKES(LINE_COUNTS),
     "your hot source files, or --source, annotated"},
    {"disassembly", view_disassembly, LISTING | TAKES(DISASSEMBLE), "the instructions of --disassemble"},
    {"top-down", view_top_down, TREE, "the call tree"},
    {"bottom-up", view_bottom_up, TREE | TAKES(LIMIT), "costly functions and the paths that lead to them"},
    {"lines", view_lines, LIST | TAKES(INCLUDE), "source lines"},
    {"heap", view_heap, TAKES(LIMIT) | TAKES(INCLUDE), "your lines that allocate, after --collect-heap=yes"},
    {"objects", view_objects, LIST, "programs and libraries"},
    {"files", view_files, LIST, "source files"},
    {"threads", view_threads, TAKES(SORT) | TAKES(LIMIT), "threads"},
    {"parts", view_parts, TAKES(LIMIT), "parts (dumps) and their triggers"},
    {"spread", view_spread, LIST, "minimum, mean and maximum across several files"},
    {"calls", view_calls, TAKES(LIMIT), "the spread of single calls, and the slowest, after --trace-calls"},
    {"marks", view_marks, TAKES(LIMIT), "the markers that the program set"},
};

void views_print_help(FILE *out)
{
    for (const struct view_kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++)
        fprintf(out, "  %-12s %s\n", kind->name, kind->help);
}

option_set views_takes(void)
{
    option_set all = 0;
    for (const struct view_kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++)
        all |= kind->takes;
    return all;
}

option_set views_ignored(const struct view_kind *kind, const struct options *options)
{
    return options->given & views_takes() & ~kind->takes;
}

const struct view_kind *views_choose(const struct options *options, GError **error)
{
    const char *name = options->view                                                 ? options->view
                       : options->function                                           ? "callers"
                       : options->disassemble                                        ? "disassembly"
                       : (options->source && !options->tree) || options->line_counts ? "source"
                       : options->collapse_recursion                                 ? "top-down"
                       : views_ignored(kinds, options)                               ? "functions"
                                                                                     : "summary";
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct view_kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        if (strcmp(kind->name, name) == 0)
            return kind;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", kind->name);
    }
    report_fail(error, "there is no view '%s'; the views are %s", name, names->str);
    return NULL;
}

static bool can_sort(const struct view *view, const struct view_kind *kind, GError **error)
{
    bool has_calls = kind->write == view_functions || kind->write == view_callers ||
                     kind->write == view_top_down || kind->write == view_bottom_up;
    if (view->by_calls && !has_calls)
        report_fail(error, "the %s view has no calls to sort by", kind->name);
    return !view->by_calls || has_calls;
}

/* The view is laid out for the report's own output, wherever it is written. */
static bool write_view(const struct view_kind *kind, struct report *report, FILE *out, GError **error)
{
    struct view view;
    bool written =
        view_open(&view, report, kind->write == view_functions, error) && can_sort(&view, kind, error);
    view.terminal.out = out;
    if (written && (written = kind->write(&view, error)))
        view_explain_cycles(&view);
    view_close(&view);
    return written;
}

enum status views_write(struct report *report, GError **error)
{
    const struct view_kind *kind = views_choose(report->options, error);
    if (!kind)
        return STATUS_ERROR;
    const char *sort = report->options->sort;
    if (sort && strchr(sort, ':') && !(kind->takes & TAKES(THRESHOLD)))
        report_warn("the thresholds in --sort have no effect on the %s view", kind->name);
    /* Only writing a view tells which names and files it shows. If some of them collide, it is written again.
     */
    char *draft;
    size_t size;
    FILE *memory = open_memstream(&draft, &size);
    if (!memory)
        return report_fail(error, "cannot write the report: %s", g_strerror(errno));
    bool written = write_view(kind, report, memory, error);
    if (fclose(memory) != 0)
        g_error("out of memory");
    bool names_collide = printed_names_settle(report->names),
         paths_collide = printed_paths_settle(report->paths);
    if (written && (names_collide || paths_collide))
        written = write_view(kind, report, report->out, error);
    else
        fwrite(draft, 1, size, report->out);
    free(draft);
    return written ? STATUS_OK : STATUS_ERROR;
}
