#include "tool/client/benchmark_regions.h"

#include "tool/dump/dump.h"
#include "tool/run/features.h"
#include "tool/run/options.h"

static struct {
    bool is_open;
    ClientText name;
    uint32_t written;
} regions;

static bool are_measured(void)
{
    return options.benchmarks == BENCHMARKS_REGIONS || options.benchmarks == BENCHMARKS_TESTS;
}

Word benchmark_regions_begin(const Request *request)
{
    if (regions.is_open)
        return client_refuse(request, CTRACE_ERROR_UNBALANCED, "'%s' has not ended", regions.name.bytes);
    if (!client_read_text(request, "the name", request->arguments[0], &regions.name))
        return CTRACE_ERROR_POINTER;
    if (!*regions.name.bytes)
        return client_refuse(request, CTRACE_ERROR_ARGUMENT, "the name is empty");
    if (regions.written == CTRACE_MAX_BENCHMARKS)
        return client_refuse(request, CTRACE_ERROR_LIMIT,
                             "a process can have %d regions; put the loop inside the region",
                             CTRACE_MAX_BENCHMARKS);
    regions.is_open = true;
    if (are_measured())
        dump_zero();
    return CTRACE_OK;
}

static void close_region(UWord iterations)
{
    regions.is_open = false;
    if (!are_measured())
        return;
    char escaped[3 * CTRACE_MAX_TEXT + 1], *end = escaped;
    for (const unsigned char *byte = (unsigned char *)regions.name.bytes; *byte; byte++)
        end += VG_(sprintf)(end, *byte < ' ' || *byte == 0x7f || *byte == '%' ? "%%%02X" : "%c", *byte);
    char *trigger = core_format("Benchmark %s, %lu iterations", escaped, iterations);
    dump_part(trigger);
    host_release(trigger);
    regions.written++;
}

Word benchmark_regions_end(const Request *request)
{
    if (!regions.is_open)
        return client_refuse(request, CTRACE_ERROR_UNBALANCED, "no benchmark has begun");
    if ((Word)request->arguments[0] <= 0)
        return client_refuse(request, CTRACE_ERROR_ARGUMENT, "the iterations must be at least 1");
    close_region(request->arguments[0]);
    return CTRACE_OK;
}

bool benchmark_regions_allow_dump(void)
{
    bool has_timed_loop =
        options.benchmarks == BENCHMARKS_GOOGLE || options.benchmarks == BENCHMARKS_CRITERION;
    return !has_timed_loop && !(regions.is_open && are_measured());
}

static void finish(void)
{
    if (regions.is_open)
        close_region(0);
}

/* An open region stays with the parent. */
static void after_fork_in_child(ThreadId tid)
{
    (void)tid;
    regions.is_open = false;
}

const Feature benchmark_regions_feature = {.finish = finish, .after_fork_in_child = after_fork_in_child};
