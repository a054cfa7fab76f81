/* CTRACE_BENCHMARK_BEGIN and CTRACE_BENCHMARK_END. With --benchmarks=regions, what the process runs between
 * the two becomes a part, whose trigger tells ctrace_bench the name and the iterations:
 *
 *     Benchmark NAME, 100 iterations
 *
 * A control character or a `%` in the name is written as %HH. A region that the process never ended has 0
 * iterations. Without the option, the requests only check that they are used rightly. */
#ifndef TOOL_BENCHMARK_REGIONS_H
#define TOOL_BENCHMARK_REGIONS_H

#include "tool/client/client.h"

Word benchmark_regions_begin(const Request *request);
Word benchmark_regions_end(const Request *request);

/* Whether the program may dump now. ctrace_bench needs a region in one part, and of a framework's timed loop
 * only the last round. A dump would cut the first in two, and save the earlier rounds of the second. */
bool benchmark_regions_allow_dump(void);

#endif
