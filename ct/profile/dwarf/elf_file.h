/* An ELF file that is open for reading, and its sections, compressed or not. */
#ifndef PROFILE_ELF_FILE_H
#define PROFILE_ELF_FILE_H

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

struct elf_file {
    char *path; /* NULL if it is closed */
    int descriptor;
    Elf *elf;           /* NULL if it is closed, or is no regular file */
    GPtrArray *buffers; /* the contents of the sections that have been expanded */
};

/* Sets errno if it fails. */
bool elf_file_open(struct elf_file *file, const char *path);
/* The same for a file that is open already. The descriptor is duplicated. */
bool elf_file_reopen(struct elf_file *file, const char *path, int descriptor);
void elf_file_close(struct elf_file *file);

/* Hexadecimal, as in `struct object`. To be given back with g_free. */
char *elf_file_hexadecimal(const void *bytes, ssize_t size);
bool elf_file_has_build_id(const struct elf_file *file, const char *wanted);

/* Visits the sections that have contents. Start with all zeros. */
struct elf_section {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name;
};
bool elf_file_next_section(const struct elf_file *file, struct elf_section *section);
/* A name such as .debug_line also finds .zdebug_line, as older tools call it when it is compressed. */
bool elf_file_find_section(const struct elf_file *file, const char *name, struct elf_section *section);

/* Makes libelf and libdw see the section uncompressed. Returns NULL, or else what is wrong with the section,
 * as in "is damaged". */
const char *elf_file_expand(struct elf_file *file, struct elf_section *section);
/* Gives back the memory of the file's pages that have been read so far. They return when they are read again.
 */
void elf_file_let_go(const struct elf_file *file);

/* Makes libelf and libdw see the section as one without contents. */
void elf_file_hide(struct elf_section *section);

#endif
