#include "tool/repeat/outside.h"

#include "tool/code/code_map.h"
#include "tool/follow/stack_walk.h"
#include "tool/follow/threads.h"
#include "pub_tool_machine.h"

/* A report lists every note, so their number is small. The innermost frames of a longer path are kept. */
enum { MOST_NOTES = 20, MOST_FRAMES = 64 };

typedef struct {
    const char *cause;
    uint64_t count;
    size_t depth;
    const Function *path[MOST_FRAMES + 1]; /* from the inside; the extra one shows that there are more */
} Note;

static struct {
    ARRAY(Note) notes;
    uint64_t unlisted;
} outside;

static void find_path(ThreadId tid, Note *note)
{
    const Stack *stack = threads_by_id(tid)->stack;
    if (!stack) { /* instrumentation is off */
        note->path[note->depth++] = code_map_find(VG_(get_IP)(tid), NULL).function;
        return;
    }
    for (StackWalk walk = stack_walk_begin(stack, 0); note->depth <= MOST_FRAMES && stack_walk_next(&walk);)
        note->path[note->depth++] = walk.function;
}

void outside_note(ThreadId tid, const char *cause)
{
    Note note = {.count = 1};
    find_path(tid, &note);
    for (size_t i = 0; i < outside.notes.count; i++) {
        Note *known = &outside.notes.items[i];
        if (known->depth == note.depth && VG_STREQ(known->cause, cause) &&
            !VG_(memcmp)(known->path, note.path, note.depth * sizeof *note.path)) {
            known->count++;
            return;
        }
    }
    if (outside.notes.count == MOST_NOTES) {
        outside.unlisted++;
        return;
    }
    note.cause = memory_keep_text(cause, VG_(strlen)(cause));
    array_push(&outside.notes, note);
}

static char *note_name(const Note *note)
{
    char *name = core_format(NOTE_OUTSIDE "%s, at", note->cause);
    for (size_t i = note->depth; i-- > 0;) {
        char *longer = core_format("%s%s %s", name, i + 1 < note->depth ? " >" : "",
                                   i == MOST_FRAMES ? "..." : note->path[i]->name);
        host_release(name);
        name = longer;
    }
    return name;
}

void outside_write(Records *records)
{
    for (size_t i = 0; i < outside.notes.count; i++) {
        char *name = note_name(&outside.notes.items[i]);
        records_note(records, name, outside.notes.items[i].count);
        host_release(name);
    }
    records_note(records, NOTE_OUTSIDE "further calls, which are not listed", outside.unlisted);
}
