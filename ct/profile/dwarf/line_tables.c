/* Section 6.2 of the DWARF 5 standard describes a table: a header that lists folders and files, and then a
 * program for a small machine, whose states are the rows. */
#include "profile/dwarf/line_tables.h"

#include <dwarf.h>
#include <string.h>

#include "profile/dwarf/ranges.h"

/* Bytes that are being read. A read past the end gives zeros, and sets `has_failed`. */
struct cursor {
    const uint8_t *at, *end;
    bool has_failed;
};

struct table {
    uint8_t version, offset_size, instruction_size, line_range, first_special;
    int8_t line_base;
    const uint8_t *operand_counts; /* of the standard opcodes, from 1 */
    struct cursor lists;           /* of folders and files */
    const uint8_t *end;
    GPtrArray *paths; /* by the number of the file; NULL until one is needed */
};

struct row {
    uint64_t offset;
    uint32_t file, line;
};

struct sequence {
    guint table;
    const uint8_t *program;
    GArray *rows; /* NULL until one is needed */
};

struct line_tables {
    struct elf_file *file;
    GArray *tables, *sequences;
    GArray *ranges; /* owned by sequences */
    bool is_damaged;
};

/* The cursor over the next bytes, which the given one skips. */
static struct cursor take(struct cursor *cursor, uint64_t size)
{
    cursor->has_failed |= size > (size_t)(cursor->end - cursor->at);
    const uint8_t *start = cursor->at;
    cursor->at = cursor->has_failed ? cursor->end : start + size;
    return (struct cursor){start, cursor->at, cursor->has_failed};
}

static inline uint8_t take_byte(struct cursor *cursor)
{
    if (G_LIKELY(cursor->at < cursor->end))
        return *cursor->at++;
    cursor->has_failed = true;
    return 0;
}

static uint64_t take_fixed(struct cursor *cursor, uint64_t size)
{
    struct cursor bytes = take(cursor, size);
    uint64_t number = 0;
    while (bytes.end > bytes.at)
        number = number << 8 | *--bytes.end;
    return number;
}

/* A LEB128 number. */
static inline uint64_t take_number(struct cursor *cursor, bool is_signed)
{
    uint64_t number = 0, weight = 1;
    uint8_t byte;
    do {
        byte = take_byte(cursor);
        number += (byte & 0x7f) * weight;
        weight <<= 7;
    } while (byte & 0x80);
    return is_signed && byte & 0x40 ? number - weight : number;
}

static const char *take_text(struct cursor *cursor)
{
    const char *text = (const char *)cursor->at;
    while (take_byte(cursor))
        ;
    return cursor->has_failed ? "" : text;
}

static struct cursor section_cursor(const struct elf_section *section)
{
    const Elf_Data *data = elf_getdata(section->handle, NULL);
    const uint8_t *start = data ? data->d_buf : NULL;
    return (struct cursor){start, start ? start + data->d_size : NULL, !start};
}

/* Leaves the cursor at the program, and returns whether the header makes sense. */
static bool read_header(struct cursor *cursor, struct table *table)
{
    uint64_t version = take_fixed(cursor, 2);
    take(cursor, version >= 5 ? 2 : 0); /* the sizes of an address and of a segment selector */
    struct cursor header = take(cursor, take_fixed(cursor, table->offset_size));
    table->version = version;
    table->instruction_size = take_byte(&header);
    take(&header, version >= 4 ? 2 : 1); /* operations in an instruction, and whether a row is a statement */
    table->line_base = (int8_t)take_byte(&header);
    table->line_range = take_byte(&header);
    table->first_special = take_byte(&header);
    table->operand_counts = take(&header, table->first_special - 1ULL).at;
    table->lists = header;
    table->end = cursor->end;
    return 2 <= version && version <= 5 && table->line_range && !header.has_failed;
}

/* Runs the program to the end of a sequence, and sets the range that it covers. The rows are added to `rows`
 * unless that is NULL. Returns false if the program stops short. */
static inline bool run_sequence(const struct table *table, struct cursor *program, GArray *rows,
                                uint64_t *start, uint64_t *end)
{
    struct row row = {.file = 1, .line = 1};
    bool has_row = false;
    while (program->at < program->end) {
        uint8_t opcode = *program->at++;
        if (opcode >= table->first_special || opcode == DW_LNS_copy) {
            if (opcode >= table->first_special) {
                uint8_t step = opcode - table->first_special;
                row.offset += (uint64_t)(step / table->line_range) * table->instruction_size;
                row.line += table->line_base + step % table->line_range;
            }
            *start = has_row ? *start : row.offset;
            has_row = true;
            if (rows)
                g_array_append_val(rows, row);
        } else if (opcode == DW_LNS_advance_pc) {
            row.offset += take_number(program, false) * table->instruction_size;
        } else if (opcode == DW_LNS_advance_line) {
            row.line += take_number(program, true);
        } else if (opcode == DW_LNS_set_file) {
            row.file = take_number(program, false);
        } else if (opcode == DW_LNS_const_add_pc) {
            row.offset +=
                (uint64_t)((UINT8_MAX - table->first_special) / table->line_range) * table->instruction_size;
        } else if (opcode == DW_LNS_fixed_advance_pc) {
            row.offset += take_fixed(program, 2);
        } else if (opcode) {
            for (uint8_t count = table->operand_counts[opcode - 1]; count > 0; count--)
                take_number(program, false);
        } else {
            struct cursor extended = take(program, take_number(program, false));
            opcode = take_byte(&extended);
            if (opcode == DW_LNE_set_address)
                row.offset = take_fixed(&extended, extended.end - extended.at);
            if (opcode == DW_LNE_end_sequence) {
                *start = has_row ? *start : row.offset;
                *end = row.offset;
                return true;
            }
        }
    }
    *start = *end = 0;
    return !has_row && !program->has_failed;
}

static void add_table(struct line_tables *tables, struct cursor *section)
{
    struct table table = {.offset_size = 4};
    uint64_t size = take_fixed(section, 4);
    if (size == UINT32_MAX)
        size = take_fixed(section, table.offset_size = 8);
    struct cursor program = take(section, size);
    if (!size) /* a linker's padding */
        return;
    bool is_sound = read_header(&program, &table);
    while (is_sound && program.at < program.end) {
        struct sequence sequence = {.table = tables->tables->len, .program = program.at};
        uint64_t start = 0, end;
        is_sound = run_sequence(&table, &program, NULL, &start, &end);
        if (ranges_add(tables->ranges, start, end, tables->sequences->len))
            g_array_append_val(tables->sequences, sequence);
    }
    g_array_append_val(tables->tables, table);
    tables->is_damaged |= !is_sound;
}

struct line_tables *line_tables_new(struct elf_file *file, const struct elf_section *section)
{
    enum { BYTES_HELD = 1 << 18 };
    struct line_tables *tables = g_new(struct line_tables, 1);
    *tables = (struct line_tables){file, g_array_new(false, false, sizeof(struct table)),
                                   g_array_new(false, false, sizeof(struct sequence)), ranges_new(), false};
    struct cursor cursor = section_cursor(section);
    for (const uint8_t *held = cursor.at; cursor.at < cursor.end;) {
        add_table(tables, &cursor);
        if (cursor.at - held > BYTES_HELD) {
            elf_file_let_go(file);
            held = cursor.at;
        }
    }
    tables->is_damaged |= cursor.has_failed;
    elf_file_let_go(file);
    ranges_sort(tables->ranges);
    return tables;
}

void line_tables_free(struct line_tables *tables)
{
    for (guint index = 0; index < tables->tables->len; index++)
        g_clear_pointer(&g_array_index(tables->tables, struct table, index).paths, g_ptr_array_unref);
    for (guint index = 0; index < tables->sequences->len; index++)
        g_clear_pointer(&g_array_index(tables->sequences, struct sequence, index).rows, g_array_unref);
    g_array_unref(tables->tables);
    g_array_unref(tables->sequences);
    g_array_unref(tables->ranges);
    g_free(tables);
}

char *line_tables_whole_path(const char *folder, const char *path)
{
    bool is_whole =
        *path == '/' || !folder || (g_str_has_prefix(path, folder) && path[strlen(folder)] == '/');
    return is_whole ? g_strdup(path) : g_build_filename(folder, path, NULL);
}

/* A folder or a file, as a header lists it. */
struct entry {
    const char *name;
    uint64_t folder;
};

/* The sections of texts that a header of DWARF 5 refers to. Each is all zeros until it is needed. */
struct texts {
    struct elf_file *file;
    struct cursor of_lines, of_entries;
};

static const char *take_outside_text(struct cursor *lists, const struct table *table, struct texts *texts,
                                     uint64_t form)
{
    struct cursor *whole = form == DW_FORM_strp ? &texts->of_entries : &texts->of_lines;
    struct elf_section section;
    if (!whole->at &&
        elf_file_find_section(texts->file, form == DW_FORM_strp ? ".debug_str" : ".debug_line_str",
                              &section) &&
        !elf_file_expand(texts->file, &section))
        *whole = section_cursor(&section);
    struct cursor cursor = *whole;
    take(&cursor, take_fixed(lists, table->offset_size));
    const char *text = take_text(&cursor);
    lists->has_failed |= cursor.has_failed;
    return text;
}

/* In DWARF 5, `format` has the meaning and the form of each field of an entry. */
static struct entry take_entry(struct cursor *lists, struct cursor format, const struct table *table,
                               struct texts *texts)
{
    static const uint8_t sizes[] = {[DW_FORM_data1] = 1,
                                    [DW_FORM_data2] = 2,
                                    [DW_FORM_data4] = 4,
                                    [DW_FORM_data8] = 8,
                                    [DW_FORM_data16] = 16};
    struct entry entry = {"", 0};
    lists->has_failed |= format.at == format.end;
    while (format.at < format.end) {
        uint64_t meaning = take_number(&format, false), form = take_number(&format, false);
        struct entry field = {"", 0};
        if (form == DW_FORM_string)
            field.name = take_text(lists);
        else if (form == DW_FORM_line_strp || form == DW_FORM_strp)
            field.name = take_outside_text(lists, table, texts, form);
        else if (form == DW_FORM_udata)
            field.folder = take_number(lists, false);
        else if (form == DW_FORM_block)
            take(lists, take_number(lists, false));
        else if (form < sizeof sizes && sizes[form])
            field.folder = take_fixed(lists, sizes[form]);
        else
            lists->has_failed = true;
        entry.name = meaning == DW_LNCT_path ? field.name : entry.name;
        entry.folder = meaning == DW_LNCT_directory_index ? field.folder : entry.folder;
    }
    return entry;
}

/* Before DWARF 5, entries are numbered from 1, and an empty name ends the list. */
static GArray *take_list(struct cursor *lists, const struct table *table, struct texts *texts, bool has_files)
{
    GArray *entries = g_array_new(false, true, sizeof(struct entry));
    if (table->version < 5) {
        g_array_set_size(entries, 1);
        for (struct entry entry = {0}; *(entry.name = take_text(lists)); g_array_append_val(entries, entry)) {
            entry.folder = has_files ? take_number(lists, false) : 0;
            for (int field = 0; has_files && field < 2; field++) /* its time and size */
                take_number(lists, false);
        }
        return entries;
    }
    unsigned numbers = 2 * take_byte(lists);
    struct cursor format = *lists;
    while (numbers--)
        take_number(lists, false);
    format.end = lists->at;
    for (uint64_t count = take_number(lists, false); count && !lists->has_failed; count--) {
        struct entry entry = take_entry(lists, format, table, texts);
        g_array_append_val(entries, entry);
    }
    return entries;
}

static void read_paths(struct line_tables *tables, struct table *table)
{
    struct texts texts = {.file = tables->file};
    g_autoptr(GArray) folders = take_list(&table->lists, table, &texts, false);
    g_autoptr(GArray) files = take_list(&table->lists, table, &texts, true);
    const struct entry *homes = (const struct entry *)folders->data;
    tables->is_damaged |= table->lists.has_failed;
    table->paths = g_ptr_array_new_with_free_func(g_free);
    for (guint index = 0; index < files->len && folders->len && !table->lists.has_failed; index++) {
        struct entry file = g_array_index(files, struct entry, index);
        const char *home = file.folder < folders->len ? homes[file.folder].name : NULL;
        g_autofree char *path = file.name && *file.name != '/' && home && *home
                                    ? g_strconcat(home, "/", file.name, NULL)
                                    : g_strdup(file.name);
        g_ptr_array_add(table->paths, path ? line_tables_whole_path(homes[0].name, path) : NULL);
    }
}

/* Of several rows at one offset, the last counts. */
static const struct row *find_row(const GArray *rows, uint64_t offset)
{
    guint low = 1;
    for (guint high = rows->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(rows, struct row, middle).offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return &g_array_index(rows, struct row, low - 1);
}

struct source_line line_tables_find(struct line_tables *tables, uint64_t offset, bool *lacks_folder)
{
    guint number;
    *lacks_folder = false;
    if (!ranges_find(tables->ranges, offset, &number))
        return (struct source_line){0};
    struct sequence *sequence = &g_array_index(tables->sequences, struct sequence, number);
    struct table *table = &g_array_index(tables->tables, struct table, sequence->table);
    if (!sequence->rows) {
        uint64_t start = 0, end;
        sequence->rows = g_array_new(false, false, sizeof(struct row));
        run_sequence(table, &(struct cursor){sequence->program, table->end, false}, sequence->rows, &start,
                     &end);
        g_assert(sequence->rows->len > 0);
    }
    if (!table->paths)
        read_paths(tables, table);
    const struct row *row = find_row(sequence->rows, offset);
    const char *path = row->file < table->paths->len ? table->paths->pdata[row->file] : NULL;
    *lacks_folder = path && *path != '/' && table->version < 5;
    tables->is_damaged |= !path;
    return (struct source_line){path, path ? row->line : 0};
}

bool line_tables_are_damaged(const struct line_tables *tables)
{
    return tables->is_damaged;
}
