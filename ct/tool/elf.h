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
    bool is_function; /* as opposed to a plain label */
} SizelessSymbol;

typedef struct {
    uintptr_t file_offset, size, offset;
} LoadSegment;

typedef struct {
    const char *build_id; /* hexadecimal; "" if it has none */
    ARRAY(LoadSegment) segments;
    ARRAY(OffsetRange) stubs;
    OffsetRange unwind_index;       /* .eh_frame_hdr */
    ARRAY(SizelessSymbol) sizeless; /* sorted */
} ElfFile;

/* False if the file is no ELF file of this platform. */
bool elf_read(ElfFile *elf, int fd);
/* Fills `sizeless`, from the separate debug file if need be. */
void elf_read_symbols(ElfFile *elf, int fd);
void elf_release(ElfFile *elf);

const SizelessSymbol *elf_sizeless_symbol(const ElfFile *elf, uintptr_t offset);

/* The code that has one unwind entry with `address`, read from the program's memory. */
bool elf_unwind_range(const ElfFile *elf, Address bias, Address address, Address *start, Address *end);

#endif
