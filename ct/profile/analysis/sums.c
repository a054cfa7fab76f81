/* Rows are found through an array where their key is a small id, and by hashing otherwise. */
#include "profile/analysis/sums.h"

#include "profile/costs.h"

static struct sums *allocate(const struct profile *profile, enum table_kind kind, uint32_t direct_end)
{
    struct sums *sums = g_new(struct sums, 1);
    *sums = (struct sums){
        .profile = profile, .kind = kind, .direct = rows_allocate(direct_end, sizeof *sums->direct)};
    rows_init(&sums->rows, sizeof(struct sum) + 2 * sizeof(uint64_t) * profile->event_count,
              sizeof(struct sum_key));
    return sums;
}

struct sums *sums_new(const struct profile *profile, enum table_kind kind)
{
    const uint32_t direct_ends[TABLE_KINDS] = {[TABLE_FUNCTIONS] = profile->functions.end,
                                               [TABLE_OBJECTS] = profile->objects.end,
                                               [TABLE_FILES] = profile->files.end,
                                               [TABLE_LINES] = profile->positions.end};
    return allocate(profile, kind, direct_ends[kind]);
}

struct sums *sums_new_grouped(const struct profile *profile, const uint32_t *groups, uint32_t group_end)
{
    struct sums *sums = allocate(profile, TABLE_FUNCTIONS, group_end);
    sums->groups = groups;
    return sums;
}

uint32_t sums_add_row(struct sums *sums, struct sum_key key)
{
    ((struct sum *)rows_add(&sums->rows))->key = key;
    return sums->direct[sums->kind == TABLE_LINES ? key.position : key.id] = sums->rows.end - 1;
}

void sums_add_rests(struct sums *sums, const struct analysis_state *state)
{
    const struct cost_table *functions = state->tables[TABLE_FUNCTIONS];
    uint32_t events = sums->profile->event_count;
    g_autofree uint64_t *placed = rows_allocate(sums->profile->functions.end, 2 * sizeof *placed * events);
    for (uint32_t row = 1; row < sums->rows.end; row++) {
        uint32_t function = sums_at(sums, row)->key.id;
        /* Over folded paths, an inlined function's cost may be a weaker lower bound than that of its line. */
        if (analysis_function_row(state, function))
            costs_lower_to(sums_inclusive(sums, row), analysis_function_row(state, function)->inclusive,
                           events);
        costs_add(placed + (size_t)function * 2 * events, sums_self(sums, row), 2 * events);
    }
    for (const struct cost_row *whole = functions->rows; whole < functions->rows + functions->count;
         whole++) {
        uint64_t rest[2 * PROFILE_MAX_EVENTS];
        memcpy(rest, whole->self, events * sizeof *rest);
        memcpy(rest + events, whole->inclusive, events * sizeof *rest);
        /* Under recursion a stack can pass through several lines of a function, and then there is no rest. */
        costs_subtract(rest, placed + (size_t)whole->id * 2 * events, 2 * events);
        costs_add(sums_self(sums, sums_line_row(sums, whole->id, 0)), rest, 2 * events);
    }
}

struct cost_table *sums_finish(struct sums *sums, const uint64_t *totals)
{
    uint32_t events = sums->profile->event_count;
    struct cost_table *table = g_new0(struct cost_table, 1);
    table->rows = rows_allocate(sums->rows.end, sizeof *table->rows);
    for (uint32_t id = 1; id < sums->rows.end; id++) {
        struct sum *sum = sums_at(sums, id);
        if (!sum->calls && costs_are_zero(sum->costs, 2 * events))
            continue;
        const struct position *position = profile_position(sums->profile, sum->key.position);
        costs_raise_to(sums_inclusive(sums, id), sum->costs, events);
        costs_lower_to(sums_inclusive(sums, id), totals, events);
        table->rows[table->count++] = (struct cost_row){
            .id = sums->kind == TABLE_LINES ? sum->line_function : sum->key.id,
            .caller = sum->key.caller,
            .file = position->file,
            .line = position->line,
            .offset = sum->offset,
            .calls = sum->calls,
            .self = sum->costs,
            .inclusive = sums_inclusive(sums, id),
            .in_cycle = sum->in_cycle,
            .is_shared = sums->kind == TABLE_LINES && sum->has_several_functions,
        };
    }
    table->storage = (uint64_t *)g_steal_pointer(&sums->rows.data);
    rows_clear(&sums->rows);
    g_free(sums->direct);
    g_free(sums);
    return table;
}

void cost_table_free(struct cost_table *table)
{
    if (!table)
        return;
    g_free(table->rows);
    g_free(table->storage);
    g_free(table);
}
