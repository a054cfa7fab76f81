/* The symbols of an object's code. Their choice and their bounds are those that Valgrind's core would give,
 * so that functions are the same as in Callgrind. Names are raw: mangled, and perhaps with @@VERSION. */
#ifndef TOOL_SYMBOLS_H
#define TOOL_SYMBOLS_H

#include "tool/code/elf.h"

typedef struct {
    uintptr_t offset;
    const char *name;
    uint32_t size;
    bool is_function; /* as opposed to a local label */
    bool is_resolver; /* of an indirect function: it returns the version that calls of the name will go to */
} SymbolEntry;

typedef ARRAY(SymbolEntry) SymbolEntries;

/* All zeros is an object without symbols. */
typedef struct {
    SymbolEntries sized, sizeless; /* each sorted by offset and size */
    bool has_wrappers;             /* some function wraps or replaces another, by the core's conventions */
} Symbols;

/* A function's code, in object offsets, and the best of its names. */
typedef struct {
    uintptr_t start, end;
    const char *name;
} Symbol;

/* Adds the entries of an ELF symbol table. The table's names are kept, not copied. */
void symbols_add(Symbols *symbols, const ElfFile *elf, const ElfTable *table);
/* Comes after the last symbols_add, and before any lookup. */
void symbols_sort(Symbols *symbols);

/* Finds the symbol with a size that covers an offset. */
bool symbols_find(const Symbols *symbols, uintptr_t offset, Symbol *symbol);
/* The best symbol without a size that is exactly at an offset, or NULL. */
const SymbolEntry *symbols_sizeless(const Symbols *symbols, uintptr_t offset);

bool symbols_is_resolver(const Symbols *symbols, uintptr_t offset);

/* Each of the symbols of the function that starts at an offset, by an index that counts up from 0, and then
 * NULL. Weak and local ones are among them, and a name may come twice. */
const char *symbols_name_at(const Symbols *symbols, uintptr_t offset, size_t index);

#endif
