/* What the core does not tell about an ELF file: its build-id, PLT sections, unwind index and the symbols
 * that have no size. */
#ifndef TOOL_ELF_H
#define TOOL_ELF_H

#include "model/code.h"

typedef struct {
    uintptr_t start, end; /* object offsets */
} OffsetRange;

typedef struct {
    uintptr_t offset;
    const char *name;
    bool is_function; /* as opposed to a local label */
} SizelessSymbol;

typedef struct {
    uintptr_t file_offset, size, offset;
} LoadSegment;

typedef struct {
    uintptr_t start, entry; /* the object offsets of some code and of its unwind entry */
} UnwindRow;

typedef struct {
    const char *build_id; /* hexadecimal; "" if it has none */
    ARRAY(LoadSegment) segments;
    ARRAY(OffsetRange) stubs;
    OffsetRange unwind_index;       /* .eh_frame_hdr */
    OffsetRange unwind_entries;     /* .eh_frame, until it is read into unwind_rows */
    ARRAY(UnwindRow) unwind_rows;   /* sorted; stands in for the index, which a static program lacks */
    ARRAY(SizelessSymbol) sizeless; /* sorted */
} ElfFile;

/* False if the file is no ELF file of this platform. */
bool elf_read(ElfFile *elf, int fd);
/* Fills `sizeless`, from the separate debug file if need be. */
void elf_read_symbols(ElfFile *elf, int fd);
void elf_release(ElfFile *elf);

const SizelessSymbol *elf_sizeless_symbol(const ElfFile *elf, uintptr_t offset);

#endif
