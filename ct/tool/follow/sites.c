#include "tool/follow/sites.h"

#include "tool/code/objects.h"
#include "tool/code/rewritable.h"
#include "tool/run/features.h"
#include "tool/run/options.h"
#include "tool/run/state.h"

/* Links are kept by the region that their target is in, since a JIT compiler retires code piece by piece. */
enum { REGION_SHIFT = 14 };
typedef ARRAY(Link *) Links;

static struct {
    Table sites, links;
    Table resolved; /* region -> Links */
} all;

/* A target that no transfer has. */
#define NO_TARGET UINTPTR_MAX

static void forget_contexts(const uint32_t *new_ids)
{
    (void)new_ids;
    for (size_t region = 0; region < all.resolved.capacity; region++) {
        const Links *links = all.resolved.entries[region].value;
        for (size_t i = 0; links && i < links->count; i++)
            links->items[i]->parent = NULL;
    }
}

static void start_observing(void)
{
    static const Observer observer = {.moved = forget_contexts};
    recorder_observe(&recorder, &observer);
}

Site *sites_site(const Extent *extent, Address address, Address return_address)
{
    uint64_t key =
        (uint64_t)extent->function->id << 32 | (uint32_t)(return_address ? return_address - address : 0);
    Site *site = table_get(&all.sites, address, key);
    if (!site || site->extent.bias != extent->bias) {
        site = memory_keep(sizeof *site);
        *site = (Site){.first = {.return_address = return_address, .target = NO_TARGET, .site = site},
                       .last = &site->first,
                       .address = address,
                       .return_address = return_address,
                       .extent = *extent};
        table_put(&all.sites, address, key, site);
    }
    site->careful = return_address && !code_map_returns_within(extent, return_address);
    return site;
}

Stub sites_stub_to_absorb(const Extent *from, Address target)
{
    if (!options.skip_plt || from->function->kind == FUNCTION_STUB || !code_map_is_stub(target))
        return (Stub){0};
    /* If the program may change the stub without a word, only the stub's own block checks that. */
    Stub stub = arch_read_stub(target);
    return stub.instructions && !rewritable_needs_check(target, target + stub.size, 0) ? stub : (Stub){0};
}

Site *sites_stand_in(const Edge *edge)
{
    Site *site = table_get(&all.sites, NO_TARGET, edge->id);
    if (!site) {
        site = memory_keep(sizeof *site);
        *site = (Site){.first = {.target = NO_TARGET, .site = site},
                       .last = &site->first,
                       .address = edge->site.value,
                       .return_address = edge->flags & EDGE_TAIL ? 0 : NO_TARGET,
                       .extent.function = edge->caller};
        table_put(&all.sites, NO_TARGET, edge->id, site);
    }
    return site;
}

Link *sites_link(Site *site, Address target)
{
    /* A stub is seen once, on the way to the lazy resolver, so it would be a poor choice for the first link.
     */
    if (site->first.target == NO_TARGET && !code_map_is_stub(target))
        site->first.target = target;
    if (site->first.target == target)
        return &site->first;
    Link *link = table_get(&all.links, (uintptr_t)site, target);
    if (!link) {
        link = memory_keep(sizeof *link);
        *link = (Link){.return_address = site->return_address, .target = target, .site = site};
        table_put(&all.links, (uintptr_t)site, target, link);
    }
    return link;
}

void sites_choose_path(Link *link)
{
    const Edge *edge = link->edge;
    bool is_plain = edge->callee->kind != FUNCTION_STUB && !link->internal && !link->site->careful &&
                    (link->site->return_address || link->at_entry);
    bool is_watched = edge->callee->watched && !edge->is_unwatched;
    link->fast_edge = is_plain && !is_watched ? edge->id : 0;
    link->journal_edge = is_plain && is_watched && edge->callee->journaling ? edge->id : 0;
}

void sites_resolve(Link *link, bool continues)
{
    const Site *site = link->site;
    Extent extent =
        code_map_find(link->target, continues && extent_is_discovered(&site->extent) ? &site->extent : NULL);
    Function *caller = site->extent.function, *callee = extent.function;
    bool is_call = site->return_address;
    link->at_entry = extent_is_entry(&extent, link->target) || callee->kind == FUNCTION_STUB;
    link->internal = is_call && callee == caller && !link->at_entry && !extent_is_discovered(&extent);
    link->edge = code_edge(&recorder.code, caller, extent_offset(&site->extent, site->address), callee,
                           is_call ? 0 : EDGE_TAIL);
    sites_choose_path(link);

    Links *links = table_get(&all.resolved, link->target >> REGION_SHIFT, 0);
    if (!links) {
        links = memory_keep(sizeof *links);
        table_put(&all.resolved, link->target >> REGION_SHIFT, 0, links);
    }
    array_push(links, link);
}

static void forget_links(Links *links, Address start, Address end)
{
    for (size_t i = links ? links->count : 0; i-- > 0;) {
        Link *link = links->items[i];
        if (start <= link->target && link->target < end) {
            link->edge = NULL;
            link->parent = NULL;
            link->fast_edge = link->journal_edge = 0;
            links->items[i] = links->items[--links->count];
        }
    }
}

/* Makes the links into a range, and the returns of all open frames, look again. */
static void code_forgotten(Address start, Address end)
{
    Address first = start >> REGION_SHIFT, last = (end - 1) >> REGION_SHIFT;
    bool by_range = last - first < all.resolved.capacity;
    for (size_t i = 0; by_range ? i <= last - first : i < all.resolved.capacity; i++)
        forget_links(by_range ? table_get(&all.resolved, first + i, 0) : all.resolved.entries[i].value, start,
                     end);
    recorder_note_code_change(&recorder);
}

const Feature sites_feature = {.start = start_observing, .code_forgotten = code_forgotten};
