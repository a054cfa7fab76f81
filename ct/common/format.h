/* What the recorder and the reader must agree on about a profile. docs/format.md describes the format. Every
 * value here is in files that users keep, so none may change. */
#ifndef COMMON_FORMAT_H
#define COMMON_FORMAT_H

#include <stdbool.h>

/* The `version` record. */
enum { FORMAT_VERSION = 1 };

/* A writer starts a new line after this many records of one kind. A reader takes any number. */
enum { FORMAT_RECORDS_PER_LINE = 64 };

/* The flags of an `edge` record. */
enum { EDGE_TAIL = 1, EDGE_SCANNED = 2 };

/* The kind of stack in a record of the timeline. */
typedef enum { STACK_THREAD, STACK_COROUTINE, STACK_HANDLER } StackKind;

/* The flags of a `span` record. */
enum { SPAN_BEGAN_EARLIER = 1, SPAN_STILL_OPEN = 2 };

/* The flags of a `heap` record. */
enum { HEAP_GIVES_PEAK = 1, HEAP_GIVES_LEAK = 2, HEAP_FINAL = 4 };

/* The kinds in a `function` record. */
#define FORMAT_KIND_CODE "code"
#define FORMAT_KIND_GENERATED "generated"
#define FORMAT_KIND_ROOT "root"
#define FORMAT_KIND_LABEL "label"
#define FORMAT_KIND_INLINED "inlined"

/* The label that holds what a thread ran after it had declared itself asleep. */
#define FORMAT_ASLEEP "<asleep>"

/* Viewers know a function of the standard body by its file and name alone, and take those without callers for
 * the roots. So a root that has a namesake is written NAME@OBJECT there, and one that is also called gets
 * this made-up caller for the times that it was not. */
#define FORMAT_ROOT_CALLER "<root>"

/* The names in `note` records. */
#define NOTE_LOST_STACK "lost-stack"
#define NOTE_FOLDS "folds"
#define NOTE_STACK_MISMATCH "stack-mismatch"
#define NOTE_DROPPED_MARKS "dropped-marks"
#define NOTE_UNTRACED_EXEC "untraced-exec"
#define NOTE_NO_ALLOCATOR "no-allocator"
#define NOTE_HEAP_UNWATCHED "heap-unwatched"
#define NOTE_UNINSTRUMENTED "uninstrumented"
#define NOTE_CLOCK_READS "clock-reads"
#define NOTE_OUTSIDE "outside: " /* is followed by a cause and its call path */

/* The names in `fact` records. */
#define FACT_ENDING "ending"
#define FACT_CHILD_ENDING "child-ending"
#define FACT_CPU "cpu"
#define FACT_ENGINE "engine"
#define FACT_PREFETCH "prefetch"
#define FACT_SHARED_CODE "shared-code"
#define FACT_CACHE "cache"
#define FACT_REPEATABLE "repeatable"
#define FACT_RECORDER "recorder"

/* The value of an ending is one of these words, and then a status or the name of a signal. */
#define ENDING_EXIT "exit "
#define ENDING_SIGNAL "signal "
#define ENDING_SUCCESS ENDING_EXIT "0"

/* Whether a byte of a name is written as \xHH, because it would end the line or act on a terminal. */
static inline bool format_escapes_in_name(char byte)
{
    return (unsigned char)byte < ' ' || byte == 0x7f;
}

/* The same for the byte at `at` in a text field of a record. An empty field is written as `-`, and only the
 * last field of a record may have spaces inside it. */
static inline bool format_escapes_in_field(const char *text, const char *at, bool is_last)
{
    bool is_alone = at == text && !at[1], is_inside = at > text && at[1];
    return format_escapes_in_name(*at) || *at == '\\' || (*at == ' ' && !(is_last && is_inside)) ||
           (*at == '-' && is_alone);
}

#endif
