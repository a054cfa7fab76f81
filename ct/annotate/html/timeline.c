/* Calls and turns are many, so they are tables, and each beginning counts from the one before. System calls
 * and markers are few, and are objects. */
#include "annotate/html/timeline.h"

#include "profile/analysis/processes.h"
#include "profile/analysis/timeline.h"

static void write_intervals(struct page *page, const struct timeline *timeline, const struct track *track,
                            enum interval_kind kind, const char *name)
{
    struct rows table;
    rows_init(&table, sizeof(struct page_row), 0);
    uint64_t last_begin = 0;
    for (const struct slice *slice = timeline->slices + track->first; slice < timeline->slices + track->end;
         slice++) {
        const struct interval *interval = &slice->interval;
        if (interval->kind != kind)
            continue;
        struct page_row *row = rows_add(&table);
        row->key[0] = interval->begin - last_begin;
        row->key[1] = interval->length;
        row->key[2] =
            kind == INTERVAL_CALL ? page_function(page, SIDE_NEW, interval->function) : interval->thread;
        row->calls = slice->depth;
        last_begin = interval->begin;
    }
    page_table_write(page, name, &table, (const char *[]){"begin", "length", "id", "depth", NULL, NULL});
}

/* Few spans have values or are cut, so those are an object whose keys are the spans' places in their table.
 */
static void write_remarks(struct page *page, const struct timeline *timeline, const struct track *track)
{
    json_object(page->json, "remarks");
    for (uint32_t i = track->first, span = 0; i < track->end; i++) {
        const struct interval *interval = &timeline->slices[i].interval;
        if (interval->values || interval->flags) {
            g_autofree char *key = g_strdup_printf("%u", span),
                            *values =
                                interval->values ? call_values_describe(interval->values) : g_strdup("");
            json_object(page->json, key);
            page_text(page, "values", values);
            json_bool(page->json, "beganEarlier", interval->flags & SPAN_BEGAN_EARLIER);
            json_bool(page->json, "stillOpen", interval->flags & SPAN_STILL_OPEN);
            json_close(page->json);
        }
        span += interval->kind == INTERVAL_CALL;
    }
    json_close(page->json);
}

static void write_named(struct page *page, const struct timeline *timeline, const struct track *track,
                        enum interval_kind kind, const char *name)
{
    json_array(page->json, name);
    for (const struct slice *slice = timeline->slices + track->first; slice < timeline->slices + track->end;
         slice++) {
        if (slice->interval.kind != kind)
            continue;
        json_object(page->json, NULL);
        json_number(page->json, "begin", slice->interval.begin);
        page_text(page, "name", slice->interval.name);
        if (kind == INTERVAL_MARK)
            page_text(page, "payload", slice->payload);
        else
            json_number(page->json, "length", slice->interval.length);
        json_close(page->json);
    }
    json_close(page->json);
}

static void write_track(struct page *page, const struct timeline *timeline, const struct track *track)
{
    g_autofree char *name = timeline_track_title(timeline, page->profiles[SIDE_NEW], track);
    json_object(page->json, NULL);
    page_text(page, "name", name);
    json_number(page->json, "process", track->input);
    json_array(page->json, "threads");
    const struct slice *slices = timeline->slices;
    for (uint32_t i = track->first; i < track->end; i++)
        if (i == track->first || slices[i].interval.thread != slices[i - 1].interval.thread)
            json_number(page->json, NULL, slices[i].interval.thread);
    json_close(page->json);
    write_intervals(page, timeline, track, INTERVAL_CALL, "spans");
    write_remarks(page, timeline, track);
    write_intervals(page, timeline, track, INTERVAL_TURN, "turns");
    write_named(page, timeline, track, INTERVAL_SYSCALL, "syscalls");
    write_named(page, timeline, track, INTERVAL_MARK, "marks");
    json_close(page->json);
}

static void write_parts(struct page *page, const struct profile *profile)
{
    g_autoptr(GArray) periods = processes_periods(profile);
    json_array(page->json, "parts");
    for (guint i = 0; i < periods->len; i++) {
        const struct period *period = &g_array_index(periods, struct period, i);
        json_object(page->json, NULL);
        json_number(page->json, "process", period->process);
        json_number(page->json, "number", period->number);
        json_number(page->json, "begin", period->begin);
        json_number(page->json, "end", period->end);
        json_close(page->json);
    }
    json_close(page->json);
}

bool html_write_timeline(struct page *page, struct analysis *analysis, GError **error)
{
    const struct profile *profile = analysis->profile;
    if (!profile->has_timeline) {
        json_null(page->json, "timeline");
        return true;
    }
    struct timeline *timeline = timeline_new(analysis, "the page", error);
    if (!timeline)
        return false;
    json_object(page->json, "timeline");
    json_number(page->json, "begin", timeline->begin);
    json_number(page->json, "end", timeline->end);
    json_number(page->json, "threshold", profile->timeline_threshold);
    write_parts(page, profile);
    json_array(page->json, "tracks");
    for (uint32_t id = 0; id < timeline->track_count; id++)
        if (timeline->tracks[id].end)
            write_track(page, timeline, &timeline->tracks[id]);
    json_close(page->json);
    json_close(page->json);
    timeline_free(timeline);
    return true;
}
