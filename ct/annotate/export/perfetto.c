/* An input file is a process of the trace, and a track is a thread of it. Calls and system calls are complete
 * events ("X"), and marks are instant ones. Turns do not nest with calls, so they have a thread of their own,
 * which shows what was running.
 *
 * The format's times are microseconds. An instruction is written as a nanosecond, in three exact decimals. */
#include "annotate/export/perfetto.h"

#include <inttypes.h>

#include "annotate/text/escape.h"
#include "annotate/report/frames.h"
#include "annotate/text/text.h"
#include "profile/analysis/timeline.h"

/* Every event repeats its name, so this bounds the size of the trace. */
enum { LONGEST_NAME = 120 };

struct trace {
    FILE *out;
    const struct profile *profile;
    const struct timeline *timeline;
    bool full_names;
    char **function_names, **track_names; /* as JSON */
    bool started;
};

static char *name_as_json(const char *name, bool whole)
{
    g_autofree char *clean = text_clean(name);
    GString *json = g_string_new(NULL);
    escape_append_json(json, clean);
    for (size_t width = LONGEST_NAME; !whole && json->len > LONGEST_NAME + 2 && width > 4;
         width = width * 3 / 4) {
        g_autofree char *cut = text_fit(clean, width, TEXT_CUT_MIDDLE);
        g_string_truncate(json, 0);
        escape_append_json(json, cut);
    }
    return g_string_free(json, false);
}

static const char *function_name(struct trace *trace, uint32_t id)
{
    if (!trace->function_names[id]) {
        g_autofree char *name = frames_name(profile_function(trace->profile, id), trace->full_names);
        trace->function_names[id] = name_as_json(name, trace->full_names);
    }
    return trace->function_names[id];
}

/* Leaves the event open. */
static void begin_event(struct trace *trace, char phase, uint32_t input, uint32_t thread)
{
    fprintf(trace->out, "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u", trace->started ? "," : "", phase, input,
            thread);
    trace->started = true;
}

static void write_time(const struct trace *trace, const char *key, uint64_t instructions)
{
    fprintf(trace->out, ",\"%s\":%" PRIu64 ".%03u", key, instructions / 1000,
            (unsigned)(instructions % 1000));
}

static void write_name(struct trace *trace, const char *what, uint32_t input, uint32_t thread,
                       const char *json)
{
    begin_event(trace, 'M', input, thread);
    fprintf(trace->out, ",\"name\":\"%s_name\",\"args\":{\"name\":%s}}", what, json);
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
            g_autofree char *json = name_as_json(name, trace->full_names);
            write_name(trace, "process", track->input, 0, json);
            write_name(trace, "thread", track->input, turns_thread(trace, track->input), "\"Running\"");
        }
        trace->track_names[id] = name_as_json(track->name, trace->full_names);
        write_name(trace, "thread", track->input, track_thread(trace, id), trace->track_names[id]);
    }
}

static void write_slice(struct trace *trace, const struct slice *slice)
{
    const struct stretch *stretch = &slice->stretch;
    FILE *out = trace->out;
    bool is_turn = stretch->kind == STRETCH_TURN, is_mark = stretch->kind == STRETCH_MARK;
    begin_event(trace, is_mark ? 'i' : 'X', stretch->input,
                is_turn ? turns_thread(trace, stretch->input) : track_thread(trace, slice->track));
    write_time(trace, "ts", stretch->begin);
    if (!is_mark)
        write_time(trace, "dur", stretch->length);

    fputs(",\"name\":", out);
    if (is_turn) {
        fprintf(out, "%s,\"cat\":\"turn\",\"args\":{\"thread\":%u}", trace->track_names[slice->track],
                stretch->thread);
    } else if (is_mark) {
        escape_print_json(out, stretch->name);
        fputs(",\"cat\":\"mark\",\"s\":\"t\",\"args\":{\"payload\":", out);
        escape_print_json(out, slice->payload);
        fputc('}', out);
    } else if (stretch->kind == STRETCH_SYSCALL) {
        escape_print_json(out, stretch->name);
        fputs(",\"cat\":\"syscall\"", out);
    } else {
        fputs(function_name(trace, stretch->function), out);
        fputs(",\"cat\":\"call\"", out);
    }
    fputc('}', out);
}

enum status perfetto_write(struct report *report, GError **error)
{
    struct timeline *timeline = timeline_new(report->analysis, "--format=perfetto", error);
    if (!timeline)
        return STATUS_ERROR;
    const struct profile *profile = report->profile;
    struct trace trace = {report->out,
                          profile,
                          timeline,
                          report->options->full_names,
                          g_new0(char *, profile->functions.end),
                          g_new0(char *, timeline->track_count + 1),
                          false};

    fprintf(trace.out,
            "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"clock\":\"1 ns stands for 1 instruction\","
            "\"threshold\":%" PRIu64 "},\"traceEvents\":[",
            profile->timeline_threshold);
    write_names(&trace);
    for (uint32_t i = 0; i < timeline->slice_count; i++)
        write_slice(&trace, &timeline->slices[i]);
    fputs("\n]}\n", trace.out);

    for (uint32_t id = 0; id < profile->functions.end; id++)
        g_free(trace.function_names[id]);
    g_free(trace.function_names);
    g_strfreev(trace.track_names);
    timeline_free(timeline);
    return STATUS_OK;
}
