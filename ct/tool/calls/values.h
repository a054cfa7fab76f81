/* The arguments and the result of a traced call.
 *
 * Whether a call is among the slowest is known only when it ends, and by then its arguments are gone. So they
 * are copied at every entry, as the function's signature says. They become text only in a dump. */
#ifndef TOOL_CALLS_VALUES_H
#define TOOL_CALLS_VALUES_H

#include "common/calls.h"
#include "common/signature.h"
#include "tool/valgrind/output.h"

#include "model/code.h"

/* The number of words that hold the values of one call. */
size_t values_size(const struct signature *signature);

/* In Observer.enter. Leaves the result unknown. */
void values_read_arguments(const struct signature *signature, const Function *function, uint64_t *values);

/* In Observer.leave, for a call that has returned. */
void values_read_result(const struct signature *signature, const Function *function, uint64_t *values);

/* Writes the fields that end a record of a call: its ending, its result, and each argument's name and value.
 */
void values_write(Output *out, const struct signature *signature, const uint64_t *values,
                  enum call_ending ending);

#endif
