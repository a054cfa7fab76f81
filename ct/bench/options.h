/* ctrace_bench's command line and suite files, once they are read. They last as long as the program. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* How a benchmark is run and judged. A later value overrides an earlier one. */
struct settings {
    double timeout;         /* in seconds; 0 if it is not set */
    GPtrArray *environment; /* NAME=VALUE */
    GPtrArray *recording;   /* options of ctrace */
    GPtrArray *limits;      /* values of --fail-above */
};

enum source_kind { SOURCE_NONE, SOURCE_COMMAND, SOURCE_GOOGLE, SOURCE_CRITERION, SOURCE_CTEST };

/* Where benchmarks come from. With SOURCE_NONE it is a section of a suite file that only has settings, for
 * the benchmarks that its name matches. */
struct source {
    enum source_kind kind;
    char *name;   /* a command's, or what goes before the names that a framework lists, or NULL */
    char *text;   /* the command, program or folder, as it was typed */
    char *folder; /* absolute: where that is run */
    char *place;  /* "FILE:LINE" in a suite file; otherwise NULL */
    struct settings settings;
    bool has_matched_run;    /* its settings went to a benchmark that was listed */
    bool has_matched_result; /* its limits went to a result, which may be a region's */
};

struct options {
    const char *output; /* NULL only with --against */
    GPtrArray *sources;
    struct settings settings;
    GPtrArray *filters;
    uint32_t shard, shard_count, jobs;
    bool keeps_environment, keeps_sources, quiet, lists, help, version;
    char *against, *build;
    GPtrArray *report; /* options of ctrace_annotate */
};

void settings_init(struct settings *settings);

/* Whether there is any setting but the limits. */
bool settings_affect_run(const struct settings *settings);

/* These check a value and add it. Their errors name neither the option nor the place. */
bool settings_add_timeout(struct settings *settings, const char *text, GError **error);
bool settings_add_variable(struct settings *settings, const char *text, GError **error);
bool settings_add_recording(struct settings *settings, const char *text, GError **error);
bool settings_add_limit(struct settings *settings, const char *text, GError **error);

/* Adds a source that is run in the current folder. */
struct source *options_add_source(struct options *options, enum source_kind kind, const char *name,
                                  const char *text);

/* Whether a whole name matches a pattern, in which only * and ? are special. */
bool options_glob_matches(const char *pattern, const char *name);

#endif
