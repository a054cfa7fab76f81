#define _GNU_SOURCE
#include "bench/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/messages.h"

/* How long a build gets to stop its own children before it is killed. */
enum { GRACE = 2 * G_USEC_PER_SEC, CANNOT_RUN = 127 };

static sigset_t held, earlier_mask;
static int stopped_by;

void process_hold_signals(void)
{
    static const int stopping[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
    sigemptyset(&held);
    for (size_t i = 0; i < G_N_ELEMENTS(stopping); i++) {
        struct sigaction action;
        if (sigaction(stopping[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, stopping[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigaddset(&held, SIGCHLD);
    sigprocmask(SIG_BLOCK, &held, &earlier_mask);
}

void process_release_signals(void)
{
    if (stopped_by)
        raise(stopped_by);
    sigprocmask(SIG_SETMASK, &earlier_mask, NULL);
}

static bool redirect(int descriptor, const char *path, int flags)
{
    if (!path)
        return dup2(STDERR_FILENO, descriptor) >= 0;
    int opened = open(path, flags, S_IRUSR | S_IWUSR);
    return opened == descriptor || (opened >= 0 && dup2(opened, descriptor) >= 0 && close(opened) == 0);
}

static _Noreturn void become(const struct command *command)
{
    enum { WRITING = O_WRONLY | O_CREAT | O_APPEND };
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &earlier_mask, NULL);
    bool is_ready = redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
                    redirect(STDOUT_FILENO, command->output, WRITING) &&
                    redirect(STDERR_FILENO, command->errors, WRITING) &&
                    (!command->third || redirect(3, command->third, WRITING));
    if (is_ready && command->folder && chdir(command->folder) != 0) {
        fprintf(stderr, "cannot enter %s: %s\n", command->folder, strerror(errno));
        _exit(CANNOT_RUN);
    }
    if (command->environment)
        environ = command->environment;
    if (is_ready)
        execvp(command->words[0], command->words);
    fprintf(stderr, "cannot run %s: %s\n", command->words[0], strerror(errno));
    _exit(CANNOT_RUN);
}

pid_t process_start(const struct command *command, GError **error)
{
    pid_t pid = fork();
    if (pid == 0)
        become(command);
    if (pid < 0)
        return messages_fail(error, "cannot start a process: %s", g_strerror(errno));
    /* The child does this too, so that the group exists whichever of us runs first. */
    setpgid(pid, pid);
    return pid;
}

bool process_wait(gint64 microseconds, GError **error)
{
    struct timespec time = {microseconds / G_USEC_PER_SEC, microseconds % G_USEC_PER_SEC * 1000};
    for (int number; (number = sigtimedwait(&held, NULL, &time)) > 0; time = (struct timespec){0})
        if (number != SIGCHLD)
            stopped_by = number;
    return !stopped_by || messages_fail(error, "interrupted");
}

/* The process stays a zombie, so that its id cannot go to another before its group is killed. */
bool process_has_ended(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

int process_reap(pid_t pid, bool kills_group)
{
    if (kills_group) {
        kill(-pid, SIGKILL);
        kill(pid, SIGKILL); /* It may have left the group. */
    }
    int status = 0;
    waitpid(pid, &status, 0);
    return status;
}

char *process_describe_failure(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status) ? g_strdup_printf("exited with status %d", WEXITSTATUS(status)) : NULL;
    return g_strdup_printf("died of signal %d (%s)", WTERMSIG(status), g_strsignal(WTERMSIG(status)));
}

static void stop_gently(pid_t pid)
{
    kill(-pid, SIGTERM);
    for (gint64 end = g_get_monotonic_time() + GRACE;
         !process_has_ended(pid) && g_get_monotonic_time() < end;)
        process_wait(GRACE / 10, NULL);
    process_reap(pid, true);
}

bool process_run(const struct command *command, const char *what, double seconds, GError **error)
{
    pid_t pid = process_start(command, error);
    if (!pid)
        return false;
    gint64 start = g_get_monotonic_time();
    while (!process_has_ended(pid)) {
        bool is_late = seconds && (double)(g_get_monotonic_time() - start) > seconds * G_USEC_PER_SEC;
        if (is_late || !process_wait(G_USEC_PER_SEC / 10, error)) {
            stop_gently(pid);
            return is_late && messages_fail(error, "%s did not end within %g seconds", what, seconds);
        }
    }
    g_autofree char *failure = process_describe_failure(process_reap(pid, false));
    return !failure || messages_fail(error, "%s %s", what, failure);
}

/* A file with no name, which both we and a child can open by this path. */
static char *open_nameless(int *descriptor)
{
    *descriptor = memfd_create("output", MFD_CLOEXEC);
    return g_strdup_printf("/proc/self/fd/%d", *descriptor);
}

GString *process_capture(struct command command, const char *what, double seconds, GError **error)
{
    int descriptors[2];
    g_autofree char *output = open_nameless(&descriptors[0]), *errors = open_nameless(&descriptors[1]);
    command.output = output;
    command.errors = errors;
    bool has_run = process_run(&command, what, seconds, error);
    g_autofree char *text = NULL;
    size_t size;
    bool is_read = g_file_get_contents(has_run ? output : errors, &text, &size, has_run ? error : NULL);
    close(descriptors[0]);
    close(descriptors[1]);
    if (is_read && !has_run)
        messages_quote_end(text);
    return is_read && has_run ? g_string_new_len(text, (gssize)size) : NULL;
}
