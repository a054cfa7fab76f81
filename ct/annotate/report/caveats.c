/* Most caveats are `note` records of the profile, and so rows of one table. */
#include "annotate/report/caveats.h"

#include <string.h>

#include <inttypes.h>

#include "annotate/report/spinning.h"
#include "annotate/text/text.h"
#include "profile/costs.h"
#include "profile/heap.h"
#include "profile/facts.h"

/* The sentence is `before`, the count of `noun` unless that is NULL, and `after`. */
static const struct noted_caveat {
    const char *note, *before, *noun, *after;
} noted[] = {
    {NOTE_LOST_STACK, "the stack was lost and found again", "time",
     "; paths around those points may lack frames"},
    {NOTE_STACK_MISMATCH, "--verify-stack found", "wrong stack", ""},
    {NOTE_UNTRACED_EXEC, "the process went on to exec a program that was not profiled", NULL,
     ". Record with --trace-children=yes to follow it"},
    {NOTE_DROPPED_MARKS, "the recorder dropped", "marker", " past its limit"},
    {NOTE_NO_ALLOCATOR, "no allocator was found", NULL,
     ": a process called no malloc, operator new or the like, or the program has no symbols for them"},
    {NOTE_HEAP_UNWATCHED, "instrumentation was switched off while blocks were live", NULL,
     ". Those that were freed while it was off count as not freed"},
};

static void G_GNUC_PRINTF(3, 4) add(GPtrArray *sentences, const char *lead, const char *format, ...)
{
    GString *sentence = g_string_new(lead);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(sentence, format, arguments);
    va_end(arguments);
    sentence->str[0] = g_ascii_toupper(sentence->str[0]);
    g_ptr_array_add(sentences, g_string_free(sentence, false));
}

static uint32_t first_part(const struct profile *profile)
{
    uint32_t first = UINT32_MAX;
    for (uint32_t id = 1; id < profile->parts.end; id++)
        first = MIN(first, profile_part(profile, id)->number);
    return first;
}

/* Takes `endings`. */
static void add_failures(GPtrArray *sentences, const char *lead, const char *subject, GPtrArray *endings)
{
    for (guint i = 0; i < endings->len; i++) {
        g_autofree char *what = facts_describe_ending(endings->pdata[i]);
        if (strcmp(endings->pdata[i], ENDING_SUCCESS) != 0)
            add(sentences, lead, "%s %s.", subject, what);
    }
    g_ptr_array_unref(endings);
}

/* Says which dump PeakBytes and LeakBytes are from, if there are several. */
static void add_levels(GPtrArray *sentences, const char *lead, const struct profile *profile)
{
    const struct heap_dump *peak = heap_dump(profile, heap_level_dump(profile, LEVEL_PEAK));
    const struct heap_dump *leak = heap_dump(profile, heap_level_dump(profile, LEVEL_LEAK));
    if (heap_has_several_processes(profile))
        add(sentences, lead,
            "peaks and live bytes do not add up across processes. PeakBytes are those of process %" PRIu64
            ", which had the highest peak, and LeakBytes those of process %" PRIu64 "%s.",
            peak->pid, leak->pid, leak->flags & HEAP_FINAL ? ", which ended with the most" : "");
    else if (profile->heap_dumps.end > 2)
        add(sentences, lead,
            "peaks and live bytes do not add up across parts. PeakBytes are those of part %" PRIu64
            ", which had the highest peak, and LeakBytes those of part %" PRIu64 ", the last.",
            peak->part, leak->part);
    else if (profile->has_dropped_levels)
        add(sentences, lead,
            "peaks and live bytes do not add up across runs. PeakBytes and LeakBytes are those of one, since "
            "all had the same.");
}

/* More than a tenth is worth a note. */
static bool is_large(uint64_t part, uint64_t whole)
{
    return part > whole / 10;
}

static void add_clock_reads(GPtrArray *sentences, const char *lead, const struct profile *profile)
{
    int event = profile_find_event(profile, "sysCount");
    uint64_t reads = profile_note(profile, NOTE_CLOCK_READS);
    if (event < 0 || !is_large(reads, profile->totals[event]))
        return;
    g_autofree char *some = text_count(reads), *all = text_count(profile->totals[event]);
    add(sentences, lead,
        "%s of the run's %s system calls only read a clock. Outside Valgrind, which turns the vDSO off, they "
        "would not enter the kernel.",
        some, all);
}

static void add_spinning(GPtrArray *sentences, const char *lead, const struct profile *profile)
{
    uint64_t cost = spinning_in_openmp(profile);
    g_autofree char *share = text_percent(cost, profile->totals[0]);
    if (is_large(cost, profile->totals[0]))
        add(sentences, lead,
            "%s of the run looks like idle OpenMP threads spinning. Record with OMP_WAIT_POLICY=passive to "
            "make them sleep.",
            share);
}

/* Such a note holds its call path as text. As in other paths, the frames that start a thread are left out. */
static void add_outside_input(GPtrArray *sentences, const char *lead, const struct profile *profile)
{
    for (uint32_t id = 1; id < profile->notes.end; id++) {
        const struct note *note = rows_at(&profile->notes, id);
        if (!g_str_has_prefix(note->name, NOTE_OUTSIDE))
            continue;
        g_auto(GStrv) ends =
            g_regex_split_simple("(?<=, at ).* > (?:__libc_start_(?:call_)?main|start_thread) > ",
                                 note->name + strlen(NOTE_OUTSIDE), G_REGEX_RAW, 0);
        g_autofree char *shortened = g_strjoinv("", ends);
        add(sentences, lead, "the run may not repeat, because of input from outside: %s.", shortened);
    }
}

void caveats_add(GPtrArray *sentences, const char *lead, const struct report *report,
                 const struct metric *metric)
{
    const struct profile *profile = report->profile;
    add_failures(sentences, lead, profile->inputs.end > 2 ? "a process" : "the program",
                 facts_program_endings(profile));
    add_failures(sentences, lead, "a child process", facts_child_endings(profile));
    if (costs_are_zero(report->analysis->totals, profile->event_count))
        add(sentences, lead, "the profile is empty: nothing ran while collection was on.");
    if (!report->options->part && first_part(profile) > 1)
        add(sentences, lead,
            "the run dumped several times, and the parts before part %u are missing here. They are in the "
            "files that end in .1, .2 and so on.",
            first_part(profile));
    add_clock_reads(sentences, lead, profile);
    add_spinning(sentences, lead, profile);
    g_autoptr(GPtrArray) shared = facts_values(profile, FACT_SHARED_CODE);
    for (guint i = 0; i < shared->len; i++)
        add(sentences, lead, "%s: the code is the same, so calls by each name count.",
            (char *)shared->pdata[i]);
    uint64_t folded[PROFILE_MAX_EVENTS];
    if (profile_folded(profile, folded) || !costs_are_zero(folded, profile->event_count)) {
        g_autofree char *share =
            text_percent(metric_value(metric, folded), metric_value(metric, profile->totals));
        add(sentences, lead,
            "%s of the cost is in cold paths that were folded when the tree reached --max-contexts. Totals "
            "and each function's own figures are exact%s.",
            share, report->options->diff ? ", but a path that was folded on one side looks new or gone" : "");
    }
    add_levels(sentences, lead, profile);
    for (const struct noted_caveat *row = noted; row < noted + G_N_ELEMENTS(noted); row++) {
        uint64_t count = profile_note(profile, row->note);
        g_autofree char *counted = row->noun ? text_counted(count, row->noun) : g_strdup("");
        if (count)
            add(sentences, lead, "%s%s%s%s.", row->before, row->noun ? " " : "", counted, row->after);
    }
    add_outside_input(sentences, lead, profile);
}

uint64_t caveats_cold_inlined_cost(struct analysis *analysis, const struct metric *metric)
{
    const struct tree *tree = analysis_tree(analysis);
    if (!tree)
        return 0;
    const struct cost_table *table = analysis_functions(analysis);
    uint64_t in_tables = 0, in_tree = 0;
    for (uint32_t i = 0; i < table->count; i++)
        if (profile_function(analysis->profile, table->rows[i].id)->kind == FUNCTION_INLINED)
            in_tables += metric_value(metric, table->rows[i].self);
    for (uint32_t id = 1; id < tree->nodes.end; id++)
        if (tree_node(tree, id)->flags & NODE_INLINED)
            in_tree += metric_value(metric, tree_self(tree, id));
    return in_tables - MIN(in_tables, in_tree);
}

char *caveats_without_lines(const struct analysis *analysis, const struct metric *metric)
{
    uint64_t cost = metric_value(metric, analysis->without_lines),
             total = metric_value(metric, analysis->totals);
    if (!cost || cost < total / 100)
        return NULL;
    g_autofree char *share = text_percent(cost, total);
    return g_strdup_printf(
        "%s of the cost shows on no line, since its lines were counted together with those of "
        "paths that the filter drops.",
        share);
}

char *caveats_timeline(uint64_t threshold)
{
    if (!threshold)
        return g_strdup("The timeline has every call.");
    g_autofree char *count = text_count(threshold);
    return g_strdup_printf(
        "The timeline leaves out calls and turns of fewer than %s instructions, and system calls "
        "that ended sooner than that after the one before. --timeline-threshold and "
        "--timeline-limit decide this when recording.",
        count);
}
