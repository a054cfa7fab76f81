/* Derived metrics are weighted sums of events, written as a profile's own `event:` lines write them. A metric
 * is offered when the profile has every event of its formula. */
#include "profile/analysis/metric.h"

struct derivation {
    const char *name, *meaning, *formula, *divisor;
};

/* A later row may use an earlier one. Of the rows that share a name, the first that applies wins. */
static const struct derivation derivations[] = {
    {"L1m", "first-level cache misses", "I1mr + D1mr + D1mw", NULL},
    {"LLm", "last-level cache misses", "ILmr + DLmr + DLmw", NULL},
    {"LLm", "last-level cache misses", "I2mr + D2mr + D2mw", NULL},
    {"Bm", "mispredicted branches", "Bcm + Bim", NULL},
    {"CEst", "estimated cycles", "Ir + 10 L1m + 100 LLm + 10 Bm", NULL},
    {"CEst", "estimated cycles", "Ir + 10 L1m + 100 LLm", NULL},
    {"CEst", "estimated cycles", "Ir + 10 Bm", NULL},
    {"I1rate", "instruction cache miss rate", "I1mr", "Ir"},
    {"D1rate", "data cache miss rate", "D1mr + D1mw", "Dr + Dw"},
    {"LLrate", "last-level cache miss rate", "LLm", "Ir + Dr + Dw"},
    {"Brate", "branch misprediction rate", "Bm", "Bc + Bi"},
};

static const char *const event_meanings[][2] = {
    {"Ir", "instructions"},
    {"Dr", "data reads"},
    {"Dw", "data writes"},
    {"I1mr", "first-level instruction misses"},
    {"D1mr", "first-level read misses"},
    {"D1mw", "first-level write misses"},
    {"ILmr", "last-level instruction misses"},
    {"DLmr", "last-level read misses"},
    {"DLmw", "last-level write misses"},
    {"Bc", "conditional branches"},
    {"Bcm", "mispredicted conditional branches"},
    {"Bi", "indirect branches"},
    {"Bim", "mispredicted indirect branches"},
    {"Ge", "global bus events"},
    {"sysCount", "system calls"},
    {"Allocs", "allocations"},
    {"AllocBytes", "bytes allocated"},
    {"TempAllocs", "temporary allocations"},
    {"PeakBytes", "bytes live at the heap's peak"},
    {"LeakBytes", "bytes not freed"},
};

static struct metric *lookup(const GArray *metrics, const char *name, size_t length)
{
    for (guint index = 0; index < metrics->len; index++) {
        struct metric *metric = &g_array_index(metrics, struct metric, index);
        if (strncmp(metric->name, name, length) == 0 && !metric->name[length])
            return metric;
    }
    return NULL;
}

/* A formula is terms such as `10 L1m` or `10 * L1m`, joined by `+`. */
static bool parse_formula(const GArray *metrics, const char *at, uint64_t *weights)
{
    do {
        at += strspn(at, " \t");
        int base = g_str_has_prefix(at, "0x") ? 16 : 10;
        uint64_t factor = g_ascii_isdigit(*at) ? g_ascii_strtoull(at, (char **)&at, base) : 1;
        at += strspn(at, " \t*");
        size_t length = strcspn(at, " \t+");
        const struct metric *term = lookup(metrics, at, length);
        if (!term || term->is_rate)
            return false;
        for (uint32_t event = 0; event < term->event_count; event++)
            weights[event] += factor * term->weights[event];
        at += length + strspn(at + length, " \t");
    } while (*at == '+' && *++at);
    return !*at;
}

static void derive(struct profile *profile, GArray *metrics, const struct derivation *derivation)
{
    struct metric metric = {.event = -1, .is_rate = derivation->divisor, .event_count = profile->event_count};
    if (lookup(metrics, derivation->name, strlen(derivation->name)) ||
        !parse_formula(metrics, derivation->formula, metric.weights) ||
        (metric.is_rate && !parse_formula(metrics, derivation->divisor, metric.divisor_weights)))
        return;
    g_autofree char *description = metric.is_rate
                                       ? g_strdup_printf("%s: (%s) / (%s)", derivation->meaning,
                                                         derivation->formula, derivation->divisor)
                                       : g_strdup_printf("%s: %s", derivation->meaning, derivation->formula);
    metric.name = profile_text(profile, derivation->name);
    metric.description = profile_text(profile, description);
    g_array_append_val(metrics, metric);
}

/* Callgrind's long names repeat the short one, as in `sysTime (elapsed ms)`. */
static const char *describe(struct profile *profile, const char *name, char *long_name)
{
    g_autofree char *start = g_strconcat(name, " (", NULL);
    if (g_str_has_prefix(long_name, start) && g_str_has_suffix(long_name, ")")) {
        long_name[strlen(long_name) - 1] = '\0';
        long_name += strlen(start);
    }
    return profile_text(profile, long_name);
}

/* `NAME [= FORMULA] [: LONG NAME]` */
static void apply_definition(struct profile *profile, GArray *metrics, const char *definition)
{
    g_autofree char *name = g_strdup(definition);
    char *meaning = strchr(name, ':');
    if (meaning)
        *meaning++ = 0;
    char *formula = strchr(name, '=');
    if (formula)
        *formula++ = 0;
    g_strstrip(name);
    struct metric *known = lookup(metrics, name, strlen(name));
    if (known && meaning && !formula)
        known->description = describe(profile, name, g_strstrip(meaning));
    else if (formula && *name)
        derive(profile, metrics,
               &(struct derivation){name, meaning ? g_strstrip(meaning) : name, g_strstrip(formula), NULL});
}

GArray *metrics_list(struct profile *profile)
{
    GArray *metrics = g_array_new(false, false, sizeof(struct metric));
    for (uint32_t event = 0; event < profile->event_count; event++) {
        struct metric metric = {.name = profile->events[event],
                                .description = "",
                                .event = event,
                                .event_count = profile->event_count};
        metric.weights[event] = 1;
        metric.is_bytes = g_str_has_suffix(metric.name, "Bytes");
        for (size_t row = 0; row < G_N_ELEMENTS(event_meanings); row++)
            if (strcmp(event_meanings[row][0], metric.name) == 0)
                metric.description = event_meanings[row][1];
        g_array_append_val(metrics, metric);
    }
    /* The `event:` lines may come in any order, so one may use a later one. */
    for (guint known = 0; known < metrics->len;) {
        known = metrics->len;
        for (guint index = 0; index < profile->definitions->len; index++)
            apply_definition(profile, metrics, profile->definitions->pdata[index]);
    }
    for (size_t row = 0; row < G_N_ELEMENTS(derivations); row++)
        derive(profile, metrics, &derivations[row]);
    return metrics;
}

const struct metric *metrics_find(const GArray *metrics, const char *name, GError **error)
{
    const struct metric *metric = lookup(metrics, name, strlen(name));
    if (!metric) {
        g_autoptr(GString) choices = g_string_new("");
        for (guint index = 0; index < metrics->len; index++)
            g_string_append_printf(choices, "%s%s", index ? ", " : "",
                                   g_array_index(metrics, struct metric, index).name);
        g_set_error(error, PROFILE_ERROR, 0, "the profile has no event '%s'; it has %s", name, choices->str);
    }
    return metric;
}

uint64_t metric_divisor(const struct metric *metric, const uint64_t *costs)
{
    uint64_t sum = 0;
    for (uint32_t event = 0; event < metric->event_count; event++)
        sum += metric->divisor_weights[event] * costs[event];
    return sum;
}

double metric_rate(const struct metric *metric, const uint64_t *costs)
{
    uint64_t divisor = metric_divisor(metric, costs);
    return divisor ? (double)metric_value(metric, costs) / (double)divisor : 0;
}
