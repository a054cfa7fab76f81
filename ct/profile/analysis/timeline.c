/* The records and marks become slices, each stack is given a track, and one sort puts callers before their
 * callees. One pass over that order then finds each slice's caller, and another applies the filter. */
#include "profile/analysis/timeline.h"

#include <stdlib.h>

#include "profile/analysis/processes.h"

/* A stack of the recorded program. */
struct stack {
    uint64_t serial;
    uint32_t input, kind; /* the end of the key */
    uint64_t begin, end;
    uint32_t thread, track;
};

#define COMPARE(a, b)                                                                                        \
    if ((a) != (b))                                                                                          \
    return (a) < (b) ? -1 : 1

static uint64_t end_of(const struct slice *slice)
{
    return slice->interval.begin + slice->interval.length;
}

static struct stack *stack_of(struct rows *stacks, const struct interval *interval)
{
    struct stack key = {.serial = interval->stack, .input = interval->input, .kind = interval->stack_kind};
    return rows_at(stacks, rows_intern(stacks, &key));
}

/* By input; then the threads, the coroutines in order of creation, and each thread's handlers. */
static int compare_stacks(const void *left, const void *right)
{
    const struct stack *a = *(struct stack *const *)left, *b = *(struct stack *const *)right;
    COMPARE(a->input, b->input);
    COMPARE(a->kind, b->kind);
    if (a->kind != STACK_COROUTINE) {
        COMPARE(a->thread, b->thread);
        COMPARE(a->begin, b->begin);
    }
    COMPARE(a->serial, b->serial);
    return 0;
}

static char *name_track(struct profile *profile, const struct stack *stack, uint32_t ordinal)
{
    if (stack->kind == STACK_COROUTINE)
        return g_strdup_printf("Coroutine %u", ordinal);
    GString *name = g_string_new(NULL);
    g_string_printf(name, "Thread %u", stack->thread);
    const char *given = profile_thread(profile, rows_find(&profile->threads, &stack->thread))->name;
    if (given && *given)
        g_string_append_printf(name, " (%s)", given);
    if (stack->kind == STACK_HANDLER)
        g_string_append(name, " signal handlers");
    if (ordinal > 1)
        g_string_append_printf(name, ", track %u", ordinal);
    return g_string_free(name, false);
}

/* Stacks of one kind in one thread share tracks. Handlers nest, so a track is taken again once it and all
 * that were opened after it are free. */
static void assign_tracks(struct timeline *timeline, struct profile *profile, const struct rows *stacks)
{
    uint32_t count = stacks->end - 1, first_track = 0, busy_count = 0;
    g_autofree struct stack **sorted = g_new(struct stack *, count + 1);
    g_autofree uint64_t *busy_until = g_new(uint64_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = rows_at(stacks, i + 1);
    qsort(sorted, count, sizeof *sorted, compare_stacks);

    timeline->tracks = g_new0(struct track, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        struct stack *stack = sorted[i];
        bool coroutine = stack->kind == STACK_COROUTINE;
        if (i && (stack->input != sorted[i - 1]->input || stack->kind != sorted[i - 1]->kind ||
                  (!coroutine && stack->thread != sorted[i - 1]->thread))) {
            first_track = timeline->track_count;
            busy_count = 0;
        }
        while (!coroutine && busy_count && busy_until[busy_count - 1] <= stack->begin)
            busy_count--;
        stack->track = first_track + busy_count;
        busy_until[busy_count++] = stack->end;
        if (stack->track == timeline->track_count)
            timeline->tracks[timeline->track_count++] =
                (struct track){.name = name_track(profile, stack, busy_count), .input = stack->input};
    }
}

static int compare_turns(const void *left, const void *right)
{
    const struct interval *a = left, *b = right;
    COMPARE(a->input, b->input);
    COMPARE(a->thread, b->thread);
    COMPARE(a->begin, b->begin);
    return 0;
}

/* The last of the sorted intervals that comes before the mark in its thread, or NULL. */
static const struct interval *interval_before(const GArray *sorted, const struct interval *mark)
{
    const struct interval *all = (const struct interval *)sorted->data;
    guint low = 0;
    for (guint high = sorted->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (compare_turns(&all[middle], mark) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low && all[low - 1].input == mark->input && all[low - 1].thread == mark->thread ? &all[low - 1]
                                                                                           : NULL;
}

/* A mark goes on the stack that was running. Where the file does not name that, the turns tell, and if the
 * turn was too short to keep, the mark goes on its thread's own stack. `slices` has the other intervals. */
static void add_marks(GArray *slices, const struct profile *profile, const uint32_t *processes)
{
    g_autoptr(GArray) turns = g_array_new(false, false, sizeof(struct interval));
    g_autoptr(GArray) homes = g_array_new(false, false, sizeof(struct interval));
    for (guint i = 0; i < slices->len; i++) {
        const struct interval *interval = &g_array_index(slices, struct slice, i).interval;
        if (interval->kind == INTERVAL_TURN)
            g_array_append_vals(turns, interval, 1);
        if (interval->stack_kind == STACK_THREAD)
            g_array_append_vals(homes, interval, 1);
    }
    g_array_sort(turns, compare_turns);
    g_array_sort(homes, compare_turns);

    for (uint32_t id = 1; id < profile->marks.end; id++) {
        const struct mark *mark = profile_mark(profile, id);
        struct interval interval = {.kind = INTERVAL_MARK,
                                    .begin = mark->clock,
                                    .stack = mark->stack,
                                    .stack_kind = mark->stack_kind,
                                    .input = processes[mark->input],
                                    .thread = mark->thread,
                                    .name = mark->name};
        if (!mark->stack) {
            const struct interval *running = interval_before(turns, &interval);
            if (!running || running->begin + running->length < mark->clock)
                running = interval_before(homes, &interval);
            /* A thread with no record at all gets a serial that the recorder never reaches. */
            interval.stack = running ? running->stack : UINT64_MAX - mark->thread;
            interval.stack_kind = running ? running->stack_kind : STACK_THREAD;
        }
        struct slice slice = {.interval = interval, .payload = mark->payload, .order = slices->len};
        g_array_append_val(slices, slice);
    }
}

static void gather_slices(struct timeline *timeline, const struct profile *profile, uint32_t thread)
{
    g_autofree uint32_t *processes = processes_by_input(profile);
    for (uint32_t id = 1; id < profile->inputs.end; id++)
        timeline->process_count += processes[id] == id;
    GArray *slices = g_array_sized_new(false, false, sizeof(struct slice), profile->intervals.end);
    for (uint32_t id = 1; id < profile->intervals.end; id++) {
        struct slice slice = {.interval = *(struct interval *)rows_at(&profile->intervals, id),
                              .order = slices->len};
        slice.interval.input = processes[slice.interval.input];
        g_array_append_val(slices, slice);
    }
    add_marks(slices, profile, processes);

    uint32_t count = slices->len;
    timeline->slices = (struct slice *)g_array_free(slices, false);
    timeline->begin = count ? UINT64_MAX : 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct slice *slice = &timeline->slices[i];
        timeline->begin = MIN(timeline->begin, slice->interval.begin);
        timeline->end = MAX(timeline->end, end_of(slice));
        if (!thread || slice->interval.thread == thread)
            timeline->slices[timeline->slice_count++] = *slice;
    }
}

/* What takes no time follows the instruction that caused it, and so comes before a call that begins then. */
static int compare_slices(const void *left, const void *right)
{
    const struct slice *a = left, *b = right;
    COMPARE(a->track, b->track);
    COMPARE(a->interval.begin, b->interval.begin);
    COMPARE(a->interval.length > 0, b->interval.length > 0);
    if (a->interval.length) {
        COMPARE(a->interval.kind != INTERVAL_TURN, b->interval.kind != INTERVAL_TURN);
        COMPARE(b->interval.length, a->interval.length);
        COMPARE(a->interval.kind, b->interval.kind);
        COMPARE(b->order, a->order);
    }
    COMPARE(a->order, b->order);
    return 0;
}

static void sort_into_tracks(struct timeline *timeline, struct profile *profile)
{
    struct rows stacks;
    rows_init(&stacks, sizeof(struct stack), offsetof(struct stack, begin));
    for (uint32_t i = 0; i < timeline->slice_count; i++) {
        const struct slice *slice = &timeline->slices[i];
        uint32_t known = stacks.end;
        struct stack *stack = stack_of(&stacks, &slice->interval);
        stack->begin = stacks.end > known ? slice->interval.begin : MIN(stack->begin, slice->interval.begin);
        stack->end = MAX(stack->end, end_of(slice));
        stack->thread = slice->interval.thread;
    }
    assign_tracks(timeline, profile, &stacks);
    for (uint32_t i = 0; i < timeline->slice_count; i++)
        timeline->slices[i].track = stack_of(&stacks, &timeline->slices[i].interval)->track;
    qsort(timeline->slices, timeline->slice_count, sizeof *timeline->slices, compare_slices);
    rows_clear(&stacks);
}

/* Per slice, while filtering. */
struct nesting {
    uint32_t caller;  /* one more than the index of the call around it, or 0 */
    uint32_t shown;   /* the calls that are shown around its callees */
    uint32_t counted; /* those of them that count against the filter's depth */
    bool focused;     /* it or a caller matches the focus */
    bool excluded;    /* it or a caller is excluded */
    bool kept;
};

static bool find_callers(const struct timeline *timeline, struct nesting *nesting, GError **error)
{
    uint32_t open = 0;
    for (uint32_t i = 0; i < timeline->slice_count; i++) {
        const struct slice *slice = &timeline->slices[i];
        if (i && slice->track != slice[-1].track)
            open = 0;
        if (slice->interval.kind == INTERVAL_TURN)
            continue;
        while (open &&
               end_of(&timeline->slices[open - 1]) < slice->interval.begin + (slice->interval.length > 0))
            open = nesting[open].caller;
        if (open && end_of(&timeline->slices[open - 1]) < end_of(slice)) {
            g_set_error(error, PROFILE_ERROR, 0,
                        "the timeline is damaged: the call at clock %" G_GUINT64_FORMAT
                        " outlasts its caller",
                        slice->interval.begin);
            return false;
        }
        nesting[i + 1].caller = open;
        if (slice->interval.kind == INTERVAL_CALL)
            open = i + 1;
    }
    return true;
}

enum { MATCH_KNOWN = 1, MATCH_FOCUS = 2, MATCH_HIDE = 4, MATCH_EXCLUDE = 8 };

static unsigned match(const struct analysis *analysis, uint8_t *matches, uint32_t function)
{
    if (!matches[function])
        matches[function] = MATCH_KNOWN | (analysis_is_focus(analysis, function) ? MATCH_FOCUS : 0) |
                            (analysis_hides(analysis, function) ? MATCH_HIDE : 0) |
                            (analysis_excludes(analysis, function) ? MATCH_EXCLUDE : 0);
    return matches[function];
}

/* Sets the depths, and drops what the filter does not keep. */
static void apply_filter(struct timeline *timeline, const struct analysis *analysis, struct nesting *nesting)
{
    const struct filter *filter = &analysis->filter;
    g_autofree uint8_t *matches = g_new0(uint8_t, analysis->profile->functions.end);
    nesting[0].focused = !filter->focus;
    for (uint32_t i = 0; i < timeline->slice_count; i++) {
        struct slice *slice = &timeline->slices[i];
        struct nesting *own = &nesting[i + 1], *caller = &nesting[own->caller];
        bool is_call = slice->interval.kind == INTERVAL_CALL;
        unsigned matched = is_call ? match(analysis, matches, slice->interval.function) : 0;
        own->focused = caller->focused || matched & MATCH_FOCUS || slice->interval.kind == INTERVAL_TURN;
        bool too_deep = is_call && filter->depth && caller->counted >= filter->depth;
        own->excluded = caller->excluded || matched & MATCH_EXCLUDE;
        own->kept = !own->excluded && !(matched & MATCH_HIDE) && !too_deep;
        own->shown = caller->shown + own->kept;
        own->counted = caller->counted + (own->kept && own->focused);
        slice->depth = caller->shown;
    }
    for (uint32_t id = timeline->slice_count; id; id--)
        nesting[nesting[id].caller].focused |= nesting[id].focused;

    uint32_t count = 0;
    for (uint32_t i = 0; i < timeline->slice_count; i++) {
        if (!nesting[i + 1].kept || !nesting[i + 1].focused)
            continue;
        struct track *track = &timeline->tracks[timeline->slices[i].track];
        if (!track->end)
            track->first = count;
        timeline->slices[count++] = timeline->slices[i];
        track->end = count;
    }
    timeline->slice_count = count;
}

struct timeline *timeline_new(struct analysis *analysis, const char *what, GError **error)
{
    if (!analysis->profile->has_timeline) {
        g_set_error(error, PROFILE_ERROR, 0,
                    "%s needs a timeline, and this profile has none: record it with ctrace --timeline=yes",
                    what);
        return NULL;
    }
    struct timeline *timeline = g_new0(struct timeline, 1);
    gather_slices(timeline, analysis->profile, analysis->filter.thread);
    sort_into_tracks(timeline, analysis->profile);
    g_autofree struct nesting *nesting = g_new0(struct nesting, timeline->slice_count + 1);
    if (!find_callers(timeline, nesting, error)) {
        timeline_free(timeline);
        return NULL;
    }
    apply_filter(timeline, analysis, nesting);
    return timeline;
}

char *timeline_track_title(const struct timeline *timeline, const struct profile *profile,
                           const struct track *track)
{
    return timeline->process_count > 1
               ? g_strdup_printf("%s of %s", track->name, profile_input(profile, track->input)->path)
               : g_strdup(track->name);
}

void timeline_free(struct timeline *timeline)
{
    for (uint32_t track = 0; track < timeline->track_count; track++)
        g_free(timeline->tracks[track].name);
    g_free(timeline->tracks);
    g_free(timeline->slices);
    g_free(timeline);
}
