/* Call sites at their run-time addresses, and what each has led to.
 *
 * A *site* is an instruction that can leave its function. A *link* is a site with one target: it holds all
 * that the fast path needs for the transfer, down to the context that it last entered. Translations point at
 * both, so they are never released, and code that is translated again finds the same ones. */
#ifndef TOOL_SITES_H
#define TOOL_SITES_H

#include "tool/code/code_map.h"
#include "tool/valgrind/arch.h"

#include "model/tree.h"

typedef struct Link {
    Context *parent, *child; /* the last context that it was taken from, and where that led */
    Address return_address;
    Address target;
    uint32_t fast_edge;    /* the id of its edge if the fast path may enter it, else 0 */
    uint32_t journal_edge; /* the same, if the fast path must also add an entry to the journal */
    bool at_entry;
    bool internal; /* a call to a place within the same function */
    Edge *edge;    /* NULL until resolved, and again once the target's code has gone */
    struct Site *site;
} Link;

typedef struct Site {
    Link first; /* most sites have just this one */
    Link *last; /* the other link last taken; never NULL */
    Address address;
    Address return_address; /* 0 for a jump */
    bool careful;           /* the return address may not be in the same function */
    Extent extent;
} Site;

Site *sites_site(const Extent *extent, Address address, Address return_address);

/* A PLT stub that a block calls or jumps to becomes part of that block, which so ends in an indirect transfer
 * straight to the callee. The stub's instructions count at the call site, as they do on the general path.
 * This gives that stub, or one with no instructions. The block then depends on the stub's bytes too. */
Stub sites_stub_to_absorb(const Extent *from, Address target);

/* For an edge that no instruction was seen to take: a site whose links have edges from the same place. */
Site *sites_stand_in(const Edge *edge);

/* Finds or makes the link, without resolving it. */
Link *sites_link(Site *site, Address target);

/* Sets the link's edge. With `continues`, discovered code at the target joins the site's function. */
void sites_resolve(Link *link, bool continues);
/* Sets Link.fast_edge and Link.journal_edge of a resolved link anew. */
void sites_choose_path(Link *link);

#endif
