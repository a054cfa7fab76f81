/* The header and the `#ct` records. Ids in the file are those in memory, except that functions close ranks
 * over the placeholders, which are not written. */
#include "profile/write/writer.h"

#include <inttypes.h>

#include "profile/names.h"
#include "profile/heap.h"

struct writer {
    FILE *out;
    const struct profile *profile;
    uint32_t *functions; /* the id in the file */
    const char *kind;    /* of the open line */
    int records_on_line;
};

static void begin_line(struct writer *writer, const char *kind)
{
    fprintf(writer->out, "\n#ct %s", kind);
    writer->kind = kind;
    writer->records_on_line = 1;
}

/* Starts a record that may share its line, with its first field. */
static void begin_record(struct writer *writer, const char *kind, uint64_t first)
{
    bool continues = strcmp(writer->kind, kind) == 0 && writer->records_on_line++ < FORMAT_RECORDS_PER_LINE;
    if (!continues)
        begin_line(writer, kind);
    fprintf(writer->out, "%c%" PRIu64, continues ? ';' : ' ', first);
}

static void write_number(struct writer *writer, uint64_t number)
{
    writer_write_costs(writer->out, &number, 1);
}

static void write_costs(struct writer *writer, const uint64_t *costs, size_t lists)
{
    size_t count = lists * writer->profile->event_count;
    while (count > 0 && costs[count - 1] == 0)
        count--;
    writer_write_costs(writer->out, costs, count);
}

static void write_position(struct writer *writer, uint32_t id)
{
    const struct position *position = profile_position(writer->profile, id);
    fprintf(writer->out, " %u %u", position->file, position->line);
}

static void write_text(struct writer *writer, const char *text, bool is_last)
{
    fputs(*text ? " " : " -", writer->out);
    for (const char *at = text; *at; at++) {
        if (format_escapes_in_field(text, at, is_last))
            fprintf(writer->out, "\\x%02x", *at);
        else
            putc_unlocked(*at, writer->out);
    }
}

static void write_code(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    for (uint32_t id = 1; id < profile->objects.end; id++) {
        const struct object *object = profile_object(profile, id);
        begin_line(writer, "object");
        write_text(writer, object->build_id, false);
        write_number(writer, object->size);
        write_number(writer, object->modified);
        write_text(writer, object->path, true);
    }
    for (uint32_t id = 1; id < profile->objects.end; id++)
        if (profile_object(profile, id)->resolved)
            begin_record(writer, "resolved", id);
    for (uint32_t id = 1; id < profile->files.end; id++) {
        begin_line(writer, "file");
        write_text(writer, profile_file(profile, id), true);
    }
    for (uint32_t id = 1, written = 0; id < profile->functions.end; id++) {
        const struct function *function = profile_function(profile, id);
        if (function->kind == FUNCTION_PLACEHOLDER)
            continue;
        writer->functions[id] = ++written;
        begin_line(writer, "function");
        fprintf(writer->out, " %s %u %" PRIx64 " %u %u", profile_kind_name(function->kind), function->object,
                function->offset, function->file, function->line);
        write_text(writer, function->name, true);
        g_auto(GStrv) aliases = names_aliases(function);
        if (*aliases) {
            begin_line(writer, "aliases");
            write_number(writer, written);
        }
        for (char **alias = aliases; *alias; alias++)
            write_text(writer, *alias, false);
    }
    for (uint32_t id = 1; id < profile->scopes.end; id++) {
        const struct scope *scope = profile_scope(profile, id);
        begin_record(writer, "scope", scope->parent);
        write_number(writer, writer->functions[scope->function]);
        write_position(writer, scope->position);
    }
}

static void write_digests(struct writer *writer)
{
    for (uint32_t id = 1; id < writer->profile->digests.end; id++) {
        const struct file_digests *file = rows_at(&writer->profile->digests, id);
        begin_line(writer, "digests");
        write_text(writer, file->path, false);
        write_text(writer, file->digests, true);
    }
}

struct place {
    uint64_t offset;
    uint32_t function, position, scope;
};

/* Where inputs disagree about an offset, the place that knows more comes first, and is the one written. */
static int compare_places(const void *left, const void *right)
{
    const struct place *first = left, *second = right;
    if (first->function != second->function)
        return first->function < second->function ? -1 : 1;
    if (first->offset != second->offset)
        return first->offset < second->offset ? -1 : 1;
    if (first->scope != second->scope)
        return first->scope > second->scope ? -1 : 1;
    return (first->position < second->position) - (first->position > second->position);
}

static void write_runs(struct writer *writer, const struct rows *places, bool of_scopes)
{
    uint32_t function = 0, last_value = 0;
    for (uint32_t id = 1; id < places->end; id++) {
        const struct place *place = rows_at(places, id);
        uint32_t value = of_scopes ? place->scope : place->position;
        if (place->function != place[-1].function)
            last_value = 0;
        else if (place->offset == place[-1].offset)
            continue;
        if (value == last_value)
            continue;
        if (function != place->function) {
            begin_line(writer, of_scopes ? "scopes" : "lines");
            write_number(writer, writer->functions[place->function]);
        }
        fprintf(writer->out, " %" PRIx64, place->offset);
        if (of_scopes)
            write_number(writer, value);
        else
            write_position(writer, value);
        function = place->function;
        last_value = value;
    }
}

static void write_places(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    struct rows places;
    rows_init(&places, sizeof(struct place), 0);
    for (uint32_t id = 1; id < profile->counters.end; id++) {
        const struct counter *counter = profile_counter(profile, id);
        for (uint32_t index = 0; index < counter->item_count; index++) {
            const struct counter_item *item = profile_item(profile, counter->first_item + index);
            *(struct place *)rows_add(&places) =
                (struct place){item->offset, counter->function, item->position, item->scope};
        }
    }
    for (uint32_t id = 1; id < profile->edges.end; id++) {
        const struct edge *edge = profile_edge(profile, id);
        if (edge->caller && edge->site)
            *(struct place *)rows_add(&places) =
                (struct place){edge->site, edge->caller, edge->position, edge->scope};
    }
    qsort(rows_at(&places, 1), places.end - 1, sizeof(struct place), compare_places);
    write_runs(writer, &places, false);
    write_runs(writer, &places, true);
    rows_clear(&places);
}

static void write_tree(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    for (uint32_t id = 1; id < profile->edges.end; id++) {
        const struct edge *edge = profile_edge(profile, id);
        begin_record(writer, "edge", writer->functions[edge->caller]);
        fprintf(writer->out, " %u %" PRIx64, writer->functions[edge->callee], edge->site);
        write_position(writer, edge->position);
        write_number(writer, edge->flags);
    }
    const struct context_root *root = rows_at(&profile->roots, 0);
    for (uint32_t id = 1; id < profile->contexts.end; id++) {
        const struct context *context = profile_context(profile, id);
        if (!context->parent) {
            root++;
            if (id == 1 || root->thread != root[-1].thread) {
                begin_line(writer, "tree");
                write_number(writer, root->thread);
            }
        }
        begin_record(writer, "context", context->parent ? id - context->parent : 0);
        fprintf(writer->out, " %u %" PRIu64, context->edge, context->calls);
        write_costs(writer, context->self, 1);
    }
    for (uint32_t id = 1; id < profile->loops.end; id++) {
        const struct context_loop *loop = rows_at(&profile->loops, id);
        begin_record(writer, "loop", loop->context);
        write_number(writer, loop->target);
    }
    for (uint32_t id = 1; id < profile->folded.end; id++) {
        const struct context_folded *folded = rows_at(&profile->folded, id);
        begin_record(writer, "folded", folded->context);
        write_number(writer, folded->calls);
        write_costs(writer, folded->costs, 1);
    }
    for (uint32_t id = 1; id < profile->folded_edges.end; id++) {
        const struct folded_edge *folded = rows_at(&profile->folded_edges, id);
        begin_record(writer, "folded-edge", folded->edge);
        write_number(writer, folded->calls);
        writer_write_costs(writer->out, folded->costs, 3 * profile->event_count);
    }
}

static void write_counters(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    for (uint32_t id = 1; id < profile->counters.end; id++) {
        const struct counter *counter = profile_counter(profile, id);
        begin_line(writer, "counter");
        write_number(writer, writer->functions[counter->function]);
        for (uint32_t index = 0; index < counter->item_count; index++) {
            const struct counter_item *item = profile_item(profile, counter->first_item + index);
            if (index == 0 || item->event != item[-1].event)
                fprintf(writer->out, " %u:%" PRIx64, item->event, item->offset);
            else
                fprintf(writer->out, ",%" PRId64, (int64_t)(item->offset - item[-1].offset));
        }
    }
    for (uint32_t id = 1; id < profile->sets.end; id++) {
        const struct set_entry *entry = rows_at(&profile->sets, id);
        if (id % FORMAT_RECORDS_PER_LINE == 1 || entry->context != entry[-1].context)
            begin_record(writer, "set", entry->context);
        fprintf(writer->out, " %u %" PRIu64, entry->counter, entry->count);
    }
}

static void write_origins(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    for (uint32_t id = 1; id < profile->inputs.end; id++) {
        const struct input *input = profile_input(profile, id);
        begin_line(writer, "input");
        write_number(writer, input->pid);
        write_number(writer, input->modified);
        writer_write_costs(writer->out, input->totals, profile->event_count);
        write_text(writer, input->path, false);
        write_text(writer, input->command, true);
    }
    for (uint32_t id = 1; id < profile->spreads.end; id++) {
        const struct spread *spread = rows_at(&profile->spreads, id);
        begin_record(writer, "spread", writer->functions[spread->function]);
        write_number(writer, spread->inputs);
        write_costs(writer, spread->costs, SPREAD_LISTS);
    }
    for (uint32_t id = 1; id < profile->threads.end; id++) {
        const struct thread *thread = profile_thread(profile, id);
        begin_line(writer, "thread");
        write_number(writer, thread->number);
        write_number(writer, thread->instructions);
        write_text(writer, thread->name, true);
    }
}

static void write_notes(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    uint64_t begin = UINT64_MAX, end = 0;
    for (uint32_t id = 1; id < profile->parts.end; id++) {
        begin = MIN(begin, profile_part(profile, id)->clock_begin);
        end = MAX(end, profile_part(profile, id)->clock_end);
    }
    begin_line(writer, "clock");
    write_number(writer, begin);
    write_number(writer, end);
    for (uint32_t id = 1; id < profile->notes.end; id++) {
        const struct note *note = rows_at(&profile->notes, id);
        if (!note->count)
            continue;
        begin_line(writer, "note");
        write_text(writer, note->name, false);
        write_number(writer, note->count);
    }
    for (uint32_t id = 1; id < profile->facts.end; id++) {
        const struct fact *fact = rows_at(&profile->facts, id);
        begin_line(writer, "fact");
        write_text(writer, fact->name, false);
        write_text(writer, fact->value, true);
    }
    for (uint32_t id = 1; id < profile->marks.end; id++) {
        const struct mark *mark = profile_mark(profile, id);
        begin_line(writer, "mark");
        fprintf(writer->out, " %" PRIu64 " %u %u", mark->clock, mark->thread, mark->context);
        write_text(writer, mark->name, false);
        write_text(writer, mark->payload, true);
    }
}

static void write_call_values(struct writer *writer, const char *text)
{
    struct call_values values = call_values_split(text);
    for (char **field = values.fields; *field; field++)
        write_text(writer, *field, false);
    call_values_clear(&values);
}

static void write_calls(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    for (uint32_t id = 1; id < profile->call_bins.end; id++) {
        const struct call_bin *bin = rows_at(&profile->call_bins, id);
        const struct cost_bin *costs = &bin->costs;
        begin_record(writer, "call-costs", writer->functions[bin->function]);
        writer_write_costs(writer->out,
                           (uint64_t[]){bin->thread, costs->count, costs->sum, costs->lowest, costs->highest},
                           5);
    }
    for (uint32_t id = 1; id < profile->slow_calls.end; id++) {
        const struct slow_call *call = rows_at(&profile->slow_calls, id);
        begin_line(writer, "slow-call");
        fprintf(writer->out, " %u %u %u %u %" PRIu64 " %" PRIu64, writer->functions[call->function],
                call->input, call->thread, call->context, call->clock, call->cost);
        write_call_values(writer, call->values);
    }
}

static void write_timeline(struct writer *writer)
{
    static const char *const kinds[] = {
        [INTERVAL_CALL] = "span", [INTERVAL_TURN] = "turn", [INTERVAL_SYSCALL] = "syscall"};
    const struct profile *profile = writer->profile;
    begin_line(writer, "timeline");
    write_number(writer, profile->timeline_threshold);
    for (uint32_t id = 1; id < profile->intervals.end; id++) {
        const struct interval *interval = rows_at(&profile->intervals, id);
        if (interval->kind == INTERVAL_SYSCALL)
            writer->kind = "";
        begin_record(writer, kinds[interval->kind], interval->thread);
        writer_write_costs(
            writer->out,
            (uint64_t[]){interval->stack, interval->stack_kind, interval->begin, interval->length}, 4);
        if (interval->kind == INTERVAL_CALL)
            fprintf(writer->out, " %u %u", writer->functions[interval->function], interval->flags);
        else if (interval->kind == INTERVAL_SYSCALL)
            write_text(writer, interval->name, true);
        if (interval->values) {
            begin_line(writer, "span-values");
            fprintf(writer->out, " %" PRIu64 " %" PRIu64 " %" PRIu64 " %u", interval->stack, interval->begin,
                    interval->length, writer->functions[interval->function]);
            write_call_values(writer, interval->values);
        }
    }
}

static void write_heap_dump(struct writer *writer, const struct heap_dump *dump)
{
    begin_line(writer, "heap");
    uint64_t fields[] = {dump->pid, dump->part, dump->peak, dump->peak_clock, dump->live, dump->flags};
    for (size_t field = 0; field < G_N_ELEMENTS(fields); field++)
        write_number(writer, fields[field]);
}

/* A dump's sizes come together, though not always in the order of the dumps. */
static void write_heap(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    for (uint32_t id = 1; id < profile->heap_dumps.end; id++)
        if (!heap_dump(profile, id)->has_sizes)
            write_heap_dump(writer, heap_dump(profile, id));
    for (uint32_t id = 1; id < profile->heap_sizes.end; id++) {
        const struct heap_size *size = rows_at(&profile->heap_sizes, id);
        if (size->dump != size[-1].dump)
            write_heap_dump(writer, heap_dump(profile, size->dump));
        begin_record(writer, "heap-size", size->clock);
        write_number(writer, size->highest);
        write_number(writer, size->last);
    }
}

static void write_records(FILE *out, const struct profile *profile)
{
    g_autofree uint32_t *functions = rows_allocate(profile->functions.end, sizeof *functions);
    struct writer writer = {.out = out, .profile = profile, .functions = functions};
    begin_line(&writer, "version");
    write_number(&writer, FORMAT_VERSION);
    write_code(&writer);
    write_digests(&writer);
    write_places(&writer);
    write_origins(&writer);
    write_tree(&writer);
    write_counters(&writer);
    write_notes(&writer);
    write_heap(&writer);
    write_calls(&writer);
    if (profile->has_timeline && profile->inputs.end == 2)
        write_timeline(&writer);
}

static void write_header_line(FILE *out, const char *key, const char *text)
{
    fputs(key, out);
    writer_write_name(out, text);
    fputc('\n', out);
}

void writer_write(FILE *out, struct profile *profile, const char *version)
{
    fprintf(out, "# callgrind format\nversion: 1\ncreator: %s-%s\n",
            profile->has_paths ? "ctrace" : "ctrace_annotate", version);
    if (profile->inputs.end == 2)
        fprintf(out, "pid: %" PRIu64 "\n", profile_input(profile, 1)->pid);
    write_header_line(out, "cmd:  ", profile->command);
    fprintf(out, "part: %u\n", profile->parts.end == 2 ? MAX(profile_part(profile, 1)->number, 1) : 1);
    for (guint index = 0; index < profile->descriptions->len; index++) {
        const char *text = profile->descriptions->pdata[index];
        if (profile->parts.end == 2 ||
            !(g_str_has_prefix(text, "Trigger:") || g_str_has_prefix(text, "Timerange:")))
            write_header_line(out, "desc: ", text);
    }
    fprintf(out, "positions: %sline\n", writer_gives_offsets(profile) ? "instr " : "");
    for (guint index = 0; index < profile->definitions->len; index++)
        write_header_line(out, "event: ", profile->definitions->pdata[index]);
    fputs("events:", out);
    for (uint32_t event = 0; event < profile->event_count; event++) {
        fputc(' ', out);
        writer_write_name(out, profile->events[event]);
    }
    fputs("\nsummary:", out);
    writer_write_costs(out, profile->totals, profile->event_count);
    fputc('\n', out);
    writer_write_body(out, profile);
    if (profile->has_paths)
        write_records(out, profile);
    fputs("\ntotals:", out);
    writer_write_costs(out, profile->totals, profile->event_count);
    fputc('\n', out);
}
