/* What the user asked for, as every report reads it. command_line.c fills it in.
 *
 * An option is a name in `enum option_id`, a field of `struct options` and a row of the table in
 * command_line.c. Each format and each view lists the options that it reads, and any other option is refused
 * with it. */
#ifndef ANNOTATE_OPTIONS_H
#define ANNOTATE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

/* In the order of --help. */
enum option_id {
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_BENCHMARK,
    OPTION_SHOW,
    OPTION_FOCUS,
    OPTION_HIDE,
    OPTION_ONLY,
    OPTION_MINE,
    OPTION_EXCLUDE,
    OPTION_PER,
    OPTION_DEPTH,
    OPTION_THREAD,
    OPTION_PART,
    OPTION_INLINES,
    OPTION_DEBUG_DIR,
    OPTION_DEBUGINFOD,
    OPTION_FULL_NAMES,
    OPTION_INCLUDE,
    OPTION_VIEW,
    OPTION_FUNCTION,
    OPTION_SOURCE,
    OPTION_DISASSEMBLE,
    OPTION_LIMIT,
    OPTION_COLLAPSE_RECURSION,
    OPTION_FOLD_START,
    OPTION_LINE_COUNTS,
    OPTION_SORT,
    OPTION_THRESHOLD,
    OPTION_INCLUSIVE,
    OPTION_TREE,
    OPTION_AUTO,
    OPTION_CONTEXT,
    OPTION_SHOW_PERCS,
    OPTION_DIFF,
    OPTION_FAIL_ABOVE,
    OPTION_OLD_SOURCES,
    OPTION_REPLAY,
    OPTION_CHECK,
    OPTION_VERSION,
    OPTION_HELP,
    OPTION_COUNT
};

/* A set of options has a bit for each, as in TAKES(SORT) | TAKES(LIMIT). */
typedef uint64_t option_set;
#define OPTION_BIT(option) ((option_set)1 << (option))
#define TAKES(name) OPTION_BIT(OPTION_##name)
_Static_assert(OPTION_COUNT <= 64, "an option_set has a bit for each option");

/* The type of a field follows from that of its row: bool for a flag or a yes/no, uint32_t for a number,
 * char * for a text, and char ** for an option that may be repeated. A pointer is NULL if the option was not
 * given. */
struct options {
    char **files; /* never NULL; may be empty */
    uint32_t
        candidates; /* if no file was named, the number of profiles in the folder; `files` has the newest */
    const struct suite_entry *entries[2]; /* if the files are a benchmark's, its entry for each */
    char *benchmark;
    char *format;
    char *output;
    char *show;
    char **focus, **hide, **only;
    bool mine;
    bool mine_in_scripts; /* the default report of a Python or JavaScript program implies --mine */
    bool collapse_recursion, fold_start, line_counts;
    char **exclude;
    char *per;
    uint32_t depth, thread, part;
    bool inlines;
    char **debug_folders;
    bool debuginfod;
    bool full_names;
    char **include;
    bool replay; /* the same as --format=replay, and `format` says so too */
    char *view, *function, *disassemble;
    char **source;
    uint32_t limit; /* 0 if it was not given */
    char *sort, *threshold, *tree;
    bool show_percents, inclusive, annotate_all;
    uint32_t context;
    bool diff;
    char **fail_above;
    char *old_sources;
    bool check;
    bool version, help;
    option_set given;
};

static inline bool options_given(const struct options *options, enum option_id option)
{
    return options->given & OPTION_BIT(option);
}

#endif
