/* Keeps Valgrind's core from reading debug information that nothing needs.
 *
 * Left alone, the core reads all symbols, unwind tables and lines of each object as it is mapped, which takes
 * most of a short run, and some DWARF ends the run. The tool has its own symbols and lines, so the core needs
 * only two things. For a stack trace, be it the unwinder's or a crash message's, it needs the symbols and
 * unwind tables of the objects on that stack, and reads them then. To wrap functions, it needs the symbols of
 * all objects, and reads them all from the time that a wrapper is mapped. It never reads lines: its messages
 * get them from lines.h.
 *
 * All of this rests on patches (valgrind/patch.h). Where they have no effect, the core reads as it always
 * does.
 */
#ifndef TOOL_CORE_READER_H
#define TOOL_CORE_READER_H

#include "tool/code/objects.h"

/* Comes before the core looks at the program's first mappings. */
void core_reader_start(void);

/* To be called when code has been mapped from a file. Only the segments of that file that start before
 * `mapped_up_to` are in place. A loader maps them in the order of their addresses, and its first mapping
 * spans the whole file, so the addresses of the later ones may hold the wrong contents for now. */
void core_reader_note_mapping(const Mapping *mapping, Address mapped_up_to);

#endif
