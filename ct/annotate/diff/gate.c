/* A limit is compared in integers, so that growth of exactly the limit passes and one event more fails. */
#include "annotate/diff/gate.h"

#include <string.h>

#include "annotate/diff/call_limits.h"
#include "annotate/diff/likeness.h"
#include "annotate/diff/own_limits.h"
#include "annotate/report/coverage.h"
#include "annotate/text/text.h"

/* A gate judges almost nothing if a filter keeps less than one part in SLIVER of what was recorded. A
 * recording with --collect-in is often meant to be that small a part of its run. So that counts as almost
 * nothing only if it also has fewer than FEW_INSTRUCTIONS, which are too few to do real work. */
enum { MOST_DECIMALS = 6, SLIVER = 100, FEW_INSTRUCTIONS = 100 };

/* Reads digits, with a fraction if they end in `%`, as the ratio amount / scale. A count has scale 0. */
static bool parse_limit(const char *text, uint64_t *amount, uint64_t *scale)
{
    g_autoptr(GString) digits = g_string_new(text);
    *scale = 0;
    if (g_str_has_suffix(text, "%")) {
        g_string_truncate(digits, digits->len - 1);
        *scale = 100;
        const char *point = strchr(digits->str, '.');
        if (point && strlen(point + 1) > MOST_DECIMALS)
            return false;
        for (size_t i = point ? strlen(point + 1) : 0; i > 0; i--)
            *scale *= 10;
        if (point)
            g_string_erase(digits, point - digits->str, 1);
    }
    guint64 number;
    if (!g_ascii_string_to_unsigned(digits->str, 10, 0, G_MAXUINT64, &number, NULL))
        return false;
    *amount = number;
    return !*scale || number <= G_MAXUINT32;
}

/* The whole part of total * amount / scale, or the largest number if that is larger. */
static uint64_t share_of(uint64_t total, uint64_t amount, uint64_t scale)
{
    guint64 share;
    if (!g_uint64_checked_mul(&share, total / scale, amount) ||
        !g_uint64_checked_add(&share, share, total % scale * amount / scale))
        return UINT64_MAX;
    return share;
}

static void add_gate(GArray *gates, struct gate gate, uint64_t amount, uint64_t scale)
{
    uint64_t growth = gate.new - MIN(gate.new, gate.old);
    gate.failed = growth > (scale ? share_of(gate.old, amount, scale) : amount);
    g_array_append_val(gates, gate);
}

static bool add_call_gates(const struct report *report, const char *text, GArray *gates, struct gate gate,
                           uint64_t amount, uint64_t scale, GError **error)
{
    g_autoptr(GArray) limits = call_limits_find(report, text, error);
    for (guint i = 0; limits && i < limits->len; i++) {
        const struct call_limit *limit = &g_array_index(limits, struct call_limit, i);
        g_autofree char *name = g_strdup_printf("the %s call of %s", limit->figure, limit->function);
        gate.name = profile_text(report->profile, name);
        gate.function = limit->function;
        gate.figure = limit->figure;
        gate.old = limit->old;
        gate.new = limit->new;
        add_gate(gates, gate, amount, scale);
    }
    return limits;
}

static bool judge(const struct report *report, const char *text, GArray *gates, struct gate *gate,
                  GError **error)
{
    bool is_on_calls = call_limits_are_meant(text);
    const char *separator = is_on_calls ? strrchr(text, ':') : strpbrk(text, ":=");
    g_autofree char *event = is_on_calls ? g_strdup("Ir")
                             : separator ? g_strndup(text, separator - text)
                                         : NULL;
    if (event && !(gate->metric = metrics_find(report->metrics, event, error)))
        return false;
    gate->limit = separator ? separator + 1 : text;
    uint64_t amount, scale;
    if (!parse_limit(gate->limit, &amount, &scale)) {
        report_fail(error,
                    "--fail-above takes a percentage or a count, as in 1%%, 5000 or D1mr:2.5%%, not '%s'",
                    text);
        return false;
    }
    if (gate->metric->is_rate) {
        report_fail(error, "--fail-above needs a count of events, and %s is a rate", gate->metric->name);
        return false;
    }
    if (!likeness_allows_gate(report, gate->metric, error))
        return false;
    if (is_on_calls)
        return add_call_gates(report, text, gates, *gate, amount, scale, error);
    gate->name = gate->metric->name;
    gate->old = division_cost(&report->old->division, gate->metric, report->old->analysis->totals);
    gate->new = division_cost(&report->division, gate->metric, report->analysis->totals);
    add_gate(gates, *gate, scale ? amount : share_of(amount, gate->metric->per, 1), scale);
    return true;
}

typedef char *side_describer(const struct report *side);

static char *judged_parts(const struct report *side)
{
    return coverage_parts(side->profile);
}

/* With --separate-threads=yes, a file holds one thread. */
static char *judged_thread(const struct report *side)
{
    uint32_t thread = profile_part(side->profile, 1)->thread;
    for (uint32_t id = 2; id < side->profile->parts.end; id++)
        if (profile_part(side->profile, id)->thread != thread)
            return NULL;
    return thread ? g_strdup_printf("thread %u", thread) : NULL;
}

/* Measured in the first event, since a large function may well have few misses. */
static char *judged_sliver(const struct report *side)
{
    const struct profile *profile = side->profile;
    uint64_t kept = side->analysis->totals[0], whole = profile->totals[0], executed = 0;
    for (uint32_t id = 1; id < profile->parts.end; id++)
        executed =
            MAX(executed, profile_part(profile, id)->clock_end - profile_part(profile, id)->clock_begin);
    bool is_filtered = side->options->focus || side->options->exclude || side->options->thread;
    if (whole < FEW_INSTRUCTIONS && whole < executed / SLIVER)
        whole = executed;
    else if (!is_filtered || kept >= whole / SLIVER)
        return NULL;
    g_autofree char *part = text_count(kept), *all = text_count(whole);
    return g_strdup_printf("%s of %s %s", part, all,
                           strcmp(profile->events[0], "Ir") == 0 ? "instructions" : "events");
}

static void describe_sides(GString *text, const struct report *report, const char *lead,
                           side_describer *describe)
{
    g_autofree char *old = describe(report->old), *new = describe(report);
    if (old && g_strcmp0(old, new) == 0)
        g_string_append_printf(text, "; %s %s of each run", lead, old);
    else if (old && new)
        g_string_append_printf(text, "; %s %s of the old run and %s of the new", lead, old, new);
    else if (old || new)
        g_string_append_printf(text, "; %s %s of the %s run", lead, old ? old : new, old ? "old" : "new");
}

static const char *describe_scope(const struct report *report)
{
    g_autoptr(GString) text = g_string_new(NULL);
    describe_sides(text, report, "it judged only", judged_parts);
    describe_sides(text, report, "it judged only", judged_thread);
    describe_sides(text, report,
                   report->options->focus ? "the focus keeps almost nothing:" : "it judged almost nothing:",
                   judged_sliver);
    return profile_text(report->profile, text->str + (text->len ? strlen("; ") : 0));
}

bool gates_judge_almost_nothing(const struct report *report)
{
    g_autofree char *old = judged_sliver(report->old), *new = judged_sliver(report);
    return old || new;
}

GArray *gates_judge(const struct report *report, const struct metric *usual, GError **error)
{
    g_autoptr(GArray) gates = g_array_new(false, false, sizeof(struct gate));
    g_autofree char **limits = own_limits_merge(report, usual);
    bool is_whole_suite = report->benchmark && !report->options->benchmark;
    g_autoptr(GError) failure = NULL;
    for (char **text = limits; *text; text++) {
        struct gate gate = {.metric = usual, .option = *text, .scope = describe_scope(report)};
        g_clear_error(&failure);
        if (judge(report, *text, gates, &gate, &failure))
            continue;
        if (!is_whole_suite || !g_error_matches(failure, PROFILE_ERROR, PROFILE_ERROR_NO_MATCH)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
    }
    if (failure && !gates->len) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    return g_steal_pointer(&gates);
}

enum status gates_status(const GArray *gates)
{
    for (guint i = 0; i < gates->len; i++)
        if (g_array_index(gates, struct gate, i).failed)
            return STATUS_GATE_FAILED;
    return STATUS_OK;
}
