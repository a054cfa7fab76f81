/* What an object's unwind table says about where its functions are. It is read from the program's memory. */
#ifndef TOOL_UNWIND_TABLE_H
#define TOOL_UNWIND_TABLE_H

#include "tool/code/elf.h"

typedef struct {
    Address start, end;
    bool in_mid_frame; /* a frame is set up before its first instruction, as in the cold part of a function */
} UnwindRange;

/* The code that has one unwind entry with `address`. */
bool unwind_table_find(ElfFile *elf, Address bias, Address address, UnwindRange *range);

#endif
