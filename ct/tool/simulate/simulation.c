#include "tool/simulate/simulation.h"

#include "tool/code/code_map.h"
#include "tool/code/lines.h"
#include "tool/run/events.h"
#include "tool/run/features.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "pub_tool_machine.h"
#include "pub_tool_options.h"

Tape *simulation_tape;

/* What Valgrind's own simulators use when the processor does not describe its caches. */
#if defined(VGA_arm64)
#define DEFAULT_FIRST_LEVEL ((Geometry){16384, 4, 64})
enum { INSTRUCTION_SHIFT = 2 };
#else
#define DEFAULT_FIRST_LEVEL ((Geometry){65536, 2, 64})
enum { INSTRUCTION_SHIFT = 0 };
#endif
#define DEFAULT_LAST_LEVEL ((Geometry){262144, 8, 64})

static Geometry choose_cache(const char *option, Geometry given, VexCacheKind kind, Geometry otherwise)
{
    if (given.size)
        return given;
    VexArchInfo cpu;
    VG_(machine_get_VexArchInfo)(NULL, &cpu);
    const VexCacheInfo *info = &cpu.hwcache_info;
    for (UInt i = 0; i < info->num_caches; i++) {
        const VexCache *cache = &info->caches[i];
        bool fits =
            kind == UNIFIED_CACHE ? cache->level == info->num_levels && cache->level > 1 : cache->level == 1;
        if (!fits || cache->kind != kind || cache->is_trace_cache)
            continue;
        Geometry geometry = geometry_rounded((Geometry){cache->sizeB, cache->assoc, cache->line_sizeB});
        if (!geometry_fault(geometry))
            return geometry;
    }
    core_warn("this processor does not describe a cache that can be simulated, so %s=%u,%u,%u", option,
              otherwise.size, otherwise.associativity, otherwise.line_size);
    return otherwise;
}

static void check_line(const char *option, Geometry geometry)
{
    UInt widest = VG_(machine_get_size_of_largest_guest_register)();
    if (geometry.line_size < widest)
        options_refuse(option, "A line must hold this processor's widest register, of %u bytes.", widest);
}

static HierarchyOptions choose_caches(void)
{
    HierarchyOptions caches = {
        choose_cache("--I1", options.instruction_cache, INSN_CACHE, DEFAULT_FIRST_LEVEL),
        choose_cache("--D1", options.data_cache, DATA_CACHE, DEFAULT_FIRST_LEVEL),
        choose_cache("--LL", options.last_cache, UNIFIED_CACHE, DEFAULT_LAST_LEVEL),
        options.write_back && !options.cache_use, options.prefetch && !options.cache_use};
    check_line("--I1", caches.instructions);
    check_line("--D1", caches.data);
    check_line("--LL", caches.last);
    if (options.cache_use && options.write_back)
        core_warn("--simulate-wb does not work together with --cacheuse, and is off");
    if (options.cache_use && options.prefetch)
        core_warn("--simulate-hwpref does not work together with --cacheuse, and is off");
    return caches;
}

/* The transfer that decides whose code a new target is may not have been made yet. */
static Function *locate(Address address, ObjectOffset *offset)
{
    if (!code_map_is_known(address))
        return NULL;
    Extent extent = code_map_find(address, NULL);
    *offset = extent_offset(&extent, address);
    return extent.function;
}

static void drain(void)
{
    tape_drain(simulation_tape);
}

static uint32_t pin_context(uint32_t context, const void *unused)
{
    (void)unused;
    tree_pin(&recorder.tree, context);
    return context;
}

static uint32_t move_context(uint32_t context, const void *new_ids)
{
    return new_ids ? ((const uint32_t *)new_ids)[context] : 0;
}

static void pin_loaders(void)
{
    line_use_map_contexts(&simulation_tape->use, pin_context, NULL);
}

static void move_loaders(const uint32_t *new_ids)
{
    line_use_map_contexts(&simulation_tape->use, move_context, new_ids);
}

/* The parent pays for the lines that it loaded. */
static void after_fork_in_child(ThreadId tid)
{
    (void)tid;
    move_loaders(NULL);
}

static bool is_wanted(void)
{
    return events_are_probed() || options.collect_jumps;
}

static void start(void)
{
    /* In an unrolled loop VEX would drop loads and branches that Callgrind counts. */
    VG_(clo_vex_control).iropt_unroll_thresh = 0;

    /* Generated code reaches a static buffer with short addresses. Its pages are touched only if it is used.
     */
    static Tape tape;
    simulation_tape = &tape;
    tape.recorder = &recorder;
    tape.columns = *events_columns();
    tape.instruction_shift = INSTRUCTION_SHIFT;
    tape.locate = locate;
    HierarchyOptions caches = options.cache_sim ? choose_caches() : (HierarchyOptions){0};
    tape_init(&tape, options.cache_sim ? &caches : NULL);

    static const Observer observer = {.pin = pin_loaders, .moved = move_loaders};
    recorder_observe(&recorder, &observer);
    recorder_set_drain(&recorder, drain);
}

void simulation_interrupt(ThreadId tid)
{
    if (!simulation_tape || !recorder.stack)
        return;
    Guest guest;
    VG_(get_shadow_regs_area)(tid, (UChar *)&guest.live, 1, 0, sizeof guest - offsetof(Guest, live));
    tape_close_stretch(simulation_tape, recorder.top, guest.position, guest.live.base);
}

void simulation_pause(ThreadId tid)
{
    if (!simulation_tape)
        return;
    simulation_interrupt(tid);
    tape_restart(simulation_tape);
    TapePosition start = {0};
    PtrdiffT offset = offsetof(Guest, position) - offsetof(Guest, live);
    VG_(set_shadow_regs_area)(tid, 1, offset, sizeof start, (const UChar *)&start);
}

/* The caches have missed accesses, or are about to. */
static void flush_caches(void)
{
    tape_flush_caches(simulation_tape);
}

/* Charges the lines that are still in the caches, since no later part will. */
static void settle_lines(void)
{
    line_use_settle(&simulation_tape->use);
}

static void zero(const Thread *only)
{
    if (!only)
        jumps_zero(&simulation_tape->jumps);
    for (size_t i = 0; only && i < only->trunk->group->nodes.count; i++)
        jumps_zero_node(&simulation_tape->jumps, only->trunk->group->nodes.items[i]);
}

void simulation_want_lines(void)
{
    for (size_t i = 0; options.collect_jumps && i < simulation_tape->jumps.all.count; i++) {
        Jump *jump = simulation_tape->jumps.all.items[i];
        if (jump->taken && jump->target_function == jump->probe->function && !jump->line.file) {
            lines_want(jump->target_function->object, jump->probe->offset, &jump->line);
            lines_want(jump->target_function->object, jump->target, &jump->target_line);
        }
    }
}

const Jump *simulation_jumps(const Node *node)
{
    return options.collect_jumps && !node->hidden ? jumps_of(&simulation_tape->jumps, node) : NULL;
}

static void describe_cache(Output *out, const char *name, const Geometry *geometry)
{
    output_format(out, "desc: %s cache: ", name);
    if (geometry && geometry->associativity == 1)
        output_format(out, "%u B, %u B, direct-mapped", geometry->size, geometry->line_size);
    else if (geometry)
        output_format(out, "%u B, %u B, %u-way associative", geometry->size, geometry->line_size,
                      geometry->associativity);
    output_char(out, '\n');
}

void simulation_describe_caches(Output *out)
{
    const HierarchyOptions *caches = options.cache_sim ? &simulation_tape->hierarchy.options : NULL;
    describe_cache(out, "I1", caches ? &caches->instructions : NULL);
    describe_cache(out, "D1", caches ? &caches->data : NULL);
    describe_cache(out, "LL", caches ? &caches->last : NULL);
}

const Feature simulation_feature = {
    .is_wanted = is_wanted,
    .start = start,
    .finish = settle_lines,
    .zero = zero,
    .after_fork_in_child = after_fork_in_child,
    .before_exec = settle_lines,
    .instrumentation_switched = flush_caches,
};
