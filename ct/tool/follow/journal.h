/* The *journal* lets a feature hear of a watched function's calls without the cost of the general path.
 *
 * For a function that is *journaled*, the direct engine stays on its fast path, and only adds an entry with
 * the registers to a buffer. The entries are read at the recorder's next charge, and so before any context
 * moves, the stack or thread changes, or collection is switched. By then the program has run on, so this
 * suits only a feature that needs none of the program's memory and changes nothing in the recorder.
 *
 * Any call or return may still take the general path. The feature's Observer then hears of it instead,
 * after the earlier entries have been read. */
#ifndef TOOL_JOURNAL_H
#define TOOL_JOURNAL_H

#include "model/tree.h"

/* The entries should fit in the CPU's first cache beside the program's own data. */
enum { JOURNAL_CAPACITY = 128, JOURNAL_ARGUMENTS = 4 };

/* The values of Function.journaling. */
typedef enum { JOURNAL_NOTHING, JOURNAL_CALLS, JOURNAL_CALLS_AND_RETURNS } Journaling;

typedef struct {
    const Function *function;
    Address outer_sp; /* of its frame */
    uint64_t clock;
    const Context *context;
    const Context *caller;               /* at a return, the context of the frame below; at a call, NULL */
    uintptr_t values[JOURNAL_ARGUMENTS]; /* the first integer arguments, or the result */
} JournalEntry;

typedef struct {
    JournalEntry *next; /* the first that is free */
    JournalEntry entries[JOURNAL_CAPACITY];
} Journal;

extern Journal journal;

typedef struct {
    /* Sees all the waiting entries first, so that it can prefetch what `read` will need. */
    void (*glance)(const JournalEntry *entry);
    /* Gets each entry in order. During the call, Recorder.clock is set back to the entry's clock. */
    void (*read)(const JournalEntry *entry);
} JournalReader;

/* There can be one reader. While caches or branches are simulated, it gets no entries. */
void journal_start(const JournalReader *reader);
/* The function is watched by the reader's feature alone, and has not run yet. */
void journal_include(Function *function, Journaling what);

uint64_t journal_entries_read(void);

#endif
