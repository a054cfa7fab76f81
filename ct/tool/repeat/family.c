#include "tool/repeat/family.h"

#include "tool/run/options.h"

#define FILE_NAME "ctrace-family"

typedef struct {
    Int parent;
    bool waits_for_only_child, has_left_run;
    Time ended, used;
} Entry;

static Family family = {.fd = -1};
static uint64_t forks;

/* Without the file, or an entry in it, all fields are zero. */
static Entry read_entry(Int pid)
{
    Entry entry = {0};
    LINUX_CALL(pread64, family.fd, (UWord)&entry, sizeof entry, pid * sizeof entry);
    return entry;
}

static void write_entry(Int pid, Entry entry)
{
    LINUX_CALL(pwrite64, family.fd, (UWord)&entry, sizeof entry, pid * sizeof entry);
}

static void keep_file(Word fd)
{
    if (fd >= 0)
        family.fd = VG_(safe_fd)(fd);
}

void family_rejoin(Family described)
{
    family = described;
    family.fd = -1;
    char path[64], target[64] = "";
    VG_(sprintf)(path, "/proc/%d/fd/%ld", VG_(getppid)(), described.fd);
    VG_(readlink)(path, target, sizeof target - 1);
    if (VG_STREQ(target, "/memfd:" FILE_NAME " (deleted)"))
        keep_file(LINUX_CALL(open, (UWord)path, VKI_O_RDWR));
}

Family family_describe(void)
{
    return family;
}

void family_before_fork(void)
{
    if (family.fd < 0)
        keep_file(LINUX_CALL(memfd_create, (UWord)FILE_NAME));
    forks++;
    family.children++;
}

void family_start_child(void)
{
    family.children = family.children_time = 0;
    family_set_waiting(false);
}

uint64_t family_forks(void)
{
    return forks;
}

bool family_has_children(void)
{
    vki_siginfo_t info;
    return (forks || options.is_inherited) &&
           !LINUX_CALL(waitid, LINUX_P_ALL, 0, (UWord)&info, LINUX_WEXITED | VKI_WNOHANG | LINUX_WNOWAIT);
}

static bool is_first(Int pid)
{
    return (uint64_t)pid == options.first_pid;
}

bool family_has_relatives(void)
{
    return !is_first(VG_(getpid)()) || family_has_children();
}

bool family_is_at_rest(void)
{
    if (family_has_children())
        return false;
    for (Int pid = VG_(getpid)(), parent = VG_(getppid)(); !is_first(pid);) {
        Entry entry = read_entry(parent);
        if (!entry.waits_for_only_child)
            return false;
        pid = parent;
        parent = entry.parent;
    }
    return true;
}

bool family_has_several_children(void)
{
    return family.children > 1;
}

void family_set_waiting(bool waiting)
{
    write_entry(VG_(getpid)(),
                (Entry){VG_(getppid)(), .waits_for_only_child = waiting && family.children == 1});
}

void family_leave(void)
{
    Time used = clocks_read((Clock){.kind = CLOCK_OF_PROCESS}) + family.children_time;
    write_entry(VG_(getpid)(), (Entry){.ended = clocks_now(), .used = used});
}

void family_leave_run(void)
{
    family_leave();
    Entry entry = read_entry(VG_(getpid)());
    entry.has_left_run = true;
    write_entry(VG_(getpid)(), entry);
}

bool family_lost_sight_of(Int pid)
{
    return read_entry(pid).has_left_run;
}

Time family_reap(Int pid)
{
    Entry entry = read_entry(pid);
    family.children -= family.children > 0;
    family.children_time += entry.used;
    clocks_skip_to(entry.ended);
    return entry.used;
}

Time family_children_time(void)
{
    return family.children_time;
}
