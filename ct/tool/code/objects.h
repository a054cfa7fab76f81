/* The files that the program's code comes from, where they are mapped now, and their source files. */
#ifndef TOOL_OBJECTS_H
#define TOOL_OBJECTS_H

#include "tool/valgrind/core.h"
#include "tool/code/elf.h"

/* One version of one file. It outlives its mappings. */
typedef struct Object {
    uint32_t id; /* from 1 */
    const char *path;
    uint64_t size, modified, inode;
    bool generated; /* the one object for all code that has no ELF file */
    ElfFile elf;
    Function *stubs; /* its PLT */
    DumpId dump;
} Object;

typedef struct {
    Address start, end;
    Address bias; /* run-time address minus object offset */
    Object *object;
    const DebugInfo *debug_info; /* may be NULL */
} Mapping;

typedef struct {
    const char *path;
    DumpId dump;
} SourceFile;

/* The mapping with this address, valid until the next call. Code with no file gets the generated object. */
const Mapping *objects_mapping(Address address);
void objects_forget(Address start, Address end);
Object *objects_generated(void);
/* False if the object is not known to be mapped. Where it is mapped twice, `near` decides. */
bool objects_bias(const Object *object, Address near, Address *bias);

SourceLine objects_source_line(Address address);
/* Files are numbered from 1. */
uint32_t objects_intern_file(const char *folder, const char *name);
SourceFile *objects_source_file(uint32_t file);

#endif
