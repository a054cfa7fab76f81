/* The instructions of one function with their costs, between the source lines that they came from. */
#include "annotate/views/writers.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "annotate/views/objdump.h"
#include "profile/costs.h"
#include "profile/dwarf/debug_file.h"
#include "profile/names.h"

/* Executed code that lies further apart than this, such as a .cold part, is disassembled on its own. */
enum { LARGEST_GAP = 4096 };

struct printer {
    struct view *view;
    struct table *table;
    uint32_t file, line; /* of the last source line shown */
};

static void add_source_line(struct printer *printer, const struct cost_row *row)
{
    struct view *view = printer->view;
    if (!row->file || (row->file == printer->file && row->line == printer->line))
        return;
    printer->file = row->file;
    printer->line = row->line;
    g_autofree char *place = view_place(view, row->file, row->line);
    g_autofree char *text = view_source_text(view, row->file, row->line);
    const struct function *function = profile_function(view->profile, row->id);
    g_autofree char *name = function->kind == FUNCTION_INLINED ? view_name(view, row->id) : NULL;
    table_skip_to(printer->table, -1);
    table_take(printer->table, STYLE_PLACE,
               g_strchomp(name ? g_strdup_printf("%s [inlined %s]  %s", place, name, text)
                               : g_strdup_printf("%s  %s", place, text)));
}

/* objdump ends an instruction that has a target with `<name+0xoffset>`. */
static char *shorten_target(const char *text)
{
    const char *open = strstr(text, " <");
    if (!open || !g_str_has_suffix(text, ">"))
        return g_strdup(text);
    const char *name = open + strlen(" <"), *offset = g_strrstr(name, "+0x");
    const char *end = offset ? offset : name + strlen(name) - 1;
    g_autofree char *whole = g_strndup(name, end - name), *shortened = names_shorten(whole);
    return g_strdup_printf("%.*s%s%s", (int)(name - text), text, shortened, end);
}

static void add_instruction(struct printer *printer, uint64_t offset, const char *text,
                            const struct cost_row *row)
{
    if (row)
        add_source_line(printer, row);
    view_row_cells(printer->view, printer->table, row);
    table_take(printer->table, STYLE_DIM,
               g_strdup_printf("%s%" PRIx64, view_cycle_tag(printer->view, row), offset));
    table_take(printer->table, row ? STYLE_PLAIN : STYLE_DIM,
               printer->view->options->full_names ? g_strdup(text) : shorten_target(text));
    table_decorate(printer->table, "  ", "");
}

/* Instructions that never ran show within --context of one that did. */
static void add_range(struct printer *printer, const GArray *instructions, const struct cost_row *row,
                      const struct cost_row *end)
{
    const struct objdump_instruction *all = (const struct objdump_instruction *)instructions->data;
    uint64_t context = printer->view->context;
    for (guint shown = 0; row < end; row++) {
        guint at = shown;
        while (at < instructions->len && all[at].offset < row->offset)
            at++;
        for (guint i = shown; i < at; i++)
            if (i - shown < context || at - i <= context)
                add_instruction(printer, all[i].offset, all[i].text, NULL);
            else if (i - shown == context)
                view_gap_row(printer->table);
        bool is_start = at < instructions->len && all[at].offset == row->offset;
        add_instruction(printer, row->offset, is_start ? all[at].text : "<inside the instruction above>",
                        row);
        shown = at + is_start;
    }
}

/* A filter can keep cost whose addresses were counted together with those of paths that it drops, and can
 * give a function the cost of hidden frames. */
static void add_rest(struct printer *printer, uint32_t id, const struct cost_table *addresses)
{
    uint32_t events = printer->view->profile->event_count;
    uint64_t rest[PROFILE_MAX_EVENTS];
    memcpy(rest, analysis_function(printer->view->analysis, id)->inclusive, events * sizeof *rest);
    for (uint32_t i = 0; i < addresses->count; i++)
        costs_subtract(rest, addresses->rows[i].inclusive, events);
    if (!costs_are_zero(rest, events))
        view_rest_row(printer->view, printer->table, &(struct cost_row){.inclusive = rest},
                      "<no known address>");
}

/* Only ctrace records which build it profiled. For other files, a binary must be no newer than the profile.
 */
static bool is_profiled_build(const struct profile *profile, const struct object *object, GError **error)
{
    if (profile->has_paths)
        return debug_file_is_current(object, error);
    struct stat status;
    int64_t written = profile_input(profile, 1)->modified;
    if (stat(object->path, &status) != 0 || !S_ISREG(status.st_mode))
        return !report_fail(error, "cannot read %s: there is no such file", object->path);
    return !written || status.st_mtime <= written ||
           !report_fail(error, "%s is newer than the profile", object->path);
}

/* The path of the build that was profiled: where it was then, or in a --debug-dir. */
static char *find_binary(const struct view *view, const struct object *object, GError **error)
{
    g_autofree char *name = g_path_get_basename(object->path);
    for (char **folder = view->options->debug_folders; folder && *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        struct object moved = *object;
        moved.path = path;
        if (!is_profiled_build(view->profile, object, NULL) && is_profiled_build(view->profile, &moved, NULL))
            return g_steal_pointer(&path);
    }
    return is_profiled_build(view->profile, object, error) ? g_strdup(object->path) : NULL;
}

static bool print_function(struct view *view, uint32_t id, const struct cost_table *addresses, GError **error)
{
    const struct function *function = profile_function(view->profile, id);
    g_autofree char *path = find_binary(view, profile_object(view->profile, function->object), error);
    if (!path)
        return false;
    struct printer printer = {.view = view, .table = table_new()};
    view_row_columns(view, printer.table);
    table_column(printer.table, COLUMN_NUMBER, "offset");
    table_column(printer.table, COLUMN_TEXT, "");
    const struct cost_row *end = addresses->rows + addresses->count;
    for (const struct cost_row *first = addresses->rows, *last; first < end; first = last + 1) {
        for (last = first; last + 1 < end && last[1].offset - last->offset <= LARGEST_GAP;)
            last++;
        g_autoptr(GArray) instructions = objdump_range(path, first->offset, last->offset, error);
        if (instructions && instructions->len == 0)
            report_fail(error, "%s has no code at 0x%" PRIx64, path, first->offset);
        if (!instructions || instructions->len == 0) {
            table_free(printer.table);
            return false;
        }
        if (first != addresses->rows)
            view_gap_row(printer.table);
        add_range(&printer, instructions, first, last + 1);
    }
    add_rest(&printer, id, addresses);
    g_autofree char *name = view_name(view, id);
    view_header(view, false);
    terminal_heading(&view->terminal, "%s, in %s", name, path);
    bool is_newer;
    const struct source *source = view_source(view, function->file, &is_newer);
    if (is_newer)
        view_warn_newer(view, source->path);
    table_print(printer.table, &view->terminal);
    view_warn_without_lines(view);
    return true;
}

/* The costliest match that has code of its own, or 0. */
static uint32_t choose_function(struct view *view, const GPtrArray *rows, uint32_t *others)
{
    uint32_t chosen = 0;
    for (guint i = 0; i < rows->len; i++) {
        uint32_t id = ((struct cost_row *)rows->pdata[i])->id;
        if (profile_function(view->profile, id)->kind == FUNCTION_CODE) {
            *others += chosen != 0;
            chosen = chosen ? chosen : id;
        }
    }
    return chosen;
}

bool view_disassembly(struct view *view, GError **error)
{
    char *pattern = view->options->disassemble;
    if (!pattern || !view->profile->has_addresses) {
        report_fail(error,
                    pattern ? "the profile has no addresses; record it with ctrace, or with --dump-instr=yes"
                            : "the disassembly view needs --disassemble=NAME");
        return false;
    }
    g_autoptr(GPtrArray) rows = view_find_functions(view, pattern, error);
    if (!rows)
        return false;
    uint32_t others = 0, id = choose_function(view, rows, &others);
    if (!id) {
        report_fail(
            error, "'%s' has no code of its own in a file; if it is inlined, name the function that holds it",
            pattern);
        return false;
    }
    view->needs_counts = true;
    view->percents &= view->terminal.width >= VIEW_WIDE || options_given(view->options, OPTION_SHOW_PERCS);
    struct cost_table *addresses = analysis_addresses(view->analysis, id);
    if (addresses->count == 0)
        report_fail(error, "the filter keeps no cost of '%s' whose address is known", pattern);
    bool printed = addresses->count && print_function(view, id, addresses, error);
    cost_table_free(addresses);
    if (printed && others)
        terminal_paragraph(&view->terminal, STYLE_DIM, "This is the costliest of %u functions that match.",
                           others + 1);
    return printed;
}
