/* What the tool needs of an ELF file: its build-id, segments, PLT sections, unwind index and symbol tables.
 */
#ifndef TOOL_ELF_H
#define TOOL_ELF_H

#include "model/code.h"

#if __SIZEOF_POINTER__ == 8
#define ELF(type) Elf64_##type
#else
#define ELF(type) Elf32_##type
#endif

typedef struct {
    uintptr_t start, end; /* object offsets */
} OffsetRange;

typedef struct {
    uintptr_t file_offset, size, offset;
    unsigned protection; /* as mmap takes it */
} LoadSegment;

typedef struct {
    uintptr_t start, entry; /* the object offsets of some code and of its unwind entry */
} UnwindRow;

typedef struct {
    const char *build_id; /* hexadecimal; "" if it has none */
    ARRAY(LoadSegment) segments;
    ARRAY(OffsetRange) stubs;
    OffsetRange unwind_index;     /* .eh_frame_hdr */
    OffsetRange unwind_entries;   /* .eh_frame, until it is read into unwind_rows */
    ARRAY(UnwindRow) unwind_rows; /* sorted; stands in for the index, which a static program lacks */
} ElfFile;

/* A symbol table as the file has it. The names end in a zero. */
typedef struct {
    const char *symbols, *names;
    size_t symbols_size, names_size;
} ElfTable;

/* False if the file is no ELF file of this platform. */
bool elf_read(ElfFile *elf, int fd);
void elf_release(ElfFile *elf);

/* Reads the table of type SHT_SYMTAB or SHT_DYNSYM, if the file has it. Its two parts are the caller's, to be
 * given back with host_release. */
bool elf_read_table(ElfTable *table, int fd, uint32_t type);

#endif
