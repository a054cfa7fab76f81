/* How the rest of the tool hears of what happens in a run.
 *
 * A *feature* is a set of optional hooks. Dumps, threads and system calls call the hooks of all features, and
 * know none by name. To add one, define a `const Feature` in a file of its own and give it a row in
 * feature_table.c. Hooks run in the order of those rows, and none is on a fast path. To hear of calls and
 * returns, a feature also registers an Observer (model/recorder.h) in its `start`.
 *
 * The hooks for finishing, parts, system calls, the child of a fork, exec and the instrumentation switch run
 * inside a change (see follow/threads.h), so costs are up to date and the recorder may be changed. */
#ifndef TOOL_FEATURES_H
#define TOOL_FEATURES_H

#include "tool/valgrind/ir.h"

#include "model/recorder.h"

struct Records; /* see dump/write_records.h */

typedef struct {
    ThreadId tid;
    UInt number;
    UWord *arguments;
    SysRes result; /* only after the call */
} Syscall;

typedef struct {
    /* Whether the options ask for it. If not, no hook is ever called. NULL means always. */
    bool (*is_wanted)(void);
    /* The options are read and the recorder is ready, but no thread exists yet. */
    void (*start)(void);
    /* The process has ended, and its last part is about to be written. */
    void (*finish)(void);

    /* A function has been seen for the first time. This comes for each raw symbol at its entry. */
    void (*symbol_found)(Function *function, const char *symbol);

    /* Around each reading of the tree's costs, for a feature that keeps its own elsewhere meanwhile. */
    void (*before_reading)(void);
    void (*after_reading)(void);
    /* Adds records to a part, after its contexts. It must change nothing, since a dump can fail. */
    void (*write)(struct Records *records);
    /* Forgets what was recorded for one thread, or for all if `only` is NULL. */
    void (*zero)(const Thread *only);
    /* The costs are about to be zeroed without being written: on request, or in a forked child. */
    void (*discard)(void);
    /* Replaces the core's count of the basic blocks run so far, for a part's header. */
    void (*count_blocks)(uint64_t *blocks);

    /* `parent` is NULL for the first thread. The new thread has no stack yet. */
    void (*thread_started)(ThreadId tid, Thread *thread, const Thread *parent);
    /* Its stacks have ended. In a forked child, this comes for each thread that stayed in the parent. */
    void (*thread_ended)(ThreadId tid);
    /* Around each time slice of the program's code. */
    void (*before_running)(ThreadId tid);
    void (*after_running)(ThreadId tid);
    /* The thread is about to enter the handler of this signal. */
    void (*before_handler)(ThreadId tid, Int signal);

    /* The caller is the recorder's thread. */
    void (*before_syscall)(const Syscall *call);
    /* Other threads may have run meanwhile, so the recorder's thread can be any. */
    void (*after_syscall)(const Syscall *call);
    /* Charges what a thread has run up while it was blocked, and leaves it so. It comes before a dump, before
     * instrumentation is switched, and before the thread takes a signal or ends. */
    void (*catch_up)(ThreadId tid);

    void (*after_fork_in_parent)(void);
    /* The other threads have ended, and the costs have been zeroed. */
    void (*after_fork_in_child)(ThreadId tid);
    /* Comes before the part that exec writes, and exec may yet fail. See options_hand_on. */
    void (*before_exec)(void);

    /* See instrumentation.h. */
    void (*instrumentation_switched)(void);
    /* A function has got its name, and has not yet run under it. This is the time to set `watched` bits. */
    void (*function_named)(Function *function);
    /* Code that had run in this range has been unmapped or renamed, so it may be another function's now. */
    void (*code_forgotten)(Address start, Address end);
    /* Adds IR at the start of each basic block, which only the VEX engine can do. It may change the plane. */
    void (*instrument_block)(IRSB *out);
    /* Replaces a block that VEX will run, after all else has been added, even with instrumentation off. */
    void (*rewrite_block)(IRSB **block);
} Feature;

typedef ARRAY(const Feature *) Features;

/* Keeps the feature if it is wanted. */
void features_add(const Feature *feature);

/* For each hook, the wanted features that have it. */
enum { HOOK_COUNT = sizeof(Feature) / sizeof(void (*)(void)) };
extern Features features_by_hook[HOOK_COUNT];
#define FEATURES_WITH(hook) (&features_by_hook[offsetof(Feature, hook) / sizeof(void (*)(void))])

/* Calls `catch_up` for every thread id. */
void features_catch_up(void);

/* Calls one hook of every wanted feature that has it. */
#define FEATURES_CALL(hook, ...)                                                                             \
    do {                                                                                                     \
        const Features *wanted = FEATURES_WITH(hook);                                                        \
        for (size_t each = 0; each < wanted->count; each++)                                                  \
            wanted->items[each]->hook(__VA_ARGS__);                                                          \
    } while (0)

#endif
