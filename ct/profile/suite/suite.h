/* The folder that ctrace_bench writes: a profile for each benchmark, copies of their source files, and an
 * *index* that lists them (docs/format.md). A *shard* is a share of a suite's benchmarks. Each shard's index
 * has a name of its own, so the folders of all shards can be copied into one. */
#ifndef PROFILE_SUITE_H
#define PROFILE_SUITE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define SUITE_SOURCES "sources" /* holds each source file under its absolute path */
#define SUITE_BASE "base"       /* holds the other side of ctrace_bench --against */

enum { SUITE_MOST_SHARDS = 1000 };

struct suite_entry {
    char *name;
    char *folder;        /* that holds its index; NULL in a suite that is being written */
    char *profile;       /* the file's name in that folder, or NULL if the benchmark failed */
    char *failure;       /* or else why, as in "exited with status 1" */
    uint64_t iterations; /* that the profile holds; 0 for a whole run */
    GPtrArray *limits;   /* its own values of --fail-above */
};

struct suite {
    GPtrArray *entries;
    GHashTable *by_name;
    GPtrArray *sources;   /* the paths of the copied files */
    uint32_t shard_count; /* 1 for a suite that was not split */
    GArray *shards;       /* the numbers of those that it holds, from 1, in order */
};

struct suite *suite_new(void);
void suite_free(struct suite *suite);

typedef struct suite Suite; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

/* The name must be new. */
struct suite_entry *suite_add(struct suite *suite, const char *name);
struct suite_entry *suite_find(const struct suite *suite, const char *name);

/* What a limit is on: "D1mr" for D1mr:2%, "median:parse" for median:parse:5, and `usual` if it is only a
 * number. Freed with g_free. */
char *suite_limit_subject(const char *limit, const char *usual);

bool suite_write_index(const struct suite *suite, const char *folder, uint32_t shard, uint32_t shard_count,
                       GError **error);

bool suite_is_index_name(const char *name);

/* Reads the indexes of these folders as one suite, in order of name. A folder that has none stands for the
 * folders in it. `folders` ends with NULL. */
struct suite *suite_read(char *const *folders, GError **error);

#endif
