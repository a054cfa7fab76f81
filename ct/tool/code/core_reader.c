#include "tool/code/core_reader.h"

#include "tool/code/lines.h"
#include "tool/valgrind/patch.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_aspacehl.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_options.h"

static __typeof__(VG_(di_notify_mmap)) notify_later;
static __typeof__(VG_(get_StackTrace_wrk)) trace_after_reading;
static __typeof__(VG_(describe_IP)) describe_after_reading;
static __typeof__(VG_(get_filename_linenum)) give_own_line;
static __typeof__(ML_(img_strcmp_c)) compare_but_hide_dwarf;

static Patch notifying = PATCH(VG_(di_notify_mmap), notify_later),
             tracing = PATCH(VG_(get_StackTrace_wrk), trace_after_reading),
             describing = PATCH(VG_(describe_IP), describe_after_reading),
             finding_line = PATCH(VG_(get_filename_linenum), give_own_line),
             comparing = PATCH(ML_(img_strcmp_c), compare_but_hide_dwarf);

static struct {
    bool reads_all;
    Addr own_data; /* the last segment of the tool's own file, until the core has been shown it */
} reader;

/* The core finds a section by comparing each name in the file with the one that it wants. So it finds no
 * DWARF if such a name never compares equal. It keeps .debug_frame, which its unwinder needs. */
static Int compare_but_hide_dwarf(void *image, ULong offset, const HChar *wanted)
{
    if ((VG_STREQN(7, wanted, ".debug_") || VG_STREQN(8, wanted, ".zdebug_") ||
         VG_STREQ(wanted, ".gnu_debugaltlink")) &&
        !VG_(strstr)(wanted, "debug_frame"))
        return 1;
    for (;; offset++, wanted++) {
        Int difference = ML_(img_get_UChar)(image, offset) - (UChar)*wanted;
        if (difference || !*wanted)
            return (difference > 0) - (difference < 0);
    }
}

static Bool give_own_line(DiEpoch epoch, Addr address, const HChar **name, const HChar **folder, UInt *number)
{
    static char *kept_folder;
    (void)epoch;
    SourceLine line = lines_at(address);
    const char *path = line.file ? objects_source_file(line.file)->path : "",
               *slash = VG_(strrchr)(path, '/');
    *name = slash ? slash + 1 : path;
    *number = line.line;
    if (folder) {
        host_release(kept_folder);
        *folder = kept_folder = core_format("%s", path);
        kept_folder[slash ? slash - path : 0] = '\0';
    }
    return line.file != 0;
}

/* The core's own notice of a mapping. It is shown no environment, or it would go to debuginfod by itself. */
static ULong notify_now(Addr address, Bool may_be_own, Int descriptor)
{
    HChar *nothing = NULL, **environment = VG_(client_envp);
    VG_(client_envp) = &nothing;
    bool was_patched = patch_set(&notifying, false);
    ULong handle = VG_(di_notify_mmap)(address, may_be_own, descriptor);
    patch_set(&notifying, was_patched);
    /* From 3.22 on, the core puts off a separate debug file until the first question about an object. */
    for (const DebugInfo *info = VG_(next_DebugInfo)(NULL); handle && info; info = VG_(next_DebugInfo)(info))
        VG_(has_CF_info)(VG_(DebugInfo_get_text_avma)(info));
    VG_(client_envp) = environment;
    return handle;
}

/* Keeps a new mapping from the core, which reads a file as soon as it has seen both its code and its data. Of
 * the tool's own file only the data is held back. Its code cannot wait, because the core soon hands a page in
 * the middle of it to the program, and would then no longer recognise it. */
static ULong notify_later(Addr address, Bool may_be_own, Int descriptor)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    bool is_own = may_be_own && segment->kind == SkFileV &&
                  segment->ino == VG_(am_find_nsegment)((Addr)notify_later)->ino;
    if (is_own && segment->hasW && !reader.reads_all)
        reader.own_data = address;
    else if (is_own || reader.reads_all)
        return notify_now(address, may_be_own, descriptor);
    return 0;
}

static void restore_protection(const NSegment *segment)
{
    UInt protection = (segment->hasR ? VKI_PROT_READ : 0) | (segment->hasW ? VKI_PROT_WRITE : 0) |
                      (segment->hasX ? VKI_PROT_EXEC : 0);
    VG_(am_notify_mprotect)(segment->start, segment->end + 1 - segment->start, protection);
}

typedef ARRAY(NSegment) Segments;

/* Tells the core that this object's segments in a range have the protection with which they were loaded. Only
 * the core's record of them changes, and what that was is added to `real`. Returns false if the range does
 * not start with such a segment. */
static bool pretend_as_loaded(const Object *object, Address start, Address end, UInt protection,
                              Segments *real)
{
    Address at = start;
    for (const NSegment *segment; at < end && (segment = VG_(am_find_nsegment)(at));) {
        if (segment->kind != SkFileC || segment->ino != object->inode)
            break;
        NSegment piece = *segment;
        piece.start = at;
        piece.end = segment->end < end ? segment->end : end - 1;
        array_push(real, piece);
        VG_(am_notify_mprotect)(at, piece.end + 1 - at, protection);
        at = piece.end + 1;
    }
    return at > start;
}

/* Shows the core an object's segments as the loader mapped them, since it makes no sense of data that has
 * been made read-only since. The core opens the file by its name, so that must still be the same file. */
static void read_object(Object *object, Address bias, Address mapped_up_to)
{
    if (!objects_is_at_its_path(object))
        return;
    Segments real = {0};
    ARRAY(Address) starts = {0};
    for (size_t i = 0; i < object->elf.segments.count; i++) {
        const LoadSegment *load = &object->elf.segments.items[i];
        Address start = VG_PGROUNDDN(load->offset + bias),
                end = VG_PGROUNDUP(load->offset + bias + load->size);
        if (start < mapped_up_to && pretend_as_loaded(object, start, end, load->protection, &real))
            array_push(&starts, start);
    }
    for (size_t i = 0; i < starts.count; i++)
        notify_now(starts.items[i], False, -1);
    for (size_t i = real.count; i-- > 0;)
        restore_protection(&real.items[i]);
    array_release(&real);
    array_release(&starts);
}

/* Has the core read the object with this code, and returns whether that is new. */
static bool read_at(Address address, Address mapped_up_to)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!segment || !segment->hasX)
        return false;
    if (segment->ino == VG_(am_find_nsegment)((Addr)read_at)->ino) {
        Addr own_data = reader.own_data;
        reader.own_data = 0;
        return own_data && notify_now(own_data, True, -1);
    }
    Mapping *mapping = objects_mapping(address);
    if (mapping->is_shown_to_core || mapping->object->generated)
        return false;
    mapping->is_shown_to_core = true;
    read_object(mapping->object, mapping->bias, mapped_up_to);
    return true;
}

/* A trace is right as far as the first object that the core has not read, so each round reads one more. */
static UInt trace_after_reading(ThreadId tid, Addr *addresses, UInt capacity, Addr *sps, Addr *fps,
                                const void *registers, Addr stack_top)
{
    patch_set(&tracing, false);
    UInt count;
    for (bool is_new = true; is_new;) {
        count = VG_(get_StackTrace_wrk)(tid, addresses, capacity, sps, fps, registers, stack_top);
        is_new = false;
        for (UInt i = 0; i < count && !is_new; i++)
            is_new = read_at(addresses[i], UINTPTR_MAX);
    }
    patch_set(&tracing, true);
    return count;
}

/* If the stack pointer is bad, as after an overflow, a crash message names one place and takes no trace. */
static const HChar *describe_after_reading(DiEpoch epoch, Addr address, const InlIPCursor *cursor)
{
    patch_set(&describing, false);
    if (read_at(address, UINTPTR_MAX)) /* its symbols do not exist in an earlier epoch */
        epoch = VG_(current_DiEpoch)();
    const HChar *text = VG_(describe_IP)(epoch, address, cursor);
    patch_set(&describing, true);
    return text;
}

void core_reader_start(void)
{
    /* gdb's users ask the core about any address, and --require-text-symbol has it search each object. */
    enum { NO_STOP_FOR_GDB = 999999999 };
    reader.reads_all = VG_(clo_vgdb_error) < NO_STOP_FOR_GDB || VG_(sizeXA)(VG_(clo_req_tsyms)) > 0;
    patch_set(&finding_line, true);
    patch_set(&comparing, finding_line.is_applied);
    patch_set(&tracing, !reader.reads_all);
    patch_set(&describing, tracing.is_applied);
    patch_set(&notifying, tracing.is_applied || reader.reads_all);
}

void core_reader_note_mapping(const Mapping *mapping, Address mapped_up_to)
{
    if (!mapping->object->symbols.has_wrappers || reader.reads_all || !notifying.is_applied)
        return;
    reader.reads_all = true;
    patch_set(&tracing, false);
    patch_set(&describing, false);
    Address newest = mapping->start;
    Int count;
    Addr *starts = VG_(get_segment_starts)(SkFileC, &count);
    for (Int i = 0; i < count; i++)
        read_at(starts[i], starts[i] == newest ? mapped_up_to : UINTPTR_MAX);
    host_release(starts);
}
