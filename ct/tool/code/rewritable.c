#include "tool/code/rewritable.h"

#include "tool/code/objects.h"
#include "pub_tool_tooliface.h"

/* The value of --smc-check. The core's own variable changes with each translation. */
static Int asked;

static bool is_object_code(Address address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    return segment && segment->kind == SkFileC && segment->hasX &&
           !objects_mapping(address)->object->generated;
}

static bool is_trusted(Address address)
{
    return is_object_code(address) && !VG_(am_find_nsegment)(address)->hasW;
}

bool rewritable_needs_check(Address start, Address end, Address sp)
{
    switch (asked) {
    case CORE_CHECKS_NONE:
        return false;
    case CORE_CHECKS_STACK:
        return VG_(am_find_nsegment)(start) == VG_(am_find_nsegment)(sp);
    case CORE_CHECKS_NON_FILE:
        return !is_trusted(start) || end - 1 > VG_(am_find_nsegment)(start)->end;
    default:
        return true;
    }
}

void rewritable_prepare_translation(Address address)
{
    VG_(clo_smc_check) = asked == CORE_CHECKS_NON_FILE && !is_trusted(address) ? CORE_CHECKS_ALL : asked;
}

static bool was_always_checked(Address address)
{
    return asked == CORE_CHECKS_ALL || (asked == CORE_CHECKS_NON_FILE && !is_object_code(address));
}

/* Code that becomes writable may have been translated with no check. The direct engine may even have copied
 * it before its first run. The core itself discards only what is no longer executable. */
static void follow_protection(Addr start, SizeT size, Bool readable, Bool writable, Bool executable)
{
    (void)readable;
    if (!writable || !executable)
        return;
    for (Address at = start; at < start + size;) {
        const NSegment *segment = VG_(am_find_nsegment)(at);
        if (!segment)
            return;
        Address end = segment->end < start + size ? segment->end + 1 : start + size;
        if (segment->hasT && !was_always_checked(at))
            VG_(discard_translations)(at, end - at, "ctrace");
        at = end;
    }
}

void rewritable_init(void)
{
    asked = VG_(clo_smc_check);
    VG_(track_change_mem_mprotect)(follow_protection);
}
