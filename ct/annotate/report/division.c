#include "annotate/report/division.h"

#include "annotate/report/frames.h"
#include "annotate/text/text.h"
#include "profile/analysis/analysis.h"
#include "profile/heap.h"

/* A scaled total stays below this, which leaves room for the weights of a derived event. */
#define LARGEST_SCALED 0x1p55L

/* What --focus, --hide and the like leave out still counts, since they choose costs and not requests. */
static uint64_t count_calls(const struct options *options, struct profile *profile, GError **error)
{
    struct filter filter = {.thread = options->thread, .real_frames = true};
    struct analysis *analysis = analysis_new(profile, &filter, error);
    if (!analysis)
        return 0;
    char *patterns[] = {options->per, NULL};
    const struct cost_table *functions = analysis_functions(analysis);
    uint64_t calls = 0;
    for (const struct cost_row *row = functions->rows; row < functions->rows + functions->count; row++)
        calls += analysis_matches(analysis, patterns, row->id) ? row->calls : 0;
    bool is_known = false;
    for (uint32_t id = 1; id < profile->functions.end && !calls; id++)
        is_known |= analysis_matches(analysis, patterns, id);
    analysis_free(analysis);
    if (calls)
        return calls;

    if (is_known)
        g_set_error(error, PROFILE_ERROR, PROFILE_ERROR_NO_MATCH,
                    "--per=%s has no calls: it is inlined, or was entered before counting began",
                    options->per);
    else
        g_set_error(error, PROFILE_ERROR, PROFILE_ERROR_NO_MATCH, "--per=%s matches no function",
                    options->per);
    if (!is_known)
        frames_suggest(profile, options->per, error);
    return 0;
}

/* The heap's peak and its leaks are what was live at one moment, and not sums over calls, so they stay whole.
 */
static void set_unit(struct division *division, uint64_t unit)
{
    division->unit = unit;
    for (guint i = 0; i < division->metrics->len; i++) {
        struct metric *metric = &g_array_index(division->metrics, struct metric, i);
        metric->per = metric->is_rate ? 1 : unit;
        for (enum level level = 0; level < LEVELS; level++) {
            int event = heap_level_event(division->profile, level);
            if (event >= 0 && metric->weights[event])
                metric->per = 1;
        }
    }
}

bool division_find(struct division *division, const struct options *options, struct profile *profile,
                   uint64_t iterations, GArray *metrics, GError **error)
{
    uint64_t count = options->per ? count_calls(options, profile, error) : MAX(iterations, 1);
    *division = (struct division){options->per, count, count, count, profile, metrics};
    set_unit(division, count);
    return count;
}

static uint64_t greatest_common_divisor(uint64_t first, uint64_t second)
{
    return second ? greatest_common_divisor(second, first % second) : first;
}

static long double largest_quotient(const struct division *side)
{
    uint64_t largest = 1;
    for (uint32_t event = 0; event < side->profile->event_count; event++)
        largest = MAX(largest, side->profile->totals[event]);
    return MAX((long double)largest / side->count, 1);
}

/* The least common multiple keeps every number exact. If that is too large, the unit is as fine as fits. */
void division_align(struct division *old, struct division *new)
{
    new->old_count = old->count;
    if (old->count == new->count)
        return;
    uint64_t factor = old->count / greatest_common_divisor(old->count, new->count);
    long double exact = (long double)factor * new->count;
    long double finest = LARGEST_SCALED / MAX(largest_quotient(old), largest_quotient(new));
    uint64_t unit = (uint64_t)MAX(MIN(exact, finest), 1);
    set_unit(old, unit);
    set_unit(new, unit);
}

uint64_t division_count(const struct division *side, const struct metric *metric)
{
    return metric->per == side->unit ? side->count : 1;
}

uint64_t division_calls(const struct division *side, uint64_t calls)
{
    if (side->unit % side->count == 0)
        return calls * (side->unit / side->count);
    return (uint64_t)((long double)calls / side->count * side->unit + 0.5L);
}

uint64_t division_cost(const struct division *side, const struct metric *metric, const uint64_t *costs)
{
    uint64_t value = metric_value(metric, costs);
    return metric->per == side->unit ? division_calls(side, value) : value;
}

char *division_describe(const struct division *division)
{
    const char *per = division->function;
    uint64_t count = division->count, old_count = division->old_count;
    if (!per && count == 1 && old_count == 1)
        return NULL;
    g_autofree char *what = per ? g_strconcat("call of ", per, NULL) : g_strdup("iteration");
    g_autofree char *new = text_count(count), *old = text_count(old_count);
    const char *verb = count == 1 ? "was" : "were";
    const char *levels = heap_level_event(division->profile, LEVEL_PEAK) >= 0 ? " " DIVISION_OF_LEVELS : "";
    if (count == old_count)
        return g_strdup_printf("Costs and calls are for each %s, of which there %s %s.%s", what, verb, new,
                               levels);
    return g_strdup_printf(
        "Costs and calls are for each %s, of which the old run had %s and the new one %s.%s", what, old, new,
        levels);
}

uint64_t division_carry(uint64_t value, uint64_t divisor, uint64_t *remainder)
{
    /* Half a divisor is added once, to round the sum to the nearest. */
    uint64_t before = (*remainder + divisor / 2) % divisor;
    *remainder = (*remainder + value % divisor) % divisor;
    return value / divisor + (before + value % divisor >= divisor);
}
