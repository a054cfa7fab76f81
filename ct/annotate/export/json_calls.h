/* What --trace-calls adds to JSON, for the report and for a trace's events. docs/json.md describes it. */
#ifndef ANNOTATE_JSON_CALLS_H
#define ANNOTATE_JSON_CALLS_H

#include "annotate/text/json.h"
#include "profile/analysis/per_call.h"

/* Adds `per_call` and `slowest` to a function's object. */
void json_calls_write(struct json *json, struct analysis *analysis, const struct per_call *calls);

/* Adds `arguments`, `result` and `ending` to a call's object. */
void json_calls_write_values(struct json *json, const char *text);

#endif
