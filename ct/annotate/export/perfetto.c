/* An input file is a process of the trace, and a track is a thread of it. Calls and system calls are complete
 * events ("X"), and marks are instant ones. Turns do not nest with calls, so they have a thread of their own,
 * which shows what was running.
 *
 * The format's times are microseconds. An instruction is written as a nanosecond, in three exact decimals. */
#include "annotate/export/perfetto.h"

#include <inttypes.h>

#include "annotate/export/json_calls.h"
#include "annotate/text/json.h"
#include "annotate/text/text.h"
#include "profile/analysis/timeline.h"

/* Every event repeats its name, so this bounds the size of the trace. */
enum { LONGEST_NAME = 120 };

struct trace {
    struct json *json;
    const struct profile *profile;
    const struct timeline *timeline;
    struct printed_names *names;
    bool full_names;
    char **function_names, **track_names; /* as JSON */
};

static char *name_as_json(const char *name, bool whole)
{
    g_autofree char *clean = text_clean(name);
    char *quoted = json_quote(clean);
    for (size_t width = LONGEST_NAME; !whole && strlen(quoted) > LONGEST_NAME + 2 && width > 4;
         width = width * 3 / 4) {
        g_autofree char *cut = text_fit(clean, width, TEXT_CUT_MIDDLE);
        g_free(quoted);
        quoted = json_quote(cut);
    }
    return quoted;
}

static const char *function_name(struct trace *trace, uint32_t id)
{
    if (!trace->function_names[id])
        trace->function_names[id] =
            name_as_json(printed_name(trace->names, trace->profile, id), trace->full_names);
    return trace->function_names[id];
}

/* Leaves the event open. */
static void begin_event(struct json *json, const char *phase, uint32_t input, uint32_t thread)
{
    json_object(json, NULL);
    json_text(json, "ph", phase);
    json_number(json, "pid", input);
    json_number(json, "tid", thread);
}

static void write_time(struct json *json, const char *key, uint64_t instructions)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%" PRIu64 ".%03u", instructions / 1000, (unsigned)(instructions % 1000));
    json_literal(json, key, digits);
}

/* `what` is process_name or thread_name. */
static void write_name(struct json *json, const char *what, uint32_t input, uint32_t thread,
                       const char *quoted)
{
    begin_event(json, "M", input, thread);
    json_text(json, "name", what);
    json_object(json, "args");
    json_literal(json, "name", quoted);
    json_close(json);
    json_close(json);
}

/* Viewers take a thread whose id is that of its process for the main one, so ids start past those. */
static uint32_t turns_thread(const struct trace *trace, uint32_t input)
{
    return trace->profile->inputs.end + input;
}

static uint32_t track_thread(const struct trace *trace, uint32_t track)
{
    return 2 * trace->profile->inputs.end + track;
}

static void write_names(struct trace *trace)
{
    for (uint32_t id = 0; id < trace->timeline->track_count; id++) {
        const struct track *track = &trace->timeline->tracks[id];
        if (id == 0 || track->input != track[-1].input) {
            const struct input *input = profile_input(trace->profile, track->input);
            g_autofree char *name =
                g_strdup_printf("%s (pid %" PRIu64 ", 1 ns = 1 instruction)", input->command, input->pid);
            g_autofree char *quoted = name_as_json(name, trace->full_names);
            write_name(trace->json, "process_name", track->input, 0, quoted);
            write_name(trace->json, "thread_name", track->input, turns_thread(trace, track->input),
                       "\"Running\"");
        }
        trace->track_names[id] = name_as_json(track->name, trace->full_names);
        write_name(trace->json, "thread_name", track->input, track_thread(trace, id), trace->track_names[id]);
    }
}

static void write_call_details(struct json *json, const struct interval *call)
{
    json_object(json, "args");
    if (call->values)
        json_calls_write_values(json, call->values);
    if (call->flags & SPAN_BEGAN_EARLIER)
        json_bool(json, "began_earlier", true);
    if (call->flags & SPAN_STILL_OPEN)
        json_bool(json, "still_open", true);
    json_close(json);
}

static void write_slice(struct trace *trace, const struct slice *slice)
{
    const struct interval *interval = &slice->interval;
    struct json *json = trace->json;
    bool is_turn = interval->kind == INTERVAL_TURN, is_mark = interval->kind == INTERVAL_MARK;
    begin_event(json, is_mark ? "i" : "X", interval->input,
                is_turn ? turns_thread(trace, interval->input) : track_thread(trace, slice->track));
    write_time(json, "ts", interval->begin);
    if (!is_mark)
        write_time(json, "dur", interval->length);

    if (is_turn) {
        json_literal(json, "name", trace->track_names[slice->track]);
        json_text(json, "cat", "turn");
        json_object(json, "args");
        json_number(json, "thread", interval->thread);
        json_close(json);
    } else if (is_mark) {
        json_text(json, "name", interval->name);
        json_text(json, "cat", "mark");
        json_text(json, "s", "t");
        json_object(json, "args");
        json_text(json, "payload", slice->payload);
        json_close(json);
    } else if (interval->kind == INTERVAL_SYSCALL) {
        json_text(json, "name", interval->name);
        json_text(json, "cat", "syscall");
    } else {
        json_literal(json, "name", function_name(trace, interval->function));
        json_text(json, "cat", "call");
        if (interval->values || interval->flags)
            write_call_details(json, interval);
    }
    json_close(json);
}

static void write_trace(struct trace *trace)
{
    struct json *json = trace->json;
    json_object(json, NULL);
    json_text(json, "displayTimeUnit", "ns");
    json_object(json, "otherData");
    json_text(json, "clock", "1 ns stands for 1 instruction");
    json_number(json, "threshold", trace->profile->timeline_threshold);
    json_close(json);
    json_array(json, "traceEvents");
    write_names(trace);
    for (uint32_t i = 0; i < trace->timeline->slice_count; i++)
        write_slice(trace, &trace->timeline->slices[i]);
    json_close(json);
    json_close(json);
}

enum status perfetto_write(struct report *report, GError **error)
{
    struct timeline *timeline = timeline_new(report->analysis, "--format=perfetto", error);
    if (!timeline)
        return STATUS_ERROR;
    const struct profile *profile = report->profile;
    struct trace trace = {json_new(report->out, JSON_COMPACT),
                          profile,
                          timeline,
                          report->names,
                          report->options->full_names,
                          g_new0(char *, profile->functions.end),
                          g_new0(char *, timeline->track_count + 1)};
    printed_names_settle_calls(report->names, profile, timeline);
    write_trace(&trace);

    json_free(trace.json);
    for (uint32_t id = 0; id < profile->functions.end; id++)
        g_free(trace.function_names[id]);
    g_free(trace.function_names);
    g_strfreev(trace.track_names);
    timeline_free(timeline);
    return STATUS_OK;
}
