#include "profile/calls.h"

struct call_values call_values_split(const char *text)
{
    char **fields = g_strsplit(text, "\n", 0);
    g_assert(fields[0] && fields[1]);
    return (struct call_values){*fields[0] - '0', fields[1], fields + 2, fields};
}

void call_values_clear(struct call_values *values)
{
    g_clear_pointer(&values->fields, g_strfreev);
}

const char *call_ending_name(enum call_ending ending)
{
    static const char *const names[] = {"returned", "unwound", "unfinished"};
    return names[ending];
}

char *call_values_describe(const char *text)
{
    struct call_values values = call_values_split(text);
    GString *result = g_string_new("(");
    for (char **argument = values.arguments; *argument; argument += 2)
        g_string_append_printf(result, "%s%s=%s", argument == values.arguments ? "" : ", ", argument[0],
                               argument[1]);
    g_string_append_c(result, ')');
    if (values.ending != CALL_RETURNED)
        g_string_append_printf(result, " [%s]", call_ending_name(values.ending));
    else if (*values.result)
        g_string_append_printf(result, " = %s", values.result);
    call_values_clear(&values);
    return g_string_free(result, false);
}
