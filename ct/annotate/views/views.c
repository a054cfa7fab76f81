/* Chooses the text view, and refuses an option that the chosen view would ignore. */
#include "annotate/views/views.h"

#include <string.h>

struct view_kind {
    const char *name;
    view_writer *write;
    const char *takes; /* those of the optional options that it reads, between spaces */
    const char *help;
};

static const char *const optional[] = {"sort",    "threshold", "limit",    "inclusive", "tree",       "auto",
                                       "context", "include",   "function", "source",    "disassemble"};

static const struct view_kind kinds[] = {
    {"summary", view_summary, " limit include ",
     "the hot path, top functions and hottest lines (the default)"},
    {"functions", view_functions, " sort threshold limit inclusive tree auto context include source ",
     "all functions, as callgrind_annotate lists them"},
    {"callers", view_callers, " function sort limit ", "the callers and callees of --function"},
    {"source", view_sources, " source sort threshold inclusive auto context include ",
     "your hot source files, or --source, annotated"},
    {"disassembly", view_disassembly, " disassemble inclusive context include ",
     "the instructions of --disassemble"},
    {"top-down", view_top_down, " sort threshold ", "the call tree"},
    {"bottom-up", view_bottom_up, " sort threshold limit ",
     "costly functions and the paths that lead to them"},
    {"lines", view_lines, " sort threshold limit inclusive include ", "source lines"},
    {"objects", view_objects, " sort threshold limit inclusive ", "programs and libraries"},
    {"files", view_files, " sort threshold limit inclusive ", "source files"},
    {"threads", view_threads, " sort limit ", "threads"},
    {"parts", view_parts, " limit ", "parts (dumps) and their triggers"},
    {"spread", view_spread, " sort threshold limit inclusive ",
     "minimum, mean and maximum across several files"},
    {"marks", view_marks, " limit ", "the markers that the program set"},
};

void views_print_help(FILE *out)
{
    for (const struct view_kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++)
        fprintf(out, "  %-12s %s\n", kind->name, kind->help);
}

/* The first given option that the view does not take, or NULL. */
static const char *refused_option(const struct view_kind *kind, const struct options *options)
{
    for (size_t i = 0; i < G_N_ELEMENTS(optional); i++) {
        g_autofree char *word = g_strdup_printf(" %s ", optional[i]);
        if (options_given(options, optional[i]) && !strstr(kind->takes, word))
            return optional[i];
    }
    return NULL;
}

static const struct view_kind *choose(const struct options *options, GError **error)
{
    const char *name = options->view                       ? options->view
                       : options->function                 ? "callers"
                       : options->disassemble              ? "disassembly"
                       : options->source && !options->tree ? "source"
                       : refused_option(kinds, options)    ? "functions"
                                                           : "summary";
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct view_kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", kind->name);
        if (strcmp(kind->name, name) != 0)
            continue;
        const char *refused = refused_option(kind, options);
        if (refused)
            report_fail(error, "--%s has no effect on the %s view", refused, name);
        return refused ? NULL : kind;
    }
    report_fail(error, "there is no view '%s'; the views are %s", name, names->str);
    return NULL;
}

enum status views_write(struct report *report, GError **error)
{
    const struct view_kind *kind = choose(report->options, error);
    if (!kind)
        return STATUS_ERROR;
    const char *sort = report->options->sort;
    if (sort && strchr(sort, ':') && !strstr(kind->takes, " threshold "))
        report_warn("the thresholds in --sort have no effect on the %s view", kind->name);
    struct view view;
    bool written =
        view_open(&view, report, kind->write == view_functions, error) && kind->write(&view, error);
    if (written)
        view_explain_cycles(&view);
    view_close(&view);
    return written ? STATUS_OK : STATUS_ERROR;
}
