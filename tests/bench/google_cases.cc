// Google Benchmark cases whose timed loops cost 2,000 instructions an iteration, whatever is around them.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>
#include <thread>
#include <unistd.h>

#include "spin.h"

static void plain(benchmark::State &state)
{
    spin(500000);
    for (auto _ : state)
        spin(1000);
    spin(500000);
}
BENCHMARK(plain);
BENCHMARK(plain)->Name("many")->Iterations(50);
BENCHMARK(plain)->Name("threaded")->Threads(3);
BENCHMARK(plain)->Name("summed")->Iterations(7)->Repetitions(3)->ReportAggregatesOnly();
BENCHMARK(plain)->Name("a+b [c] (d|e) ^$ \\ {2} \"é\" *?.");

static void paused(benchmark::State &state)
{
    while (state.KeepRunning()) {
        spin(400);
        state.PauseTiming();
        spin(500000);
        state.ResumeTiming();
        spin(600);
    }
}
BENCHMARK(paused);

static void batched(benchmark::State &state)
{
    while (state.KeepRunningBatch(10))
        spin(10000);
}
BENCHMARK(batched);

// Lazy binding, and a table that the first call fills.
static void first_call(benchmark::State &state)
{
    static bool is_ready;
    for (auto _ : state) {
        if (!is_ready)
            spin(500000);
        is_ready = true;
        benchmark::DoNotOptimize(getppid());
        spin(1000);
    }
}
BENCHMARK(first_call);

extern "C" __attribute__((noinline)) void *worker(void *)
{
    spin(1000);
    return nullptr;
}

static void other_thread(benchmark::State &state)
{
    std::thread(worker, nullptr).join();
    for (auto _ : state)
        std::thread(worker, nullptr).join();
}
BENCHMARK(other_thread);

static void broken_error(benchmark::State &state)
{
    for (auto _ : state) {
        state.SkipWithError("no input");
        break;
    }
}
BENCHMARK(broken_error);

static void broken_crash(benchmark::State &state)
{
    for (auto _ : state)
        abort();
}
BENCHMARK(broken_crash);

int main(int count, char **arguments)
{
    puts("A banner, which is no benchmark");
    benchmark::Initialize(&count, arguments);
    benchmark::RunSpecifiedBenchmarks();
}
