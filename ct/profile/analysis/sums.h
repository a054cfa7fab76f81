/* A cost table while it is being added up. */
#ifndef PROFILE_SUMS_H
#define PROFILE_SUMS_H

#include "profile/analysis/analysis_state.h"

struct sum_key {
    uint32_t id, caller, position;
};

struct sum {
    struct sum_key key;
    uint32_t line_function; /* the function with the largest piece of a line */
    uint64_t line_function_cost;
    uint64_t offset, calls;
    bool in_cycle, has_several_functions;
    uint64_t costs[]; /* self, then inclusive */
};

struct sums {
    const struct profile *profile;
    enum table_kind kind;
    struct rows rows;
    const uint32_t *groups; /* if set: by function, the id that it counts to */
    uint32_t *direct;       /* where the key is one small id, the row of each */
};

struct sums *sums_new(const struct profile *profile, enum table_kind kind);
struct sums *sums_new_grouped(const struct profile *profile, const uint32_t *groups, uint32_t group_end);

uint32_t sums_add_row(struct sums *sums, struct sum_key key);

/* The row to which a frame counts: `callee`, called from `caller` at `position`. 0 if there is none. */
static inline uint32_t sums_row(struct sums *sums, uint32_t caller, uint32_t callee, uint32_t position)
{
    struct sum_key key = {.id = callee};
    switch (sums->kind) {
    case TABLE_OBJECTS:
        key.id = profile_function(sums->profile, callee)->object;
        break;
    case TABLE_FILES:
        key.id = profile_function(sums->profile, callee)->file;
        break;
    case TABLE_LINES:
        if (!position)
            return 0;
        return sums->direct[position] ? sums->direct[position]
                                      : sums_add_row(sums, (struct sum_key){.position = position});
    case TABLE_FUNCTION_LINES:
        return caller ? rows_intern(&sums->rows, &(struct sum_key){.id = caller, .position = position}) : 0;
    case TABLE_PAIRS:
    case TABLE_SITES:
        key.caller = caller;
        key.position = sums->kind == TABLE_SITES ? position : 0;
        return caller ? rows_intern(&sums->rows, &key) : 0;
    case TABLE_THREADS:
        return rows_intern(&sums->rows, &key);
    default:
        if (sums->groups)
            key.id = sums->groups[callee];
    }
    return sums->direct[key.id] ? sums->direct[key.id] : sums_add_row(sums, key);
}

/* In a table of lines, the row for a function's own instructions on a line. */
static inline uint32_t sums_line_row(struct sums *sums, uint32_t function, uint32_t position)
{
    return sums_row(sums, function, 0, position);
}

/* Row 0 takes what counts to no row, and is never shown. */
static inline struct sum *sums_at(const struct sums *sums, uint32_t row)
{
    return rows_at(&sums->rows, row);
}

static inline uint64_t *sums_self(const struct sums *sums, uint32_t row)
{
    return sums_at(sums, row)->costs;
}

static inline uint64_t *sums_inclusive(const struct sums *sums, uint32_t row)
{
    return sums_at(sums, row)->costs + sums->profile->event_count;
}

/* Notes that a piece of a line's cost is in this function. */
static inline void sums_attribute(struct sums *sums, uint32_t row, uint32_t function, uint64_t cost)
{
    struct sum *sum = sums_at(sums, row);
    sum->has_several_functions |= sum->line_function && sum->line_function != function;
    if (!sum->line_function || cost > sum->line_function_cost) {
        sum->line_function = function;
        sum->line_function_cost = cost;
    }
}

/* Whether the table's rows are functions or groups of them, and so share out the self cost of frames. */
static inline bool sums_are_of_functions(const struct sums *sums)
{
    return sums->kind <= TABLE_FILES;
}

static inline bool sums_are_of_lines(const struct sums *sums)
{
    return sums->kind == TABLE_LINES || sums->kind == TABLE_FUNCTION_LINES;
}

static inline bool sums_are_of_objects_or_files(const struct sums *sums)
{
    return sums->kind == TABLE_OBJECTS || sums->kind == TABLE_FILES;
}

/* Completes the lines of functions: what a function costs beyond its lines goes to its row without a line. */
void sums_add_rests(struct sums *sums, const struct analysis_state *state);

/* Makes the table, with each inclusive cost between the self cost and `totals`, and frees the sums. */
struct cost_table *sums_finish(struct sums *sums, const uint64_t *totals);

#endif
