/* The files under /proc and /sys that tell of the machine or of Valgrind. The program gets a fixed text in
 * place of some, and does not find others. Opening one of the rest that keep changing is noted. */
#include "tool/repeat/calls/call.h"

#include "tool/repeat/random.h"
#include "tool/repeat/start_stack.h"
#include "tool/run/options.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_aspacehl.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_seqmatch.h"

#include "model/table.h"

typedef ARRAY(char) Text;

static void append(HChar character, void *text)
{
    array_push((Text *)text, character);
}

static void PRINTF_CHECK(2, 3) print(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    VG_(vcbprintf)(append, text, format, arguments);
    va_end(arguments);
}

static void write_cpu_list(Text *text)
{
    if (options.cpus > 1)
        print(text, "0-");
    print(text, "%llu\n", (ULong)options.cpus - 1);
}

/* Only the real CPU's list of features is kept, since programs choose their code by it. */
static void write_cpu_information(Text *text)
{
    static char real[16384];
    linux_read_file("/proc/cpuinfo", real, sizeof real);
    char *flags = VG_(strstr)(real, "\nflags");
    if (flags)
        flags[1 + VG_(strcspn)(flags + 1, "\n")] = '\0';
    for (UInt cpu = 0, all = options.cpus; cpu < all; cpu++)
        print(text,
              "processor\t: %u\nmodel name\t: Repeatable CPU\ncpu MHz\t\t: 1000.000\nphysical id\t: 0\n"
              "siblings\t: %u\ncore id\t\t: %u\ncpu cores\t: %u%s\nbogomips\t: 2000.00\n\n",
              cpu, all, cpu, all, flags ? flags : "");
}

static void write_statistics(Text *text)
{
    print(text, "cpu  0 0 0 0 0 0 0 0 0 0\n");
    for (UInt cpu = 0; cpu < options.cpus; cpu++)
        print(text, "cpu%u 0 0 0 0 0 0 0 0 0 0\n", cpu);
    Time booted = time_until(clocks_read((Clock){.kind = CLOCK_OF_DAY}), clocks_now());
    print(text, "intr 0\nctxt 0\nbtime %llu\nprocesses 1\nprocs_running 1\nprocs_blocked 0\n",
          (ULong)(booted / SECOND));
}

static void write_load(Text *text)
{
    print(text, "0.00 0.00 0.00 1/1 1\n");
}

static void write_uptime(Text *text)
{
    TimePair uptime = time_pair(clocks_now(), 10 * MILLISECOND);
    print(text, "%lld.%02lld 0.00\n", (Long)uptime.seconds, (Long)uptime.units);
}

static void write_memory(Text *text)
{
    struct vki_sysinfo info = {0};
    LINUX_CALL(sysinfo, (UWord)&info);
    static const char *const names[] = {"MemTotal", "MemFree",   "MemAvailable", "Buffers",
                                        "Cached",   "SwapTotal", "SwapFree"};
    enum { WHOLE = 3 };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        print(text, "%s: %12lu kB\n", names[i], i < WHOLE ? info.totalram * info.mem_unit / 1024 : 0);
}

static void write_uuid(Text *text)
{
    UShort parts[8];
    random_fill(parts, sizeof parts);
    print(text, "%04x%04x-%04x-4%03x-%04x-%04x%04x%04x\n", parts[0], parts[1], parts[2], parts[3] >> 4,
          0x8000U | parts[4] >> 2, parts[5], parts[6], parts[7]);
}

static bool is_same_file(const NSegment *first, const NSegment *second)
{
    return first->dev == second->dev && first->ino == second->ino;
}

/* The C library reads the maps to find the main thread's stack, as it does at the start of every Rust
 * program. That costs the same in any folder if the lines are equally long, so a shorter path gets more of
 * the spaces that come before it. The line still fits the common buffer of 256 bytes. */
static void pad_for_path(Text *text, size_t line_start, const char *path)
{
    enum { LINE_LENGTH = 240 };
    for (size_t length = text->count - line_start + VG_(strlen)(path); length < LINE_LENGTH; length++)
        append(' ', text);
}

/* The program's own mappings. Files are numbered in order in place of their inodes. The library that Valgrind
 * loads into the program shows without a name, and the stack shows at the size that it can grow to. */
static void write_maps(Text *text)
{
    StackBounds stack = start_stack_bounds();
    const NSegment *tool = VG_(am_find_nsegment)((Addr)write_maps);
    Table numbers = {0};
    Int count;
    Addr *starts = VG_(get_segment_starts)(SkAnonC | SkFileC | SkShmC, &count);
    for (Int i = 0; i < count; i++) {
        NSegment segment = *VG_(am_find_nsegment)(starts[i]);
        const char *name =
            segment.kind == SkFileC ? VG_(am_get_filename)(VG_(am_find_nsegment)(starts[i])) : NULL;
        if (name && is_same_file(&segment, tool))
            continue;
        if (name && VG_(string_match)("*/vgpreload_*", name))
            name = NULL;
        UWord number = name ? (UWord)table_get(&numbers, segment.dev, segment.ino) : 0;
        if (name && !number)
            table_put(&numbers, segment.dev, segment.ino, (void *)(number = numbers.count + 1));
        if (segment.end + 1 == stack.end && VG_(am_addr_is_in_extensible_client_stack)(segment.start)) {
            segment.start = stack.start;
            name = "[stack]";
        } else if (segment.isCH) {
            name = "[heap]";
        }
        size_t line_start = text->count;
        print(text, "%08lx-%08lx %c%c%c%c %08llx 00:0%d %lu ", segment.start, segment.end + 1,
              segment.hasR ? 'r' : '-', segment.hasW ? 'w' : '-', segment.hasX ? 'x' : '-',
              segment.kind == SkShmC ? 's' : 'p', number ? (ULong)segment.offset : 0, number != 0, number);
        if (number)
            pad_for_path(text, line_start, name);
        print(text, "%s\n", name ? name : "");
    }
    VG_(free)(starts);
    table_clear(&numbers);
}

/* The first row that matches decides. */
static const struct {
    const char *pattern;
    void (*write)(Text *text);
    enum { REPLACED, HIDDEN, NOTED } treatment;
} files[] = {
    {"/proc/self/maps", write_maps, REPLACED},
    {"/proc/cpuinfo", write_cpu_information, REPLACED},
    {"/proc/stat", write_statistics, REPLACED},
    {"/proc/loadavg", write_load, REPLACED},
    {"/proc/uptime", write_uptime, REPLACED},
    {"/proc/meminfo", write_memory, REPLACED},
    {"/proc/sys/kernel/random/uuid", write_uuid, REPLACED},
    {"/sys/devices/system/cpu/online", write_cpu_list, REPLACED},
    {"/sys/devices/system/cpu/possible", write_cpu_list, REPLACED},
    {"/sys/devices/system/cpu/present", write_cpu_list, REPLACED},
    {"/sys/devices/system/cpu*", .treatment = HIDDEN},
    {"/sys/devices/system/node*", .treatment = HIDDEN},
    {"/sys/fs/cgroup/*", .treatment = HIDDEN},
    {"/proc/cgroups", .treatment = HIDDEN},
    {"/proc/self/cgroup", .treatment = HIDDEN},
    {"/proc/*/stat*", .treatment = NOTED},
    {"/proc/*/smaps*", .treatment = NOTED},
    {"/proc/*/sched*", .treatment = NOTED},
    {"/proc/*/io", .treatment = NOTED},
    {"/proc/*net/*", .treatment = NOTED},
    {"/proc/*stats", .treatment = NOTED},
    {"/proc/vmstat", .treatment = NOTED},
};

/* The path with "self" in place of the other names of this process. */
static char *plain_path(const char *path)
{
    char by_id[32];
    SizeT length = VG_(sprintf)(by_id, "/proc/%d/", VG_(getpid)());
    if (VG_STREQN(length, path, by_id))
        return core_format("/proc/self/%s", path + length);
    length = VG_(strlen)("/proc/thread-self/");
    return VG_STREQN(length, path, "/proc/thread-self/") ? core_format("/proc/self/%s", path + length)
                                                         : core_format("%s", path);
}

static Word open_text(void (*write)(Text *text), UWord flags)
{
    Word fd = linux_for_program(
        LINUX_CALL(memfd_create, (UWord) "", flags & LINUX_O_CLOEXEC ? LINUX_MFD_CLOEXEC : 0));
    if (fd < 0)
        return fd;
    Text text = {0};
    write(&text);
    LINUX_CALL(pwrite64, fd, (UWord)text.items, text.count, 0);
    array_release(&text);
    return fd;
}

static Word open(Call *call)
{
    const UWord *arguments = call->arguments + (call->number == __NR_openat);
    const char *given = (const char *)arguments[0];
    if ((arguments[1] & VKI_O_ACCMODE) != VKI_O_RDONLY || !core_is_text(arguments[0], VKI_PATH_MAX) ||
        !(VG_STREQN(6, given, "/proc/") || VG_STREQN(5, given, "/sys/")))
        return CALL_PASS;
    char *path = plain_path(given);
    size_t row = 0, rows = sizeof files / sizeof *files;
    while (row < rows && !VG_(string_match)(files[row].pattern, path))
        row++;
    if (row < rows && files[row].treatment == NOTED) {
        char *cause = core_format("%s of %s", call->name, options.keep_private ? files[row].pattern : path);
        outside_note(call->tid, cause);
        host_release(cause);
    }
    host_release(path);
    if (row == rows || files[row].treatment == NOTED)
        return CALL_PASS;
    return files[row].treatment == HIDDEN ? -VKI_ENOENT : open_text(files[row].write, arguments[1]);
}

const CallRow file_calls[] = {
    SLOW_CALL(open, open, NULL),
    SLOW_CALL(openat, open, NULL),
    {0},
};
