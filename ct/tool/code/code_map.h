/* Which function a run-time address belongs to.
 *
 * In order of authority: the PLT sections, a symbol with a size, an entry of the unwind table, a name that
 * the program gave (named_code.h). Code that none of them covers is *discovered*: a place that is called
 * starts a function, and a place that is jumped or returned to joins the function that led there. The answer
 * for an address never changes until code_map_forget. */
#ifndef TOOL_CODE_MAP_H
#define TOOL_CODE_MAP_H

#include "model/code.h"

typedef struct {
    Function *function;
    Address bias;       /* run-time address minus object offset */
    Address start, end; /* the piece of the function around the address; empty in discovered code */
} Extent;

/* `from` is the code that continues at `address`, or NULL if it is called or nothing is known. */
Extent code_map_find(Address address, const Extent *from);

/* Whether the address is in a PLT. Unlike code_map_find, this never discovers code. */
bool code_map_is_stub(Address address);

/* Whether a jump from `from` to the address stays in its function. Discovered code there joins that. */
bool code_map_continues_at(const Extent *from, Address address);

/* False for a call that ends its function: what follows it is no continuation of the caller. */
bool code_map_returns_within(const Extent *caller, Address return_address);

/* Forgets the code in a range, and says whether there was any. */
bool code_map_forget(Address start, Address end);

/* Whether a file says which function the address is in. */
bool code_map_is_described(Address address);
/* Whether code_map_find would answer without discovering anything. */
bool code_map_is_known(Address address);
/* Visits the function of each address in the range that has been discovered. */
void code_map_each_discovered(Address start, Address end, void (*visit)(Function *, Address bias, void *data),
                              void *data);
/* Hands over a discovered generated function, so that code found at its entry later is a new one. Refuses if
 * its first bytes, up to `end`, have changed since it first ran. */
bool code_map_disown(const Function *function, Address end);

static inline ObjectOffset extent_offset(const Extent *extent, Address address)
{
    return (ObjectOffset){address - extent->bias};
}

static inline bool extent_is_entry(const Extent *extent, Address address)
{
    return extent_offset(extent, address).value == extent->function->offset.value;
}

static inline bool extent_contains(const Extent *extent, Address address)
{
    return extent->start <= address && address < extent->end;
}

static inline bool extent_is_discovered(const Extent *extent)
{
    return extent->start == extent->end;
}

#endif
