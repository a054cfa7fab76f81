/* The real stack, as the core's unwinder finds it: to rebuild a shadow stack that is unknown or was lost, and
 * to check one that is known. */
#ifndef TOOL_UNWIND_H
#define TOOL_UNWIND_H

#include "tool/valgrind/core.h"

#include "model/code.h"

/* Starts a stack for the recorder's thread, `tid`, with the frames that are open at `address` and `sp`. No
 * calls are counted. */
void unwind_rebuild(ThreadId tid, Address address, Address sp);

/* A handler with no shadow stack starts at `sp`. Should unwinding lead there, the frames belong under `root`.
 */
void unwind_note_handler(Address sp, Function *root);

/* For --verify-stack; called with the frame of a new call on top. */
void unwind_verify(ThreadId tid);

typedef struct {
    uint64_t checks, mismatches;
} VerifyCounts;

VerifyCounts unwind_verify_counts(void);

#endif
