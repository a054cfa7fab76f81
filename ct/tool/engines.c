#include "tool/engines.h"

#include "tool/code/rewritable.h"
#include "tool/direct/direct.h"
#include "tool/dump/write_records.h"
#include "tool/run/features.h"
#include "tool/run/instrumentation.h"
#include "tool/run/options.h"
#include "tool/vex/instrument.h"
#include "pub_tool_machine.h"

#include "common/format.h"

static struct {
    bool is_debugged;
    bool is_direct;
    bool ran_direct, ran_vex;
    Bool explains_bad_instructions; /* --sigill-diagnostics */
} engines;

/* What keeps the direct engine from running now, or NULL. */
static const char *obstacle(void)
{
    if (options.engine == ENGINE_VEX)
        return "--engine=vex";
    if (engines.is_debugged)
        return "a debugger";
    return instrumentation_is_on() ? options_needing_vex() : NULL;
}

static void choose(void)
{
    bool was_debugged = engines.is_debugged, was_direct = engines.is_direct;
    engines.is_debugged = remote_connected();
    engines.is_direct = DIRECT_IS_BUILT && !obstacle();
    *(engines.is_direct ? &engines.ran_direct : &engines.ran_vex) = true;
    if (engines.is_direct == was_direct && engines.is_debugged == was_debugged)
        return;
    direct_set_active(engines.is_direct);
    if (VG_(get_bbs_translated)())
        core_discard_all();
}

/* The core says that it is about to read the program's code, which is the last moment to tell VEX how much to
 * decode. VEX does that before the tool sees the block, and complains there of an instruction that it lacks.
 */
static void before_reading(CorePart part, ThreadId tid, const HChar *what, Addr address, SizeT size)
{
    (void)what, (void)size;
    if (part != Vg_CoreTranslate)
        return;
    choose();
    instrument_prepare(engines.is_debugged);
    rewritable_prepare_translation(address);
    /* The first block of a wrapper counts as the wrapped function's, which only VEX's instrumenter does. */
    bool is_direct = engines.is_direct && address == VG_(get_IP)(tid);
    vex_control.guest_max_insns = is_direct ? 1 : VG_(clo_vex_control).guest_max_insns;
    VG_(clo_sigill_diag) = engines.explains_bad_instructions && !(is_direct && direct_takes(address));
}

IRSB *engines_instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                         const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                         IRType host_word)
{
    (void)layout, (void)host, (void)guest_word, (void)host_word;
    VG_(clo_sigill_diag) = engines.explains_bad_instructions;
    /* The extents are the core's record of the bytes that the translation depends on. Both engines add to it.
     */
    VexGuestExtents *depends_on = (VexGuestExtents *)extents;
    if (closure->nraddr == closure->readdr && direct_takes(closure->readdr))
        return direct_entry(closure->readdr, in, depends_on);
    IRSB *out = instrument(closure, direct_before_instrumenting(in), depends_on);
    return direct_after_instrumenting(out, obstacle());
}

static void start(void)
{
    if (!DIRECT_IS_BUILT && !options.is_inherited) {
        if (options.engine == ENGINE_DIRECT)
            options_refuse("--engine=direct", "The direct engine runs only 64-bit x86 programs.");
        if (options.shows_host_cpu)
            options_refuse("--cpu=host", "It works only with 64-bit x86 programs.");
    }
    if (options.engine == ENGINE_DIRECT && options_needing_vex())
        options_refuse("--engine=direct", "It cannot be used with %s, which needs VEX.",
                       options_needing_vex());
    if (options.engine == ENGINE_DIRECT && VG_(clo_vgdb_error) == 0)
        options_refuse("--engine=direct", "It cannot be used with --vgdb-error=0, since gdb needs VEX.");
    engines.explains_bad_instructions = VG_(clo_sigill_diag);
    rewritable_init();
    VG_(track_pre_mem_read)(before_reading);
}

static void before_running(ThreadId tid)
{
    (void)tid;
    choose();
}

static void write(Records *records)
{
    if (engines.ran_direct)
        records_fact(records, FACT_ENGINE, "direct");
    if (engines.ran_vex)
        records_fact(records, FACT_ENGINE, "vex");
    char *features = direct_host_features();
    if (features)
        records_fact(records, FACT_CPU, features);
    host_release(features);
}

const Feature engines_feature = {.start = start, .before_running = before_running, .write = write};
