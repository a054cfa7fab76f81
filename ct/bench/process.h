/* Starts other programs and waits for them. Each leads a process group, so that all that it started can be
 * ended with it.
 *
 * A signal that asks ctrace_bench to stop is held back until the next wait, which then fails. The callers
 * clean up as for any other error, and main finally dies of that signal. */
#ifndef BENCH_PROCESS_H
#define BENCH_PROCESS_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct command {
    char **words;
    const char *folder; /* NULL for the current one */
    char **environment; /* NULL for our own */
    /* Files for standard output and error, which may be the same. NULL is our own standard error. */
    const char *output, *errors;
    const char *third; /* a file for descriptor 3, or NULL */
};

void process_hold_signals(void);
/* Lets the signals through again, and dies of any that has come. */
void process_release_signals(void);

/* Standard input is /dev/null. A program that cannot be run says so in `errors`, and exits with 127. */
pid_t process_start(const struct command *command, GError **error);

/* Waits until a child may have ended, or the time has passed. Fails if we are to stop. */
bool process_wait(gint64 microseconds, GError **error);

bool process_has_ended(pid_t pid);

/* Returns the wait status. With `kills_group`, the process and what is left of its group are killed first. */
int process_reap(pid_t pid, bool kills_group);

/* "exited with status 1" or "died of SIGSEGV", to be freed; NULL for success. */
char *process_describe_failure(int status);

/* Runs a command to its end, and fails unless that is a success. `what` names it in the error. A time limit
 * of 0 is none. */
bool process_run(const struct command *command, const char *what, double seconds, GError **error);

/* The same, and returns its standard output. Its standard error is shown only if it fails. */
GString *process_capture(struct command command, const char *what, double seconds, GError **error);

#endif
