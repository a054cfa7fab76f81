/* The processes of one run. Each has its own clocks and schedule, and they run side by side in real time.
 *
 * They share one file in memory, with an entry at each process id. Through it a parent learns how late it was
 * for a child that has ended, so that time does not go back, and a child learns that its parent only waits
 * for it, so that nobody can tell if its sleeps are cut short. */
#ifndef REPEAT_FAMILY_H
#define REPEAT_FAMILY_H

#include "tool/repeat/clocks.h"

/* What a process knows of its family. */
typedef struct {
    Word fd;            /* of the file, here and in the parent; negative if there is none */
    uint64_t children;  /* that have not been waited for */
    Time children_time; /* the CPU time of the others */
} Family;

/* These carry it across an exec. */
Family family_describe(void);
void family_rejoin(Family described);

void family_before_fork(void);
void family_start_child(void);
/* The forks that this process and its ancestors have made so far. */
uint64_t family_forks(void);

bool family_has_children(void);
/* Whether there is a child, or a parent that is part of the run. */
bool family_has_relatives(void);
/* Whether no relative could be running while this process sleeps. */
bool family_is_at_rest(void);
/* Whether a wait for any child could end with one child or with another. */
bool family_has_several_children(void);
/* Says whether this process does nothing but wait for a child to end. */
void family_set_waiting(bool waiting);

/* Leaves this process's clocks for its parent. */
void family_leave(void);
/* The same, before an exec of a program that is not traced. */
void family_leave_run(void);
/* Whether a child that has ended did so outside the run. */
bool family_lost_sight_of(Int pid);
/* A child has been waited for. Brings the time up to the child's, and gives the CPU time that it used. */
Time family_reap(Int pid);
/* The CPU time of all the children that have been waited for. */
Time family_children_time(void);

#endif
