#include "tool/client/live_update.h"

#include "tool/client/active.h"
#include "tool/client/pause.h"
#include "tool/code/code_map.h"
#include "tool/code/objects.h"
#include "tool/follow/stack_walk.h"
#include "tool/run/state.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_seqmatch.h"

#include "model/splice.h"

static bool is_code(Address address)
{
    return VG_(am_is_valid_for_client)(address, 1, VKI_PROT_EXEC);
}

static bool find_function(const Request *request, Address entry, Extent *extent)
{
    if (is_code(entry)) {
        *extent = code_map_find(entry, NULL);
        if (extent->function->kind != FUNCTION_STUB && extent_is_entry(extent, entry))
            return true;
    }
    client_refuse(request, CTRACE_ERROR_ARGUMENT, "%#lx is not the entry of a function", (UWord)entry);
    return false;
}

static bool is_same(const Function *function, const void *wanted)
{
    return function == wanted;
}

Word live_update_offsets(const Request *request)
{
    CtraceActiveOffset *offsets = (CtraceActiveOffset *)request->arguments[1];
    UWord capacity = request->arguments[2];
    Extent extent;
    if (!find_function(request, request->arguments[0], &extent))
        return CTRACE_ERROR_ARGUMENT;
    if (!client_can_write(request, "the buffer", (Addr)offsets, capacity, sizeof *offsets))
        return CTRACE_ERROR_POINTER;

    ActivePlaces places = active_find(is_same, extent.function);
    size_t count = places.count;
    for (size_t i = 0; i < count && i < capacity; i++)
        offsets[i] = places.items[i].place;
    array_release(&places);
    return count;
}

typedef struct {
    const Request *request;
    Address old_address;
    Substitution change;
    Word changed;
} Replacement;

/* These copy their return address elsewhere, and may go back through the copy. */
static bool copies_return_address(const Function *function)
{
    static const char *const globs[] = {"*swapcontext", "*getcontext", "*setjmp*", "*vfork"};
    for (size_t i = 0; i < sizeof globs / sizeof *globs; i++)
        if (VG_(string_match)(globs[i], function->name))
            return true;
    return false;
}

/* Where a call leaves the return address in a register, a callee that has made a call of its own has saved it
 * somewhere in its frame. Gives the one word there that holds it, or 0. */
static Address find_saved_register(const Frame *callee, const Frame *inner)
{
    Address found = 0;
    if (!inner || !core_is_readable(inner->outer_sp, callee->outer_sp - inner->outer_sp))
        return 0;
    for (Address slot = inner->outer_sp; slot < callee->outer_sp; slot += sizeof slot) {
        if (*(const Address *)slot == callee->return_address) {
            if (found)
                return 0;
            found = slot;
        }
    }
    return found;
}

/* Sets the address of the word that `callee` will return through, or gives the reason why that is not known.
 */
static const char *find_slot(const LiveStack *live, const Frame *callee, Address *slot)
{
    const Frame *top = recorder_top(&recorder, live->stack), *inner = callee + 1;
    while (inner <= top && inner->flags & FRAME_CHAINED)
        inner++;
    if (live->stack->moved && live->address)
        return "its stack is being switched";
    if (callee->flags & FRAME_SCANNED)
        return "it was found by scanning the stack";
    if (inner[-1].flags & (FRAME_STUB | FRAME_RESOLVER))
        return "its call is passing through the PLT";
    if ((inner > top && !live->address) || copies_return_address(recorder_function(&recorder, inner - 1)))
        return "its callee keeps the return address in a saved context";

    *slot = ARCH_RETURN_SLOT ? callee->outer_sp - ARCH_RETURN_SLOT
                             : find_saved_register(callee, inner <= top ? inner : NULL);
    if (!core_is_writable(*slot, sizeof *slot) || *(const Address *)*slot != callee->return_address)
        return "its return address is not found on the stack";
    return NULL;
}

static void replace_on_stack(const LiveStack *live, void *data)
{
    Replacement *replacement = data;
    Stack *stack = live->stack;
    ARRAY(size_t) callees = {0};
    for (const Frame *frame = stack->frames + 1; frame <= recorder_top(&recorder, stack); frame++) {
        if (frame->return_address != replacement->old_address ||
            frame->flags & (FRAME_CHAINED | FRAME_INTERNAL) ||
            recorder_function(&recorder, frame - 1) != replacement->change.from)
            continue;
        Address slot;
        const char *reason = find_slot(live, frame, &slot);
        if (reason) {
            client_refuse(replacement->request, CTRACE_ERROR_LIMIT, "a frame is left as it is, because %s",
                          reason);
            continue;
        }
        *(Address *)slot = replacement->change.return_address;
        array_push(&callees, frame - stack->frames);
    }
    if (callees.count)
        splice_substitute(&recorder, stack, &replacement->change, callees.items, callees.count);
    replacement->changed += callees.count;
    array_release(&callees);
}

static bool is_inside(const Extent *extent, Address address)
{
    return is_code(address) &&
           code_map_find(address, extent_is_discovered(extent) ? extent : NULL).function == extent->function;
}

Word live_update_replace(const Request *request)
{
    const UWord *arguments = request->arguments;
    Extent from, to;
    if (!find_function(request, arguments[0], &from) || !find_function(request, arguments[2], &to))
        return CTRACE_ERROR_ARGUMENT;
    Address address = arguments[2] + arguments[3], site, target;
    if (!is_inside(&to, address))
        return client_refuse(request, CTRACE_ERROR_ARGUMENT, "offset %ld is outside %s", (Word)arguments[3],
                             to.function->name);
    /* What the program found out during the pause no longer holds. */
    if (pause_has_lapsed(request->tid))
        return CTRACE_ERROR_LAPSED;

    Replacement replacement = {request, arguments[0] + arguments[1],
                               .change = {from.function, to.function, .return_address = address}};
    if (arch_call_before(address, &site, &target) != NO_CALL && extent_contains(&to, site)) {
        replacement.change.site = extent_offset(&to, site);
    }
    stack_walk_all(replace_on_stack, &replacement);
    return replacement.changed;
}
