/* Prints one line for each call, system call and mark, in the order in which they began, and a line wherever
 * the trace passes to another thread, coroutine or handler. */
#include "annotate/export/replay.h"

#include <inttypes.h>
#include <stdlib.h>

#include "annotate/report/caveats.h"
#include "annotate/text/terminal.h"
#include "annotate/text/text.h"
#include "profile/analysis/timeline.h"

/* Indentation starts again after this many levels, and the depth is then given in figures. */
enum { DEEPEST_INDENT = 64 };

struct replay {
    struct terminal terminal;
    const struct profile *profile;
    struct printed_names *names;
    int width; /* of a column of numbers */
};

/* Slices are already in order within a track. Between tracks, a system call comes before the work that goes
 * on while it waits. */
static int compare_beginnings(const void *left, const void *right)
{
    const struct slice *a = *(const struct slice *const *)left, *b = *(const struct slice *const *)right;
    bool a_is_call = a->interval.kind == INTERVAL_CALL, b_is_call = b->interval.kind == INTERVAL_CALL;
    if (a->interval.input != b->interval.input)
        return a->interval.input < b->interval.input ? -1 : 1;
    if (a->interval.begin != b->interval.begin)
        return a->interval.begin < b->interval.begin ? -1 : 1;
    if (a_is_call != b_is_call)
        return a_is_call - b_is_call;
    return (a > b) - (a < b);
}

static void print_slice(struct replay *replay, const struct slice *slice)
{
    const struct interval *interval = &slice->interval;
    struct terminal *terminal = &replay->terminal;
    g_autofree char *begin = text_count(interval->begin);
    g_autofree char *length = interval->kind == INTERVAL_MARK ? g_strdup("") : text_count(interval->length);
    fprintf(terminal->out, "%*s  %*s  %*s", replay->width, begin, replay->width, length,
            2 * (int)(slice->depth % DEEPEST_INDENT), "");
    if (slice->depth >= DEEPEST_INDENT)
        fprintf(terminal->out, "[depth %u] ", slice->depth);

    if (interval->kind == INTERVAL_CALL) {
        terminal_print(terminal, STYLE_PLAIN,
                       printed_name(replay->names, replay->profile, interval->function));
        g_autofree char *values = interval->values ? call_values_describe(interval->values) : g_strdup("");
        terminal_print(terminal, STYLE_GOOD, values);
        if (interval->flags & SPAN_BEGAN_EARLIER)
            terminal_print(terminal, STYLE_DIM, " (began earlier)");
        if (interval->flags & SPAN_STILL_OPEN)
            terminal_print(terminal, STYLE_DIM, " (still open)");
    } else {
        bool is_mark = interval->kind == INTERVAL_MARK;
        g_autofree char *text =
            g_strdup_printf("[%s %s%s%s]", is_mark ? "mark" : "system call", interval->name,
                            is_mark && *slice->payload ? ": " : "", is_mark ? slice->payload : "");
        terminal_print(terminal, is_mark ? STYLE_GOOD : STYLE_PLACE, text);
    }
    fputc('\n', terminal->out);
}

static void print_switch(struct replay *replay, const struct timeline *timeline, uint32_t track)
{
    g_autofree char *title = timeline_track_title(timeline, replay->profile, &timeline->tracks[track]);
    g_autofree char *text = g_strconcat("-- ", title, NULL);
    terminal_print(&replay->terminal, STYLE_BOLD, text);
    fputc('\n', replay->terminal.out);
}

enum status replay_write(struct report *report, GError **error)
{
    struct timeline *timeline = timeline_new(report->analysis, "--replay", error);
    if (!timeline)
        return STATUS_ERROR;
    g_autofree const struct slice **order = g_new(const struct slice *, timeline->slice_count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < timeline->slice_count; i++)
        if (timeline->slices[i].interval.kind != INTERVAL_TURN)
            order[count++] = &timeline->slices[i];
    qsort(order, count, sizeof *order, compare_beginnings);

    const struct profile *profile = report->profile;
    g_autofree char *end = text_count(timeline->end);
    struct replay replay = {terminal_open(report->out), profile, report->names,
                            MAX(strlen(end), strlen("length"))};
    printed_names_settle_calls(report->names, profile, timeline);
    g_autofree char *threshold = caveats_timeline(profile->timeline_threshold);
    terminal_paragraph(&replay.terminal, STYLE_DIM, "The clock counts the instructions of all threads. %s",
                       threshold);
    fprintf(report->out, "\n%*s  %*s  call\n", replay.width, "begin", replay.width, "length");
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || order[i]->track != order[i - 1]->track)
            print_switch(&replay, timeline, order[i]->track);
        print_slice(&replay, order[i]);
    }
    timeline_free(timeline);
    return STATUS_OK;
}
