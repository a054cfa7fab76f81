/* A limit is compared in integers, so that growth of exactly the limit passes and one event more fails. */
#include "annotate/diff/gate.h"

#include <string.h>

enum { MOST_DECIMALS = 6 };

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

static bool judge(const struct report *report, const char *text, struct gate *gate, GError **error)
{
    const char *separator = strpbrk(text, ":=");
    g_autofree char *event = separator ? g_strndup(text, separator - text) : NULL;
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
    gate->old = metric_value(gate->metric, report->old->analysis->totals);
    gate->new = metric_value(gate->metric, report->analysis->totals);
    gate->failed = gate->new > gate->old &&
                   gate->new - gate->old > (scale ? share_of(gate->old, amount, scale) : amount);
    return true;
}

GArray *gates_judge(const struct report *report, const struct metric *usual, GError **error)
{
    g_autoptr(GArray) gates = g_array_new(false, false, sizeof(struct gate));
    for (char **text = report->options->fail_above; text && *text; text++) {
        struct gate gate = {.metric = usual};
        if (!judge(report, *text, &gate, error))
            return NULL;
        g_array_append_val(gates, gate);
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
