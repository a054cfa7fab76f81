/* The counters give each instruction's cost, which is how often it ran, with two exceptions. A call through
 * the PLT also has the cost of the stub, and a `rep` instruction counts once for each step. */
#include "profile/analysis/line_runs.h"

#include <stdlib.h>

struct instruction {
    uint64_t offset;
    uint32_t function, unused; /* the end of the key */
    uint32_t scope, position;
    uint64_t runs, calls;
    bool is_call_site;
};

/* One compiled copy of a line. */
struct copy {
    uint32_t function, scope, position, unused;
    uint64_t runs;
};

struct line {
    uint32_t function;
    struct position position;
    uint32_t unused; /* the end of the key */
    uint64_t runs;
};

static void add_counters(const struct profile *profile, struct rows *instructions)
{
    g_autofree uint64_t *counts = rows_allocate(profile->counters.end, sizeof *counts);
    for (uint32_t id = 1; id < profile->sets.end; id++) {
        const struct set_entry *entry = rows_at(&profile->sets, id);
        counts[entry->counter] += entry->count;
    }
    for (uint32_t id = 1; id < profile->counters.end; id++) {
        const struct counter *counter = profile_counter(profile, id);
        for (uint32_t index = 0; index < counter->item_count && counts[id]; index++) {
            const struct counter_item *item = profile_item(profile, counter->first_item + index);
            if (item->event != 0 || !item->position)
                continue;
            struct instruction *instruction = rows_get(
                instructions, &(struct instruction){.offset = item->offset, .function = counter->function});
            instruction->scope = item->scope;
            instruction->position = item->position;
            instruction->runs += counts[id];
        }
    }
}

/* With lazy binding, the first call through the PLT has two callees: the resolver and the function. Only the
 * function counts, or that call would count twice. */
static void add_calls(const struct profile *profile, struct rows *instructions, uint32_t edge_id,
                      uint64_t calls)
{
    const struct edge *edge = profile_edge(profile, edge_id);
    uint32_t id =
        rows_find(instructions, &(struct instruction){.offset = edge->site, .function = edge->caller});
    if (!id || g_str_has_prefix(profile_function(profile, edge->callee)->name, "_dl_runtime_resolve"))
        return;
    struct instruction *instruction = rows_at(instructions, id);
    instruction->is_call_site = true;
    instruction->calls += calls;
}

static int compare_instructions(const void *left, const void *right)
{
    const struct instruction *first = left, *second = right;
    if (first->function != second->function)
        return first->function < second->function ? -1 : 1;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

static uint64_t times_run(const struct instruction *instruction)
{
    return instruction->is_call_site ? instruction->calls : instruction->runs;
}

/* The profile does not say which instructions have a `rep` prefix. But if one counts more than its two
 * neighbours, and those ran equally often, then it must be such an instruction, and ran as often as they did.
 */
static uint64_t without_repeats(const struct rows *sorted, uint32_t id)
{
    const struct instruction *instruction = rows_at(sorted, id), *before = instruction - 1,
                             *after = instruction + 1;
    bool is_between = id + 1 < sorted->end && before->function == after->function;
    return is_between && times_run(before) == times_run(after) && !before->is_call_site
               ? MIN(instruction->runs, times_run(before))
               : instruction->runs;
}

void line_runs_count(const struct profile *profile, struct rows *table)
{
    struct rows instructions, copies;
    rows_init(&instructions, sizeof(struct instruction), offsetof(struct instruction, scope));
    rows_init(&copies, sizeof(struct copy), offsetof(struct copy, runs));
    add_counters(profile, &instructions);
    for (uint32_t id = 1; id < profile->contexts.end; id++)
        add_calls(profile, &instructions, profile_context(profile, id)->edge,
                  profile_context(profile, id)->calls);
    for (uint32_t id = 1; id < profile->folded_edges.end; id++) {
        const struct folded_edge *folded = rows_at(&profile->folded_edges, id);
        add_calls(profile, &instructions, folded->edge, folded->calls);
    }
    qsort(rows_at(&instructions, 1), instructions.end - 1, sizeof(struct instruction), compare_instructions);

    for (uint32_t id = 1; id < instructions.end; id++) {
        const struct instruction *instruction = rows_at(&instructions, id);
        struct copy *copy = rows_get(&copies, &(struct copy){instruction->function, instruction->scope,
                                                             .position = instruction->position});
        copy->runs = MAX(copy->runs,
                         instruction->is_call_site ? instruction->calls : without_repeats(&instructions, id));
    }
    rows_init(table, sizeof(struct line), offsetof(struct line, runs));
    for (uint32_t id = 1; id < copies.end; id++) {
        const struct copy *copy = rows_at(&copies, id);
        struct line key = {.position = *profile_position(profile, copy->position)};
        ((struct line *)rows_get(table, &key))->runs += copy->runs;
        key.function = copy->scope ? profile_scope(profile, copy->scope)->function : copy->function;
        ((struct line *)rows_get(table, &key))->runs += copy->runs;
    }
    rows_clear(&instructions);
    rows_clear(&copies);
}

uint64_t line_runs_of(struct rows *table, uint32_t function, struct position line)
{
    return ((struct line *)rows_at(table, rows_find(table, &(struct line){function, .position = line})))
        ->runs;
}
