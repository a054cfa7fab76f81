/* A table is laid out once all its cells are known. Each column gets the least that it can do with, and the
 * texts share the rest. */
#include "annotate/text/table.h"

#include "annotate/text/text.h"

enum { GAP = 2, NARROWEST = 12 };

struct column {
    enum column_kind kind;
    char *title;
    size_t width; /* 0 if it is left out */
    size_t least;
};

struct cell {
    enum style style;
    bool is_name;
    const char *prefix, *text, *suffix; /* clean */
};

struct table {
    GArray *columns, *cells;
    GStringChunk *strings;
};

struct table *table_new(void)
{
    struct table *table = g_new(struct table, 1);
    *table = (struct table){g_array_new(FALSE, FALSE, sizeof(struct column)),
                            g_array_new(FALSE, FALSE, sizeof(struct cell)), g_string_chunk_new(4096)};
    return table;
}

static char *keep(struct table *table, const char *text)
{
    g_autofree char *clean = text_clean(text);
    return g_string_chunk_insert(table->strings, clean);
}

void table_column(struct table *table, enum column_kind kind, const char *title)
{
    struct column column = {kind, keep(table, title), 0, 0};
    g_array_append_val(table->columns, column);
}

void table_cell(struct table *table, enum style style, const char *text)
{
    struct cell cell = {style, false, "", keep(table, text), ""};
    g_array_append_val(table->cells, cell);
}

void table_take(struct table *table, enum style style, char *text)
{
    table_cell(table, style, text);
    g_free(text);
}

void table_decorate(struct table *table, const char *prefix, const char *suffix)
{
    struct cell *cell = &g_array_index(table->cells, struct cell, table->cells->len - 1);
    cell->prefix = keep(table, prefix);
    cell->suffix = keep(table, suffix);
}

void table_cut_as_name(struct table *table)
{
    g_array_index(table->cells, struct cell, table->cells->len - 1).is_name = true;
}

void table_skip_to(struct table *table, int column)
{
    guint count = table->columns->len;
    while (table->cells->len % count != (guint)(column < 0 ? (int)count + column : column))
        table_cell(table, STYLE_PLAIN, "");
}

void table_blank_row(struct table *table)
{
    table_cell(table, STYLE_PLAIN, "");
    table_skip_to(table, 0);
}

static size_t cell_width(const struct cell *cell)
{
    return text_width(cell->prefix) + text_width(cell->text) + text_width(cell->suffix);
}

static bool is_number(const struct column *column)
{
    return column->kind == COLUMN_NUMBER || column->kind == COLUMN_SPARE_COUNT ||
           column->kind == COLUMN_SPARE_SHARE;
}

/* A text that is wider than `widest` does not count. It runs over, and moves the rest of its own row. */
static void measure(struct table *table, size_t widest)
{
    for (guint i = 0; i < table->cells->len; i++) {
        struct column *column = &g_array_index(table->columns, struct column, i % table->columns->len);
        const struct cell *cell = &g_array_index(table->cells, struct cell, i);
        size_t width = cell_width(cell), title = width ? text_width(column->title) : 0;
        size_t fixed = text_width(cell->prefix) + text_width(cell->suffix);
        if (!is_number(column) && width > widest)
            width = NARROWEST;
        size_t least = is_number(column) ? width : MIN(width, fixed + NARROWEST);
        column->width = MAX(column->width, MAX(width, title));
        column->least = MAX(column->least, MAX(least, title));
    }
}

/* In the order in which they are made; each includes those before it. */
enum sacrifice { SACRIFICE_NOTHING, SACRIFICE_COUNTS, SACRIFICE_PLACE, SACRIFICE_SHARES };

static bool is_kept(const struct table *table, guint index, enum sacrifice sacrifice)
{
    const struct column *column = &g_array_index(table->columns, struct column, index);
    if (column->kind == COLUMN_PLACE && index > 0 && column[-1].kind == COLUMN_NAME)
        return sacrifice < SACRIFICE_PLACE;
    if (column->kind == COLUMN_SPARE_COUNT)
        return sacrifice < SACRIFICE_COUNTS;
    return column->kind != COLUMN_SPARE_SHARE || sacrifice < SACRIFICE_SHARES;
}

/* The width of the table with every text cut to its least. */
static size_t least_width(const struct table *table, enum sacrifice sacrifice)
{
    size_t total = 0;
    for (guint i = 0; i < table->columns->len; i++) {
        const struct column *column = &g_array_index(table->columns, struct column, i);
        if (column->width && is_kept(table, i, sacrifice))
            total += column->least + (total ? GAP : 0);
    }
    return total;
}

static void make_sacrifice(struct table *table, enum sacrifice sacrifice)
{
    for (guint i = 0; i < table->columns->len; i++) {
        struct column *column = &g_array_index(table->columns, struct column, i);
        if (!column->width || is_kept(table, i, sacrifice))
            continue;
        if (column->kind == COLUMN_SPARE_COUNT) {
            column[1].title = column->title;
            column[1].width = column[1].least = MAX(column[1].width, text_width(column->title));
        }
        column->width = column->least = 0;
    }
}

/* A count says what the share beside it does, so it goes as soon as the names get cramped. */
static void leave_out_columns(struct table *table, size_t width)
{
    if (least_width(table, SACRIFICE_SHARES) > width)
        return;
    if (least_width(table, SACRIFICE_NOTHING) + NARROWEST > width)
        make_sacrifice(table, SACRIFICE_COUNTS);
    if (least_width(table, SACRIFICE_NOTHING) > width)
        make_sacrifice(table, SACRIFICE_PLACE);
    if (least_width(table, SACRIFICE_NOTHING) > width)
        make_sacrifice(table, SACRIFICE_SHARES);
}

/* The cells of a column that cutting has made alike. */
struct likeness {
    const char *first_text;
    size_t shared; /* the length of what all their texts start with */
    bool differ;
};

static size_t room_for_text(const struct column *column, const struct cell *cell)
{
    return column->width - text_width(cell->prefix) - text_width(cell->suffix);
}

static char *cut_text(const struct column *column, const struct cell *cell)
{
    static const enum text_cut cuts[] = {[COLUMN_NAME] = TEXT_CUT_NAME,
                                         [COLUMN_PLACE] = TEXT_CUT_PLACE,
                                         [COLUMN_PATH] = TEXT_CUT_START,
                                         [COLUMN_TEXT] = TEXT_CUT_END};
    return text_fit(cell->text, room_for_text(column, cell),
                    cell->is_name ? TEXT_CUT_NAME : cuts[column->kind]);
}

static struct likeness *add_to_likeness(GHashTable *by_cut_text, char *cut, const char *text)
{
    struct likeness *likeness = g_hash_table_lookup(by_cut_text, cut);
    if (!likeness) {
        likeness = g_memdup2(&(struct likeness){text, strlen(text), false}, sizeof *likeness);
        g_hash_table_insert(by_cut_text, g_strdup(cut), likeness);
    }
    size_t shared = 0;
    while (shared < likeness->shared && text[shared] == likeness->first_text[shared])
        shared++;
    likeness->shared = shared;
    likeness->differ |= strcmp(text, likeness->first_text) != 0;
    return likeness;
}

/* Cuts a column's texts to its width. Names and paths that would then look alike show where they differ. */
static void cut_column(struct table *table, guint index)
{
    const struct column *column = &g_array_index(table->columns, struct column, index);
    guint step = table->columns->len;
    g_autoptr(GHashTable) by_cut_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree struct likeness **likenesses = g_new0(struct likeness *, table->cells->len / step);
    for (guint i = index; i < table->cells->len; i += step) {
        const struct cell *cell = &g_array_index(table->cells, struct cell, i);
        if (cell->is_name || column->kind == COLUMN_NAME || column->kind == COLUMN_PATH) {
            g_autofree char *cut = cut_text(column, cell);
            likenesses[i / step] = add_to_likeness(by_cut_text, cut, cell->text);
        }
    }
    for (guint i = index; i < table->cells->len; i += step) {
        struct cell *cell = &g_array_index(table->cells, struct cell, i);
        const struct likeness *likeness = likenesses[i / step];
        if (cell_width(cell) > column->width) {
            g_autofree char *cut = likeness && likeness->differ ? text_fit_from(cell->text, likeness->shared,
                                                                                room_for_text(column, cell))
                                                                : cut_text(column, cell);
            cell->text = g_string_chunk_insert(table->strings, cut);
        }
    }
}

/* Hands out the room that is left, a character at a time, to the narrowest column that wants more. A place or
 * a path says most of what it has to say in a few characters, so it gets less, unless it is the place of the
 * text that follows it. */
static void fit(struct table *table, size_t width)
{
    struct column *columns = &g_array_index(table->columns, struct column, 0),
                  *end = columns + table->columns->len;
    size_t whole = 0;
    for (struct column *column = columns; column < end; column++)
        whole += column->width ? column->width + (whole ? GAP : 0) : 0;
    if (whole > width)
        leave_out_columns(table, width);
    size_t least = least_width(table, SACRIFICE_NOTHING);
    /* Where the numbers alone fill the width, cutting the names short would gain nothing. */
    for (size_t room = least <= width ? width - least : 3 * NARROWEST; room > 0; room--) {
        struct column *narrowest = NULL;
        size_t lightest = SIZE_MAX;
        for (struct column *column = columns; column < end; column++) {
            bool heads_text = column + 1 < end && column[1].kind == COLUMN_TEXT;
            bool gets_less = column->kind == COLUMN_PATH || (column->kind == COLUMN_PLACE && !heads_text);
            size_t weight = column->least * (gets_less ? 2 : 1);
            if (column->least < column->width && weight < lightest) {
                narrowest = column;
                lightest = weight;
            }
        }
        if (!narrowest)
            break;
        narrowest->least++;
    }
    for (struct column *column = columns; column < end; column++) {
        bool is_cut = column->least < column->width;
        column->width = column->least;
        if (is_cut)
            cut_column(table, column - columns);
    }
}

static void print_row(const struct table *table, struct terminal *terminal, const struct cell *cells)
{
    size_t start = 0, cursor = 0;
    for (guint i = 0; i < table->columns->len; i++) {
        const struct column *column = &g_array_index(table->columns, struct column, i);
        const struct cell *cell = &cells[i];
        if (column->width && cell_width(cell)) {
            size_t width = cell_width(cell);
            size_t at = is_number(column) ? start + column->width - width : start;
            at = MAX(at, cursor ? cursor + GAP : 0);
            fprintf(terminal->out, "%*s", (int)(at - cursor), "");
            terminal_print(terminal, STYLE_DIM, cell->prefix);
            terminal_print(terminal, cell->style, cell->text);
            terminal_print(terminal, STYLE_DIM, cell->suffix);
            cursor = at + width;
        }
        start += column->width ? column->width + GAP : 0;
    }
    fputc('\n', terminal->out);
}

void table_print(struct table *table, struct terminal *terminal)
{
    table_skip_to(table, 0);
    measure(table, terminal->cuts ? SIZE_MAX : terminal->width / 2);
    if (terminal->cuts)
        fit(table, terminal->width);
    guint count = table->columns->len;
    g_autofree struct cell *titles = g_new(struct cell, count);
    bool titled = false;
    for (guint i = 0; i < count; i++) {
        const struct column *column = &g_array_index(table->columns, struct column, i);
        titles[i] = (struct cell){STYLE_DIM, false, "", column->title, ""};
        titled |= column->width && *column->title;
    }
    if (titled)
        print_row(table, terminal, titles);
    for (guint i = 0; i < table->cells->len; i += count)
        print_row(table, terminal, &g_array_index(table->cells, struct cell, i));
    table_free(table);
}

void table_free(struct table *table)
{
    g_array_unref(table->columns);
    g_array_unref(table->cells);
    g_string_chunk_free(table->strings);
    g_free(table);
}
