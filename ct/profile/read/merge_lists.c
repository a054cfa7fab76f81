#include "profile/read/merge_lists.h"

#include "profile/costs.h"
#include "profile/digests.h"
#include "profile/facts.h"

static void *copy_row(struct rows *into, const struct rows *from, uint32_t id)
{
    return memcpy(rows_add(into), rows_at(from, id), into->row_size);
}

static void merge_inputs(struct profile *into, const struct profile *from, bool same_input)
{
    uint32_t inputs_before = into->inputs.end - 1 - same_input;
    if (same_input)
        costs_add(profile_input(into, into->inputs.end - 1)->totals, from->totals, into->event_count);
    for (uint32_t id = 1; id < from->inputs.end && !same_input; id++) {
        struct input *input = copy_row(&into->inputs, &from->inputs, id);
        input->path = profile_text(into, input->path);
        input->command = profile_text(into, input->command);
    }
    for (uint32_t id = 1; id < from->parts.end; id++) {
        struct part *part = copy_row(&into->parts, &from->parts, id);
        part->input += inputs_before;
        part->trigger = profile_text(into, part->trigger);
    }
}

static void merge_timeline(struct profile *into, const struct profile *from, const struct id_maps *maps)
{
    into->has_timeline |= from->has_timeline;
    into->timeline_threshold = MAX(into->timeline_threshold, from->timeline_threshold);
    for (uint32_t id = 1; id < from->intervals.end; id++) {
        struct interval *interval = copy_row(&into->intervals, &from->intervals, id);
        interval->input += into->inputs.end - from->inputs.end;
        interval->function = maps->functions[interval->function];
        interval->name = interval->name ? profile_text(into, interval->name) : NULL;
        interval->values = interval->values ? profile_text(into, interval->values) : NULL;
    }
}

static void merge_calls(struct profile *into, const struct profile *from, const struct id_maps *maps)
{
    for (uint32_t id = 1; id < from->call_bins.end; id++) {
        struct call_bin bin = *(struct call_bin *)rows_at(&from->call_bins, id);
        bin.function = maps->functions[bin.function];
        cost_bin_add(&((struct call_bin *)rows_get(&into->call_bins, &bin))->costs, &bin.costs);
    }
    for (uint32_t id = 1; id < from->slow_calls.end; id++) {
        struct slow_call *call = copy_row(&into->slow_calls, &from->slow_calls, id);
        call->input += into->inputs.end - from->inputs.end;
        call->function = maps->functions[call->function];
        call->context = maps->contexts[call->context];
        call->values = profile_text(into, call->values);
    }
}

static void merge_notes(struct profile *into, const struct profile *from, const struct id_maps *maps)
{
    for (uint32_t id = 1; id < from->threads.end; id++) {
        const struct thread *thread = profile_thread(from, id);
        struct thread *sum = rows_get(&into->threads, &thread->number);
        sum->instructions += thread->instructions;
        if (!sum->name || *thread->name)
            sum->name = profile_text(into, thread->name);
    }
    for (uint32_t id = 1; id < from->marks.end; id++) {
        struct mark *mark = copy_row(&into->marks, &from->marks, id);
        mark->input += into->inputs.end - from->inputs.end;
        mark->context = maps->contexts[mark->context];
        mark->name = profile_text(into, mark->name);
        mark->payload = profile_text(into, mark->payload);
    }
    for (uint32_t id = 1; id < from->notes.end; id++) {
        const struct note *note = rows_at(&from->notes, id);
        const char *name = profile_text(into, note->name);
        ((struct note *)rows_get(&into->notes, &name))->count += note->count;
    }
    for (uint32_t id = 1; id < from->facts.end; id++) {
        const struct fact *fact = rows_at(&from->facts, id);
        facts_add(into, fact->name, fact->value);
    }
    for (uint32_t id = 1; id < from->digests.end; id++) {
        const struct file_digests *file = rows_at(&from->digests, id);
        digests_add(into, file->path, file->digests);
    }
    for (guint index = 0; index < from->definitions->len; index++)
        profile_add_once(into, into->definitions, from->definitions->pdata[index]);
    for (guint index = 0; index < from->warnings->len; index++)
        profile_add_once(into, into->warnings, from->warnings->pdata[index]);
}

void merge_lists(struct profile *into, const struct profile *from, const struct id_maps *maps,
                 bool same_input)
{
    /* The inputs come first, since the other rows are given their new numbers. */
    merge_inputs(into, from, same_input);
    merge_timeline(into, from, maps);
    merge_calls(into, from, maps);
    merge_notes(into, from, maps);
}
