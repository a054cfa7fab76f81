/* The direct engine, which runs copies of the program's own instructions on amd64. docs/internals.md explains
 * it. This is all that the rest of the tool sees of it.
 *
 * The core still runs only VEX's translations. While the engine is active, the translation for an address is
 * either an *entry*, whose one helper runs copied code for as long as it can, or VEX's version of one
 * instruction that the engine declines. */
#ifndef TOOL_DIRECT_H
#define TOOL_DIRECT_H

#include "tool/valgrind/ir.h"
#include "pub_tool_tooliface.h"

#if defined(VGA_amd64)
#define DIRECT_IS_BUILT true

/* The caller discards all translations when this changes. */
void direct_set_active(bool active);

/* Whether the translation for this address, which is not being redirected, should be an entry. */
bool direct_takes(Addr address);
IRSB *direct_entry(Addr address, IRSB *in, VexGuestExtents *extents);

/* These are for a block that VEX is to run, before and after it is instrumented. The first hands an
 * instruction that VEX could not decode back to the engine, and makes the block end as its copy would. The
 * second fits the block to the state that the engine keeps. `obstacle` names what keeps the engine from being
 * active, for the message at an instruction that VEX lacks. */
IRSB *direct_before_instrumenting(IRSB *block);
IRSB *direct_after_instrumenting(IRSB *block, const char *obstacle);

/* See cpu_host_features. */
char *direct_host_features(void);

#else
#define DIRECT_IS_BUILT false
#define direct_set_active(active) ((void)0)
#define direct_takes(address) false
#define direct_entry(address, in, extents) NULL
#define direct_before_instrumenting(block) (block)
#define direct_after_instrumenting(block, obstacle) (block)
#define direct_host_features() NULL
#endif

#endif
