/* Which names are offered for a glob that matched none, and in what order. */
#include "common/nearest.h"

#include <assert.h>
#include <string.h>

#define NAMES(...) ((const char *[]){__VA_ARGS__, NULL})

static void expect(const char *glob, const char **names, const char **offered)
{
    Nearest nearest = {.glob = glob};
    for (; *names; names++)
        nearest_consider(&nearest, *names);
    for (size_t i = 0; i < nearest.count; i++)
        assert(offered[i] && strcmp(offered[i], nearest.best[i].name) == 0);
    assert(!offered[nearest.count]);
}

int main(void)
{
    const char *none[] = {NULL};
    /* Whole words come first, then shorter names; at most three, and each once. */
    expect("rank", NAMES("frankly", "ranks", "a::rank(long)", "rank(int)", "rank(int)", "main"),
           NAMES("rank(int)", "a::rank(long)", "ranks"));
    /* A swap is one mistake, and a name with none drives out those with some. */
    expect("wrok", NAMES("walk", "work"), NAMES("work"));
    expect("parse", NAMES("purse", "Parse(int)"), NAMES("Parse(int)"));
    expect("bench_*_fsat", NAMES("bench_sort_slow", "bench_sort_fast"), NAMES("bench_sort_fast"));
    /* A short glob allows no mistake. */
    expect("foo", NAMES("for", "", "o"), none);

    static char long_glob[2000], long_name[5000];
    memset(long_glob, 'a', sizeof long_glob - 1);
    memset(long_name, 'a', sizeof long_name - 1);
    expect(long_glob, NAMES("a", long_name), NAMES(long_name));
    return 0;
}
