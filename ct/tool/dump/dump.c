#include "tool/dump/dump.h"

#include "tool/code/lines.h"
#include "tool/code/names.h"
#include "tool/dump/write_body.h"
#include "tool/dump/write_scopes.h"
#include "tool/follow/threads.h"
#include "tool/run/events.h"
#include "tool/run/features.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "tool/simulate/simulation.h"
#include "pub_tool_xarray.h"
#include "pub_tool_clientstate.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_options.h"

#include "model/fold.h"

static struct {
    char *name; /* OUT */
    uint64_t part;
    bool begun; /* OUT has parts that later ones are added to */
    uint32_t serial;
    uint64_t clock_begin, blocks_begin;
    uint64_t dumped[MAX_EVENTS]; /* the costs in the parts that were zeroed after writing */
    ARRAY(char *) provisional;   /* the files that a failed exec makes redundant */
} dumps;

typedef struct {
    const char *trigger;
    Thread *only;  /* NULL for all */
    bool numbered; /* not the last */
    bool provisional, untraced_exec;
    uint64_t totals[MAX_EVENTS]; /* the result */
} Dump;

static void choose_name(void)
{
    const char *option = options.as_callgrind ? "--callgrind-out-file" : "--ctrace-out-file";
    dumps.name = VG_(expand_file_name)(option, options.out_file);
    if ((uint64_t)VG_(getpid)() != options.first_pid && !VG_(strstr)(options.out_file, "%p") &&
        !output_is_special(dumps.name))
        dumps.name = core_format("%s.%d", dumps.name, VG_(getpid)());
}

void dump_init(void)
{
    dumps.part = options.first_part;
    dumps.begun = dumps.part > 1;
    choose_name();
    /* Refusing to start a program that a traced one has started would change what that one does. */
    const char *fault = options.is_inherited ? NULL : output_check(dumps.name);
    if (fault) {
        core_warn("cannot write %s: %s", dumps.name, fault);
        options_refuse("--ctrace-out-file", "Name a file in a folder that can be written.");
    }
}

static uint64_t blocks_run(void)
{
    uint64_t blocks = threads_blocks_run();
    FEATURES_CALL(count_blocks, &blocks);
    return blocks;
}

static void write_header(const Part *part, const Dump *dump, bool starts_file)
{
    Output *out = part->out;
    if (starts_file) {
        output_format(out,
                      "# callgrind format\nversion: 1\ncreator: ctrace-%s\npid: %d\ncmd:  ", PACKAGE_VERSION,
                      VG_(getpid)());
        output_name(out, VG_(args_the_exename));
        for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_client)) && !options.keep_private; i++) {
            output_char(out, ' ');
            output_name(out, *(const char **)VG_(indexXA)(VG_(args_for_client), i));
        }
    }
    output_format(out, "\npart: %llu\n", (ULong)dumps.part);
    if (part->thread)
        output_format(out, "thread: %u\n", part->thread->number);
    if (starts_file) {
        output_string(out, "\n\n");
        simulation_describe_caches(out);
    }
    output_format(out,
                  "\ndesc: Timerange: Basic block %llu - %llu\ndesc: Trigger: ", (ULong)dumps.blocks_begin,
                  (ULong)blocks_run());
    output_name(out, dump->trigger);
    output_format(out, "\n\npositions:%s%s\n", options.dump_instr ? " instr" : "",
                  options.dump_line ? " line" : "");
    events_describe(out);
}

static void write_part(Part *part, const Dump *dump, bool starts_file)
{
    part->serial = ++dumps.serial;
    write_header(part, dump, starts_file);
    output_string(part->out, "summary:");
    output_costs(part->out, part->totals, events_count());
    output_string(part->out, "\n\n");
    write_body(part);
    Records records = {.part = part, .out = part->out};
    write_records(&records);
    write_scopes(&records);
    array_release(&records.counters);
    output_string(part->out, "\ntotals:");
    output_costs(part->out, part->totals, events_count());
    output_char(part->out, '\n');
}

/* Lists the contexts that have anything to show, grouped by trunk. ends[i] becomes the index in the list
 * after the last context of trunk i. `scratch` has an item for each context, and is all zeros before and
 * after. */
static uint32_t *list_contexts(const uint64_t *inclusive, uint32_t *scratch, size_t *ends)
{
    const Tree *tree = &recorder.tree;
    for (uint32_t id = tree->count - 1; id > 0; id--) {
        uint64_t any = scratch[id] | tree->contexts[id].calls | (tree->folds ? tree_folded(tree, id)[0] : 0);
        for (uint32_t event = 0; event < tree->event_count; event++)
            any |= inclusive[(size_t)id * tree->event_count + event];
        if (any)
            scratch[id] = scratch[tree->details[id].parent] = 1;
    }
    /* Each context to be listed gets the number of its trunk, counting from 1. */
    for (uint32_t id = 1, trunks = 0; id < tree->count; id++) {
        if (!tree->details[id].parent) {
            scratch[id] = ++trunks;
        } else if (scratch[id]) {
            scratch[id] = scratch[tree->details[id].parent];
            ends[scratch[id]]++;
        }
    }
    for (size_t i = 1; i <= tree->trunks.count; i++)
        ends[i] += ends[i - 1];
    uint32_t *list = host_reserve(tree->count * sizeof *list, PAGES_DENSE);
    for (uint32_t id = 0; id < tree->count; id++) {
        if (scratch[id] && tree->details[id].parent)
            list[ends[scratch[id] - 1]++] = id;
        scratch[id] = 0;
    }
    return list;
}

static char *file_name(const Dump *dump, const Thread *thread)
{
    char suffix[64] = "";
    if (!options.combine_dumps && !output_is_special(dumps.name)) {
        UInt length = dump->numbered ? VG_(sprintf)(suffix, ".%llu", (ULong)dumps.part) : 0;
        if (thread)
            VG_(sprintf)(suffix + length, "-%02u", thread->number);
    }
    return core_format("%s%s", dumps.name, suffix);
}

static bool write_files(Dump *dump, Part whole, const size_t *ends)
{
    const Tree *tree = &recorder.tree;
    size_t first_part = dump->only ? dump->only->number - 1 : 0;
    size_t part_count = options.separate_threads && !dump->only ? tree->trunks.count : first_part + 1;
    bool whole_ok = true, appending = options.combine_dumps && dumps.begun;
    ARRAY(char *) written = {0};
    Output *out = NULL;
    for (size_t i = first_part; i < part_count && whole_ok; i++) {
        size_t first = options.separate_threads ? i : 0,
               last = options.separate_threads ? i : tree->trunks.count - 1;
        size_t begin = first ? ends[first - 1] : 0;
        Part part = whole;
        part.contexts += begin;
        part.context_count = ends[last] - begin;
        part.nodes = tree->trunks.items[i]->group;
        part.thread = options.separate_threads ? threads_by_index(tree->trunks.items[i]->thread - 1) : NULL;
        part.is_first = i == first_part;
        for (size_t trunk = first; trunk <= last; trunk++)
            for (size_t event = 0; event < tree->event_count; event++)
                part.totals[event] +=
                    whole.inclusive[tree->trunks.items[trunk]->context * tree->event_count + event];
        for (size_t event = 0; event < tree->event_count; event++)
            dump->totals[event] += part.totals[event];

        if (part.context_count || part.is_first) {
            bool starts_file = !out && !appending;
            if (!out) {
                array_push(&written, file_name(dump, part.thread));
                out = output_open(written.items[written.count - 1], appending);
            }
            part.out = out;
            write_part(&part, dump, starts_file);
        }
        if (out && (!options.combine_dumps || i == part_count - 1)) {
            whole_ok = output_close(out);
            out = NULL;
        }
    }

    /* The costs of a failed dump go into the next one, so the threads' files that did succeed must go. */
    for (size_t i = 0; i < written.count; i++) {
        bool is_sibling = !VG_STREQ(written.items[i], dumps.name);
        if (!whole_ok && dump->numbered && is_sibling && i + 1 < written.count)
            VG_(unlink)(written.items[i]);
        if (whole_ok && dump->provisional && is_sibling)
            array_push(&dumps.provisional, written.items[i]);
        else
            host_release(written.items[i]);
    }
    array_release(&written);
    return whole_ok;
}

static bool write_dump(Dump *dump)
{
    const Tree *tree = &recorder.tree;
    REQUIRE(recorder_is_charged(&recorder));
    features_catch_up();
    FEATURES_CALL(before_reading);
    names_settle();
    simulation_want_lines();
    lines_settle();
    uint64_t *inclusive = fold_inclusive_costs(tree);
    uint32_t *ids = host_reserve(tree->count * sizeof *ids, PAGES_DENSE);
    size_t *ends = host_allocate((tree->trunks.count + 1) * sizeof *ends);
    uint32_t *list = list_contexts(inclusive, ids, ends);

    Part whole = {.contexts = list,
                  .inclusive = inclusive,
                  .context_ids = ids,
                  .clock_begin = dumps.clock_begin,
                  .number = dumps.part,
                  .is_final = !dump->numbered,
                  .untraced_exec = dump->untraced_exec};
    bool written = write_files(dump, whole, ends);

    host_release(ends);
    host_unreserve(list, tree->count * sizeof *list);
    host_unreserve(ids, tree->count * sizeof *ids);
    fold_release_costs(tree, inclusive);
    FEATURES_CALL(after_reading);
    return written;
}

static void zero_thread(Thread *thread)
{
    tree_zero_trunk(&recorder.tree, thread->trunk);
    FEATURES_CALL(zero, thread);
}

static void zero_all(void)
{
    tree_zero(&recorder.tree);
    FEATURES_CALL(zero, NULL);
    dumps.clock_begin = recorder.clock;
    dumps.blocks_begin = blocks_run();
}

void dump_zero(void)
{
    FEATURES_CALL(discard);
    zero_all();
}

static bool write_and_zero(Dump *dump)
{
    if (!write_dump(dump))
        return false;
    events_add_part(dumps.dumped, dump->totals);
    dumps.part++;
    dumps.begun = true;
    if (dump->only)
        zero_thread(dump->only);
    else
        zero_all();
    return true;
}

bool dump_part(const char *trigger)
{
    return write_and_zero(&(Dump){trigger, .numbered = true});
}

static bool concerns_one_thread(void)
{
    return options.separate_threads && !options.timeline && !options.collect_heap && threads_count() > 1;
}

bool dump_own_part(const char *trigger)
{
    return write_and_zero(&(Dump){trigger, concerns_one_thread() ? recorder.thread : NULL, .numbered = true});
}

void dump_own_zero(void)
{
    if (concerns_one_thread())
        zero_thread(recorder.thread);
    else
        dump_zero();
}

void dump_final(void)
{
    Dump dump = {.trigger = "Program termination"};
    bool written = write_dump(&dump);

    if (VG_(clo_verbosity) == 0)
        return;
    events_add_part(dumps.dumped, dump.totals);
    events_print_summary(dumps.dumped);
    if (written && !options.as_callgrind && !output_is_special(dumps.name)) {
        VG_(umsg)("\n");
        bool one_file = !options.separate_threads || options.combine_dumps;
        core_warn("for a report, run: ctrace_annotate %s%s", dumps.name, one_file ? "" : "-*");
    }
}

void dump_before_exec(bool traced)
{
    Dump dump = {"Exec", .numbered = traced, .provisional = traced, .untraced_exec = !traced};
    /* What was added to a file or sent down a pipe cannot be taken back. */
    if (options.combine_dumps || output_is_special(dumps.name))
        write_and_zero(&dump);
    else if (write_dump(&dump) && traced)
        dumps.part++;
}

void dump_after_failed_exec(void)
{
    if (dumps.provisional.count)
        dumps.part--;
    while (dumps.provisional.count) {
        char *name = dumps.provisional.items[--dumps.provisional.count];
        VG_(unlink)(name);
        host_release(name);
    }
}

uint64_t dump_next_part(void)
{
    return dumps.part;
}

void dump_start_child(void)
{
    dump_zero();
    VG_(memset)(dumps.dumped, 0, sizeof dumps.dumped);
    dumps.part = 1;
    dumps.begun = false;
    choose_name();
}
