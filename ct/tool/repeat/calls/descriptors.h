/* What is behind each of the program's descriptors, and above all whether only its own threads can make it
 * ready. */
#ifndef REPEAT_CALLS_DESCRIPTORS_H
#define REPEAT_CALLS_DESCRIPTORS_H

#include "tool/repeat/timers.h"

#include "model/table.h"

typedef enum {
    OPENED_FILE,   /* always ready: also a folder, a disk, /dev/null or a bad descriptor */
    OPENED_RANDOM, /* /dev/random or /dev/urandom */
    OPENED_DEVICE, /* a terminal, or another device whose readiness does not say whether a read would block */
    OPENED_PIPE,
    OPENED_SOCKET,
    OPENED_COUNTER, /* an eventfd */
    OPENED_TIMER,
    OPENED_SIGNALS,
    OPENED_EPOLL,
    OPENED_OTHER, /* inotify, a pidfd and the like */
} OpenedKind;

/* Duplicates of a descriptor share one of these. */
typedef struct {
    OpenedKind kind;
    bool is_own;          /* the process made it, and with it every end that it has */
    uint64_t forks;       /* family_forks when it did */
    bool has_slow_reader; /* see transfers.c */
    Table members;        /* of an epoll: the descriptors that were added to it, as keys */
    Timer timer;          /* of a timerfd */
    uint64_t references;
} Opened;

Opened *descriptors_find(Int fd);
/* Records a descriptor that the process has just made. */
Opened *descriptors_add_own(Int fd, OpenedKind kind);
/* The number has been closed, or is about to mean something else. */
void descriptors_forget(Int fd);
/* `fd` now means the same as `original`. */
void descriptors_add_duplicate(Int fd, Int original);
/* The lowest descriptor from `fd` on that is a timerfd and stays open at an exec, or -1. */
Int descriptors_next_lasting_timer(Int fd);
void descriptors_set_member(Opened *epoll, Int fd, bool is_member);
/* The program is about to read or poll the descriptor. A forked child takes over the timers behind it. */
void descriptors_use(Int fd);

/* Whether something outside the process can decide when it is ready. */
bool descriptors_is_outside(const Opened *opened);

#endif
