/* One thing to run, and what each kind of source must provide. */
#ifndef BENCH_BENCHMARK_H
#define BENCH_BENCHMARK_H

#include "bench/options.h"
#include "bench/process.h"

struct json_object;

struct benchmark {
    char *name;
    const struct source *source;
    const struct framework *framework;
    GPtrArray *words; /* the program and its arguments */
    char *folder;
    struct settings settings; /* from all that give it any */
    char **environment;
    char *failure; /* set if it cannot be run at all */

    /* What CTest adds. */
    struct json_object *properties; /* the test's, by name */
    GPtrArray *needs;               /* the benchmarks that must run if this one does */
    bool runs_alone;                /* after all that are listed before it, and before any later one */
    bool leaves_processes;          /* for later benchmarks to use */

    bool is_chosen; /* by --filter and --shard */
    bool is_needed; /* to run; if it is not chosen too, then without ctrace */
};

/* How a run ended. */
struct outcome {
    int status;         /* from wait */
    const char *output; /* its standard error, and for CTest its standard output too */
    const char *report; /* the file that was its descriptor 3 */

    char *failure; /* NULL for success; it starts as what the status says */
    bool is_skipped;
    uint64_t iterations; /* 0 for a whole run */
};

/* The benchmarks that are being listed. */
struct listing {
    const struct source *source;
    const struct framework *framework;
    GPtrArray *benchmarks;
    char **environment; /* for a program that is asked what it has */
    double timeout;
};

struct framework {
    const char *measures; /* the value of ctrace's --benchmarks */
    /* A framework may run a program for its own ends, which is then not recorded. These globs match its path,
     * and the notes that a repeatable run makes of reading its output. Both may be NULL. */
    const char *own_child, *own_input;
    bool has_timed_loop; /* only that loop counts, and not the whole run */
    bool has_report;     /* the program writes one to its descriptor 3 */
    bool keeps_output;   /* `judge` needs the standard output too */
    bool (*list)(struct listing *listing, GError **error);
    /* These may be NULL. */
    void (*adjust_environment)(const struct benchmark *benchmark, char ***environment);
    void (*judge)(const struct benchmark *benchmark, struct outcome *outcome);
};

extern const struct framework command_framework, google_framework, criterion_framework, ctest_framework;

/* Adds a benchmark with no words. A name of NULL is the source's own; any other goes after that. */
struct benchmark *listing_add(struct listing *listing, const char *name);

/* A number that depends on the name alone, and is the same on every machine and in every release. */
uint32_t benchmark_hash(const struct benchmark *benchmark);

/* The source's text, to be freed. Many formats put a whole value in double quotes, so those are taken off
 * unless they hold the name of a file. */
char *source_text(const struct source *source);

/* That text as a path and arguments. A path with * or ? stands for the newest program that matches. */
GPtrArray *listing_words(const struct listing *listing, GError **error);

/* Runs those words with more arguments, which end with NULL, and returns the lines that they print. */
char **listing_ask(const struct listing *listing, GPtrArray *words, const char *const *arguments,
                   GError **error);

/* A regular expression: the name with its `special` characters escaped, between the other two texts. */
char *listing_filter(const char *before, const char *name, const char *special, const char *after);

/* Adds copies of texts, which end with NULL. */
void words_add(GPtrArray *words, const char *const *texts);
void words_add_all(GPtrArray *words, const GPtrArray *more);

/* Applies NAME=VALUE. */
void environment_set(char ***environment, const char *assignment);

/* Replaces the outcome's failure; NULL makes it a success. */
void outcome_set_failure(struct outcome *outcome, char *failure);

#endif
