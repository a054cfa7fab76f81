/* The instructions of one function with their costs, between the source lines that they came from. */
#include "annotate/views/writers.h"

#include <inttypes.h>
#include <string.h>

#include "annotate/views/objdump.h"
#include "profile/dwarf/debug_file.h"
#include "profile/names.h"

/* Executed code that lies further apart than this, such as a .cold part, is disassembled on its own. */
enum { LARGEST_GAP = 4096 };

struct listing {
    struct view *view;
    struct table *table;
    uint32_t file, line; /* of the last source line shown */
};

static void add_source_line(struct listing *listing, const struct cost_row *row)
{
    struct view *view = listing->view;
    if (!row->file || (row->file == listing->file && row->line == listing->line))
        return;
    listing->file = row->file;
    listing->line = row->line;
    g_autofree char *place = view_place(view, row->file, row->line);
    g_autofree char *text = view_source_text(view, row->file, row->line);
    const struct function *function = profile_function(view->profile, row->id);
    g_autofree char *name = function->kind == FUNCTION_INLINED ? view_name(view, row->id) : NULL;
    table_skip_to(listing->table, -1);
    table_take(listing->table, STYLE_PLACE,
               g_strchomp(name ? g_strdup_printf("%s [inlined %s]  %s", place, name, text)
                               : g_strdup_printf("%s  %s", place, text)));
}

static void add_gap(struct listing *listing)
{
    table_skip_to(listing->table, -2);
    table_cell(listing->table, STYLE_DIM, "...");
    table_skip_to(listing->table, 0);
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

static void add_instruction(struct listing *listing, uint64_t offset, const char *text,
                            const struct cost_row *row)
{
    if (row)
        add_source_line(listing, row);
    view_row_cells(listing->view, listing->table, row);
    table_take(listing->table, STYLE_DIM,
               g_strdup_printf("%s%" PRIx64, view_cycle_mark(listing->view, row), offset));
    table_take(listing->table, row ? STYLE_PLAIN : STYLE_DIM,
               listing->view->options->full_names ? g_strdup(text) : shorten_target(text));
    table_decorate(listing->table, "  ", "");
}

/* Instructions that never ran show within --context of one that did. */
static void add_range(struct listing *listing, const GArray *instructions, const struct cost_row *row,
                      const struct cost_row *end)
{
    const struct objdump_instruction *all = (const struct objdump_instruction *)instructions->data;
    uint64_t context = listing->view->context;
    for (guint shown = 0; row < end; row++) {
        guint at = shown;
        while (at < instructions->len && all[at].offset < row->offset)
            at++;
        for (guint i = shown; i < at; i++)
            if (i - shown < context || at - i <= context)
                add_instruction(listing, all[i].offset, all[i].text, NULL);
            else if (i - shown == context)
                add_gap(listing);
        bool is_start = at < instructions->len && all[at].offset == row->offset;
        add_instruction(listing, row->offset, is_start ? all[at].text : "<inside the instruction above>",
                        row);
        shown = at + is_start;
    }
}

/* The path of the build that was profiled: where it was then, or in a --debug-dir. */
static char *find_binary(const struct view *view, const struct object *object, GError **error)
{
    g_autofree char *name = g_path_get_basename(object->path);
    for (char **folder = view->options->debug_folders; folder && *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        struct object moved = *object;
        moved.path = path;
        if (!debug_file_is_current(object, NULL) && debug_file_is_current(&moved, NULL))
            return g_steal_pointer(&path);
    }
    return debug_file_is_current(object, error) ? g_strdup(object->path) : NULL;
}

static bool print_function(struct view *view, uint32_t id, const struct cost_table *addresses, GError **error)
{
    const struct function *function = profile_function(view->profile, id);
    g_autofree char *path = find_binary(view, profile_object(view->profile, function->object), error);
    if (!path)
        return false;
    struct listing listing = {.view = view, .table = table_new()};
    view_row_columns(view, listing.table);
    table_column(listing.table, COLUMN_NUMBER, "offset");
    table_column(listing.table, COLUMN_TEXT, "");
    const struct cost_row *end = addresses->rows + addresses->count;
    for (const struct cost_row *first = addresses->rows, *last; first < end; first = last + 1) {
        for (last = first; last + 1 < end && last[1].offset - last->offset <= LARGEST_GAP;)
            last++;
        g_autoptr(GArray) instructions = objdump_range(path, first->offset, last->offset, error);
        if (instructions && instructions->len == 0)
            report_fail(error, "%s has no code at 0x%" PRIx64, path, first->offset);
        if (!instructions || instructions->len == 0) {
            table_free(listing.table);
            return false;
        }
        if (first != addresses->rows)
            add_gap(&listing);
        add_range(&listing, instructions, first, last + 1);
    }
    g_autofree char *name = view_name(view, id);
    view_header(view, false);
    terminal_heading(&view->terminal, "%s, in %s", name, path);
    bool is_newer;
    const struct source *source = view_source(view, function->file, &is_newer);
    if (is_newer)
        view_warn_newer(view, source->path);
    table_print(listing.table, &view->terminal);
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
