/* The files that the program's code comes from, where they are mapped now, and their source files. */
#ifndef TOOL_OBJECTS_H
#define TOOL_OBJECTS_H

#include "tool/code/symbols.h"
#include "tool/valgrind/core.h"
#include "pub_tool_aspacemgr.h"

/* One version of one file. It outlives its mappings. */
typedef struct Object {
    uint32_t id; /* from 1 */
    const char *path;
    uint64_t size, modified, device, inode;
    uint64_t nanoseconds; /* past `modified` */
    bool generated;       /* the one object for all code that has no ELF file */
    bool was_unmapped;    /* since lines.c last looked */
    ElfFile elf;
    Symbols symbols;
    Function *stubs; /* its PLT */
    DumpId dump;
} Object;

typedef struct {
    Address start, end;
    Address bias; /* run-time address minus object offset */
    Object *object;
    bool is_shown_to_core; /* see core_reader.h */
} Mapping;

typedef struct {
    const char *path;
    DumpId dump;
} SourceFile;

/* The mapping with this address, valid until the next call. Code with no file gets the generated object. */
Mapping *objects_mapping(Address address);
/* The same for a mapping that the program has just made from a descriptor. Its file may have no name. */
Mapping *objects_new_mapping(Address address, Int descriptor);
void objects_forget(Address start, Address end);
/* Whether code has been mapped from the file of this segment. */
bool objects_include_file(const NSegment *segment);
Object *objects_generated(void);
/* The others, in the order in which they were first mapped. */
size_t objects_count(void);
Object *objects_by_index(size_t index);
/* Whether its path still leads to the file that was mapped. */
bool objects_is_at_its_path(const Object *object);
/* False if the object is not known to be mapped. Where it is mapped twice, `near` decides. */
bool objects_bias(const Object *object, Address near, Address *bias);

/* Files are numbered from 1. */
uint32_t objects_intern_file(const char *path);
SourceFile *objects_source_file(uint32_t file);

#endif
