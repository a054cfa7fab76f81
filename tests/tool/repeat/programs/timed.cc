// Google Benchmark reads the clock to decide how often the loop runs.
#include <benchmark/benchmark.h>

#include <map>

static void fill_map(benchmark::State &state)
{
    for (auto _ : state) {
        std::map<int, int> squares;
        for (int i = 0; i < 100; i++)
            squares[i] = i * i;
        benchmark::DoNotOptimize(squares);
    }
}
BENCHMARK(fill_map);

BENCHMARK_MAIN();
