/* What the next program inherits at an exec.
 *
 * One that is traced gets the clocks, the seed and the timers as the text of an option. One that is not
 * traced runs in real time, so it gets timers of the kernel's that are as far from expiring as the tool's
 * were. */
#ifndef REPEAT_CALLS_EXEC_H
#define REPEAT_CALLS_EXEC_H

#include "tool/repeat/linux.h"

/* These two come before and after a traced exec. The caller releases the text. */
char *exec_describe_run(void);
void exec_rejoin_run(ThreadId tid, const char *description);

void exec_leave_run(void);
/* An exec has failed. Undoes exec_leave_run, if that came before it. */
void exec_stay_in_run(void);

#endif
