/* Answers two questions about a few instructions that DWARF leaves open. VEX decodes them, and nothing is
 * translated or run. Neither may be asked while the core is translating. */
#ifndef TOOL_CALLS_PEEK_H
#define TOOL_CALLS_PEEK_H

#include "common/signature.h"

#include "model/code.h"

/* Whether the code at `address` reads a register, which goes by DWARF's number, before it sets it or
 * branches.
 */
bool peek_reads_register(Address address, uint64_t number);

/* Unoptimised code stores its arguments in its frame, and DWARF says only where. This follows the prologue of
 * the function at `entry`, and rewrites each SOURCE_FRAME and SOURCE_SLOT to read from where the prologue got
 * the value. One whose origin is not plain becomes SOURCE_NONE. If the prologue contradicts the calling
 * convention, all arguments are taken from where DWARF has them. */
void peek_follow_prologue(Address entry, struct signature *signature);

#endif
