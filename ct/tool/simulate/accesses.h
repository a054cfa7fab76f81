/* What a statement of a superblock does to memory, counted as Callgrind counts it. */
#ifndef TOOL_ACCESSES_H
#define TOOL_ACCESSES_H

#include "tool/valgrind/ir.h"

typedef struct {
    IRExpr *address; /* NULL if the statement makes no access */
    IRExpr *guard;   /* NULL if it always does */
    uint32_t size;
    bool writes;
} Access;

/* The access of statement `index`. Reading a place and then writing it, in one instruction, is one write. */
Access accesses_at(const IRSB *block, Int index);

/* Whether the statement is a global bus event: a compare-and-swap or a store-conditional. */
bool accesses_is_atomic(const IRStmt *statement);

#endif
