/* The source line of an object offset, from .debug_line. The recorder and the reports both take their lines
 * from here.
 *
 * libdw reaches a table of lines only through .debug_info, which is several times as large, and then sorts
 * and keeps all of the table. For the C library that took as long as the rest of a short run. So this reads
 * the section by itself: once through, to note which code each *sequence* of rows covers, and then again for
 * just the sequences that are asked about. */
#ifndef PROFILE_LINE_TABLES_H
#define PROFILE_LINE_TABLES_H

#include <stdint.h>

#include "profile/dwarf/elf_file.h"

/* The path is NULL if it is unknown. */
struct source_line {
    const char *path;
    uint32_t line;
};

/* `section` is the file's .debug_line, expanded. The result must not outlive the file. */
struct line_tables *line_tables_new(struct elf_file *file, const struct elf_section *section);
void line_tables_free(struct line_tables *tables);

/* The path lasts as long as the tables. Before DWARF 5 a table does not have the folder in which its unit was
 * compiled, and then `lacks_folder` is set if the path is relative to that. */
struct source_line line_tables_find(struct line_tables *tables, uint64_t offset, bool *lacks_folder);

/* Whether any table that has been read so far is damaged, or of an unknown version. */
bool line_tables_are_damaged(const struct line_tables *tables);

/* Makes a path whole, by the folder in which its unit was compiled, which may be NULL. Freed with g_free. */
char *line_tables_whole_path(const char *folder, const char *path);

#endif
