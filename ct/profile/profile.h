/* A profile as it was recorded, with all its parts and inputs added up. Reports read names and facts here,
 * and costs through analysis.h.
 *
 * Every id starts at 1, and 0 means none: `for (id = 1; id < profile->functions.end; id++)`. "Costs" are
 * `event_count` numbers. Text is the user's raw bytes: it is never NULL, and must be escaped on the way out.
 */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include <glib.h>
#include <stdbool.h>

#include "common/format.h"
#include "profile/calls.h"
#include "profile/rows.h"

#define PROFILE_MAX_EVENTS 64
#define PROFILE_MAX_REMARKS 256
#define PROFILE_MAX_POSITIONS (1u << 27)
#define PROFILE_ERROR g_quark_from_static_string("ctrace-profile")
enum {
    PROFILE_ERROR_NO_MATCH = 1
}; /* the code of an error if a pattern matches nothing; otherwise it is 0 */

struct object {
    const char *path;
    const char *build_id; /* hexadecimal, or empty */
    uint64_t size, modified;
    bool resolved; /* whether its inlined frames have been looked up */
};

enum function_kind {
    FUNCTION_CODE,
    FUNCTION_GENERATED,
    FUNCTION_ROOT,
    FUNCTION_LABEL,
    FUNCTION_INLINED,    /* all inlined copies in one object; an out-of-line copy is another function */
    FUNCTION_PLACEHOLDER /* <folded> and <hidden>, which only an analysis uses */
};

struct function {
    const char *name;
    uint64_t offset;
    uint32_t object;
    enum function_kind kind;
    uint32_t file, line; /* of the entry */
    const char *aliases; /* its other names, with a newline between two; NULL if it has none */
};

/* A source line. Position 0 is the unknown one, with file 0 and line 0. */
struct position {
    uint32_t file, line;
};

/* One inlined call: `function` was inlined at `position`, which is in the scope `parent` or, if that is 0, in
 * the real function. */
struct scope {
    uint32_t parent, function, position;
};

struct edge {
    uint64_t site;
    uint32_t caller, callee;
    uint32_t flags;
    uint32_t position, scope; /* of the site */
};

/* A parent comes before its children. */
struct context {
    uint32_t parent, edge;
    uint64_t calls;
    uint64_t self[];
};

struct context_root {
    uint32_t context, thread;
};

struct context_loop {
    uint32_t context, target;
};

struct context_folded {
    uint32_t context;
    uint64_t calls;
    uint64_t costs[];
};

struct folded_edge {
    uint32_t edge;
    uint64_t calls;
    uint64_t costs[]; /* three lists: self, outer and pair */
};

/* One count of a counter stands for one event at each of its items. */
struct counter {
    uint32_t function, first_item, item_count;
};

struct counter_item {
    uint64_t offset;
    uint32_t position, scope, event;
};

/* Context 0 is the function's shared set. */
struct set_entry {
    uint32_t context, counter;
    uint64_t count;
};

/* The cost lines and calls of a file without a tree. `nested` marks a recursion level past the first. */
struct flat_cost {
    uint64_t offset;
    uint32_t function, position, nested;
    uint64_t costs[];
};

struct flat_call {
    uint32_t edge, nested;
    uint64_t calls;
    uint64_t costs[];
};

/* Threads of different inputs that have the same number are one thread. */
struct thread {
    uint32_t number;
    uint64_t instructions;
    const char *name;
};

struct part {
    uint32_t input;
    uint32_t number, thread; /* from `part:` and `thread:`, or 0 */
    uint64_t clock_begin, clock_end;
    const char *trigger;
    uint64_t totals[];
};

/* A recorded file. Those that went into a merged file are still listed one by one. */
struct input {
    const char *path, *command;
    uint64_t pid;
    int64_t modified; /* in seconds */
    uint64_t totals[];
};

struct mark {
    uint64_t clock;
    uint32_t thread, context;
    const char *name, *payload;
    uint32_t input;
    uint8_t stack_kind;
    uint64_t stack; /* as in struct interval; 0 if the file does not say */
};

enum interval_kind { INTERVAL_CALL, INTERVAL_TURN, INTERVAL_SYSCALL, INTERVAL_MARK };

/* A record of the timeline, which reports read through timeline.h. */
struct interval {
    uint64_t begin, length, stack;
    const char *name;   /* of a system call; otherwise NULL */
    const char *values; /* of a call that --trace-calls followed, for call_values_split; otherwise NULL */
    uint32_t input, thread, function;
    uint8_t kind, stack_kind, flags;
};

struct note {
    const char *name;
    uint64_t count;
};

/* The heap of a whole process at one dump, and its size for a while before that. See heap.h. */
struct heap_dump {
    uint64_t pid, part, peak, peak_clock, live;
    uint32_t flags;
    bool has_sizes;
};

struct heap_size {
    uint64_t clock, highest, last;
    uint32_t dump;
};

/* See facts.h. */
struct fact {
    const char *name, *value;
};

/* See digests.h. They are empty if the inputs disagree. */
struct file_digests {
    const char *path, *digests;
};

/* How a real function's cost, with that of the code inlined into it, varies across inputs. */
enum spread_list {
    SPREAD_SELF_MINIMUM,
    SPREAD_SELF_MAXIMUM,
    SPREAD_SELF_SUM,
    SPREAD_INCLUSIVE_MINIMUM,
    SPREAD_INCLUSIVE_MAXIMUM,
    SPREAD_INCLUSIVE_SUM,
    SPREAD_LISTS
};

struct spread {
    uint32_t function;
    uint32_t inputs; /* those that have the function; the minima are over these alone */
    uint64_t costs[];
};

/* What a file's standard body can have beyond the costs of lines and calls. */
enum {
    BODY_INSTRUCTIONS = 1, /* --dump-instr */
    BODY_JUMPS = 2,        /* --collect-jumps */
    BODY_SPLIT_NAMES = 4   /* --separate-callers or --separate-recs, in a file with paths */
};

struct profile {
    uint32_t event_count;
    const char *events[PROFILE_MAX_EVENTS];
    uint64_t totals[PROFILE_MAX_EVENTS];
    const char *creator, *command; /* of the first input */
    bool has_paths;                /* whether there is a tree; otherwise there are flat costs and calls */
    bool has_addresses;
    unsigned body_extras; /* of any part, if it was loaded `for_writing` */
    bool has_timeline;
    uint32_t script_rank;        /* 0 unless it has functions of Python or JavaScript: see scripts.h */
    uint64_t timeline_threshold; /* the highest of any part */
    bool separates_recursion;    /* without paths: whether first recursion levels are told from the others */
    GPtrArray *descriptions;     /* the first part's `desc:` lines */
    GPtrArray *definitions;      /* the distinct `event:` lines */
    GPtrArray *warnings;         /* sentences for the user; main prints them */

    struct rows objects, files, digests, functions, positions, scopes, edges;
    struct rows contexts, roots, loops, folded, folded_edges;
    struct rows counters, items, sets;
    struct rows flat_costs, flat_calls;
    struct rows threads, parts, inputs, marks, notes, facts, intervals;
    struct rows heap_dumps, heap_sizes;
    bool has_dropped_levels; /* merging has left out the peak or the leaks of some dump */
    struct rows call_bins, slow_calls;
    struct rows spreads; /* empty unless there are several inputs */

    GStringChunk *strings;
};

struct profile *profile_new(void);
void profile_free(struct profile *profile);

/* Fixes the events. It comes before any row that holds costs. */
void profile_set_events(struct profile *profile, const char *const *names, uint32_t count);

/* The index of a recorded event, or -1. */
int profile_find_event(const struct profile *profile, const char *name);

/* The events' names with spaces between them, to be freed with g_free. */
char *profile_join_events(const struct profile *profile);

/* A copy that lives as long as the profile. Equal texts give the same pointer. */
const char *profile_text(struct profile *profile, const char *text);

uint32_t profile_intern_file(struct profile *profile, const char *path);
uint32_t profile_intern_position(struct profile *profile, uint32_t file, uint32_t line);

/* The name must come from profile_text. The first file and line given for a function stay. */
uint32_t profile_intern_function(struct profile *profile, const struct function *function);

/* Adds a copy of the text to one of the profile's lists, unless it is there or the list has
 * PROFILE_MAX_REMARKS. */
void profile_add_once(struct profile *profile, GPtrArray *list, const char *text);

void profile_warn(struct profile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The count of a `note` record, or 0. */
uint64_t profile_note(const struct profile *profile, const char *name);

/* The sum of all `folded` records: fills `costs` and returns the calls. */
uint64_t profile_folded(const struct profile *profile, uint64_t *costs);

/* Fills one of a function's lists. An input that lacks the function counts as 0, so that the mean is the sum
 * over the number of inputs. Returns false if the function has no spread. */
bool profile_spread(struct profile *profile, uint32_t function, enum spread_list list, uint64_t *costs);

/* Whether a function had no symbol, and is called `object+0xoffset`. */
bool profile_is_nameless(const struct profile *profile, uint32_t function);

const char *profile_kind_name(enum function_kind kind);

#define PROFILE_ACCESSOR(name, type, member)                                                                 \
    static inline struct type *profile_##name(const struct profile *profile, uint32_t id)                    \
    {                                                                                                        \
        return rows_at(&profile->member, id);                                                                \
    }

/* profile_object(profile, id), profile_function(profile, id) and so on. Object 0 has the empty path. */
PROFILE_ACCESSOR(object, object, objects)
PROFILE_ACCESSOR(function, function, functions)
PROFILE_ACCESSOR(position, position, positions)
PROFILE_ACCESSOR(scope, scope, scopes)
PROFILE_ACCESSOR(edge, edge, edges)
PROFILE_ACCESSOR(context, context, contexts)
PROFILE_ACCESSOR(counter, counter, counters)
PROFILE_ACCESSOR(item, counter_item, items)
PROFILE_ACCESSOR(thread, thread, threads)
PROFILE_ACCESSOR(part, part, parts)
PROFILE_ACCESSOR(input, input, inputs)
PROFILE_ACCESSOR(mark, mark, marks)

/* The path of a file; empty for file 0. */
static inline const char *profile_file(const struct profile *profile, uint32_t id)
{
    return *(const char **)rows_at(&profile->files, id);
}

/* The function whose code runs at the end of an edge: its callee, or the caller if that is a label. */
static inline uint32_t profile_edge_owner(const struct profile *profile, uint32_t id)
{
    const struct edge *edge = profile_edge(profile, id);
    return profile_function(profile, edge->callee)->kind == FUNCTION_LABEL ? edge->caller : edge->callee;
}

static inline uint32_t profile_context_function(const struct profile *profile, uint32_t context)
{
    return profile_edge(profile, profile_context(profile, context)->edge)->callee;
}

#endif
