#include "profile/read/call_records.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct span_values {
    uint64_t stack, begin, length, function; /* the key */
    const char *values;
};

void call_records_read_costs(struct scanner *scanner, struct profile *profile)
{
    struct call_bin key = {.function = scanner_id(scanner, &profile->functions, "function")};
    key.thread = scanner_small_number(scanner);
    struct cost_bin costs = {.count = scanner_number(scanner)};
    costs.sum = scanner_number(scanner);
    costs.lowest = scanner_number(scanner);
    costs.highest = scanner_number(scanner);
    key.index = cost_bin_index(costs.lowest);
    /* No run makes so many calls, and below that the counts of any number of records add up. */
    if (!costs.count || costs.count >> 48 || !costs.lowest || costs.lowest > costs.highest ||
        cost_bin_index(costs.highest) != key.index)
        scanner_fail(scanner, "these are not the costs of the calls in one bin");
    else
        cost_bin_add(&((struct call_bin *)rows_get(&profile->call_bins, &key))->costs, &costs);
}

/* The x87's 80 bits: a sign, 15 bits of exponent, and 64 of mantissa with no hidden one. */
static long double from_extended(uint64_t high, uint64_t mantissa)
{
    enum { SIGN = 0x8000, SPECIAL = 0x7fff, BIAS = 16383 + 63 };
    int exponent = (int)(high & SPECIAL);
    long double size = exponent != SPECIAL ? ldexpl((long double)mantissa, MAX(exponent, 1) - BIAS)
                       : mantissa << 1     ? NAN
                                           : INFINITY;
    return high & SIGN ? -size : size;
}

/* Appends the fewest digits that read back as the number whose bits the hexadecimal text gives. */
static bool append_floating(GString *text, const char *hexadecimal)
{
    enum { FLOAT_DIGITS = 8, DOUBLE_DIGITS = 16, EXTENDED_DIGITS = 20 };
    size_t length = strspn(hexadecimal, "0123456789abcdef");
    if (hexadecimal[length] ||
        (length != FLOAT_DIGITS && length != DOUBLE_DIGITS && length != EXTENDED_DIGITS))
        return false;
    g_autofree char *high = g_strndup(hexadecimal, length - MIN(length, DOUBLE_DIGITS));
    union {
        uint64_t bits;
        float as_float;
        double as_double;
    } low = {g_ascii_strtoull(hexadecimal + strlen(high), NULL, 16)};
    long double number = length == FLOAT_DIGITS ? low.as_float
                         : length == DOUBLE_DIGITS
                             ? low.as_double
                             : from_extended(g_ascii_strtoull(high, NULL, 16), low.bits);
    char digits[64];
    /* Starting from the digits that a float always has keeps 100 from becoming 1e+02. */
    for (int precision = FLT_DIG; precision <= LDBL_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*Lg", precision, number);
        if (number == (length == FLOAT_DIGITS    ? strtof(digits, NULL)
                       : length == DOUBLE_DIGITS ? strtod(digits, NULL)
                                                 : strtold(digits, NULL)))
            break;
    }
    g_string_append(text, digits);
    return true;
}

static void append_field(struct scanner *scanner, GString *text, bool is_value)
{
    const char *field = scanner_text(scanner, false);
    g_string_append_c(text, '\n');
    if (strchr(field, '\n'))
        scanner_fail(scanner, "a call's name or value has a line break");
    else if (!is_value || *field != '#')
        g_string_append(text, field);
    else if (!append_floating(text, field + 1))
        scanner_fail(scanner, "'%.40s' is not the bits of a floating-point number", field);
}

static const char *read_values(struct scanner *scanner, struct profile *profile)
{
    uint64_t ending = scanner_number(scanner);
    if (ending > CALL_UNFINISHED)
        ending = scanner_bad_id(scanner, ending, "ending of a call");
    g_autoptr(GString) text = g_string_append_c(g_string_new(""), (char)('0' + ending));
    append_field(scanner, text, true);
    while (!scanner->error && scanner_peek(scanner)) {
        append_field(scanner, text, false);
        append_field(scanner, text, true);
    }
    return profile_text(profile, text->str);
}

void call_records_read_slow_call(struct scanner *scanner, struct profile *profile)
{
    struct slow_call *call = rows_add(&profile->slow_calls);
    call->function = scanner_id(scanner, &profile->functions, "function");
    uint32_t input = scanner_optional_id(scanner, &profile->inputs, "input");
    call->input = MAX(input, 1);
    call->thread = scanner_small_number(scanner);
    call->context = scanner_optional_id(scanner, &profile->contexts, "context");
    call->clock = scanner_number(scanner);
    call->cost = scanner_number(scanner);
    call->values = read_values(scanner, profile);
}

void call_records_init_waiting(struct rows *waiting)
{
    rows_init(waiting, sizeof(struct span_values), offsetof(struct span_values, values));
}

void call_records_read_span_values(struct scanner *scanner, struct profile *profile, struct rows *waiting)
{
    struct span_values *span = rows_add(waiting);
    span->stack = scanner_number(scanner);
    span->begin = scanner_number(scanner);
    span->length = scanner_number(scanner);
    span->function = scanner_id(scanner, &profile->functions, "function");
    span->values = read_values(scanner, profile);
}

void call_records_finish(struct profile *profile, struct rows *waiting)
{
    for (uint32_t id = 1; id < profile->intervals.end && waiting->end > 1; id++) {
        struct interval *interval = rows_at(&profile->intervals, id);
        struct span_values key = {interval->stack, interval->begin, interval->length, interval->function,
                                  NULL};
        interval->values = ((struct span_values *)rows_at(waiting, rows_find(waiting, &key)))->values;
    }
}
