/* Small conveniences over Valgrind's core, and the model's host interface. */
#include "tool/valgrind/core.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_vkiscnums.h"

#include "model/memory.h"

enum { ADVISE_UNUSED = 4, ADVISE_HUGE_PAGES = 14, ADVISE_SMALL_PAGES = 15 };

void *host_allocate(size_t size)
{
    return VG_(calloc)("ctrace", 1, size);
}

void *host_resize(void *memory, size_t size)
{
    return VG_(realloc)("ctrace", memory, size);
}

void host_release(void *memory)
{
    VG_(free)(memory);
}

/* A huge page must be aligned to its size, so this takes one too many and gives back the two ends. */
static void *reserve_huge_pages(size_t size)
{
    char *pages = host_reserve(size + HOST_HUGE_PAGE, PAGES_SPARSE);
    size_t before = VG_ROUNDUP(pages, HOST_HUGE_PAGE) - (Addr)pages;
    if (before)
        host_unreserve(pages, before);
    host_unreserve(pages + before + size, HOST_HUGE_PAGE - before);
    core_syscall(__NR_madvise, (Addr)pages + before, size, ADVISE_HUGE_PAGES, 0);
    return pages + before;
}

void *host_reserve(size_t size, PageUse use)
{
    if (use == PAGES_HOT)
        return reserve_huge_pages(VG_ROUNDUP(size, HOST_HUGE_PAGE));
    SysRes result = VG_(am_mmap_anon_float_valgrind)(VG_PGROUNDUP(size));
    if (sr_isError(result))
        host_fail("out of memory or addresses; raise any limit from ulimit -v or -d, lower --max-contexts, "
                  "or simulate a smaller cache");
    /* The start stays in small pages, so that a short run does not pay for clearing a huge one. */
    if (use == PAGES_SPARSE)
        core_syscall(__NR_madvise, sr_Res(result), size, ADVISE_SMALL_PAGES, 0);
    else if (size > 2 * (size_t)HOST_HUGE_PAGE)
        core_syscall(__NR_madvise, sr_Res(result) + HOST_HUGE_PAGE / 2, size - HOST_HUGE_PAGE / 2,
                     ADVISE_HUGE_PAGES, 0);
    return (void *)sr_Res(result);
}

void host_unreserve(void *pages, size_t size)
{
    VG_(am_munmap_valgrind)((Addr)pages, VG_PGROUNDUP(size));
}

void core_release_unused_stack(void)
{
    /* The core looks at the pattern in the lowest page, to warn before the stack overflows. */
    enum { MARGIN = 4 * VKI_MAX_PAGE_SIZE };
    Addr here = (Addr)__builtin_frame_address(0), start = VG_(am_find_nsegment)(here)->start;
    if (here - start > 2 * MARGIN && here - start <= (Addr)VG_(clo_valgrind_stacksize))
        core_syscall(__NR_madvise, start + MARGIN, VG_PGROUNDDN(here - start - 2 * MARGIN), ADVISE_UNUSED, 0);
}

_Noreturn void host_fail(const char *reason)
{
    core_warn("cannot go on: %s", reason);
    VG_(exit)(1);
}

typedef ARRAY(char) Text;

static void append(HChar character, void *text)
{
    array_push((Text *)text, character);
}

static void append_escaped(HChar character, void *text)
{
    char escape[8] = {character};
    if ((UChar)character < ' ' || character == 0x7f)
        VG_(sprintf)(escape, "\\x%02x", (UInt)character);
    for (const char *next = escape; *next; next++)
        append(*next, text);
}

static char *format_through(void (*sink)(HChar, void *), const char *format, va_list arguments)
{
    Text text = {0};
    VG_(vcbprintf)(sink, &text, format, arguments);
    append('\0', &text);
    return text.items;
}

char *core_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = core_vformat(format, arguments);
    va_end(arguments);
    return text;
}

char *core_vformat(const char *format, va_list arguments)
{
    return format_through(append, format, arguments);
}

char *core_format_escaped(const char *format, va_list arguments)
{
    return format_through(append_escaped, format, arguments);
}

void core_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = core_format_escaped(format, arguments);
    va_end(arguments);
    VG_(umsg)("ctrace: %s\n", text);
    host_release(text);
}

/* The kernel reads the mask before it refuses the operation, and reports a fault instead of raising one. */
static bool kernel_can_read(Addr address)
{
    enum { NO_OPERATION = 99 };
    Addr mask = VG_ROUNDDN(address, sizeof(vki_sigset_t));
    return sr_Err(core_syscall(__NR_rt_sigprocmask, NO_OPERATION, mask, 0, sizeof(vki_sigset_t))) !=
           VKI_EFAULT;
}

/* A mapping can reach past the end of its file, where any access raises SIGBUS. The last answer for read-only
 * memory is kept, since a program names the same constants in request after request. */
static bool is_within_file(const NSegment *segment, Addr address)
{
    static struct {
        ULong device, inode, offset;
    } known;
    ULong offset = segment->offset + (address - segment->start);
    if (!segment->hasW && known.device == segment->dev && known.inode == segment->ino &&
        offset <= known.offset)
        return true;
    if (!kernel_can_read(address))
        return false;
    if (!segment->hasW)
        known = (typeof(known)){segment->dev, segment->ino, offset};
    return true;
}

static bool is_accessible(Addr start, SizeT size, UInt protection)
{
    if (start + size < start || !VG_(am_is_valid_for_client)(start, size, protection))
        return false;
    for (Addr end = start + size; start < end;) {
        const NSegment *segment = VG_(am_find_nsegment)(start);
        start = segment->end < end ? segment->end + 1 : end;
        if (segment->kind == SkFileC && !is_within_file(segment, start - 1))
            return false;
    }
    return true;
}

void core_copy_text(char *buffer, SizeT size, const char *text)
{
    enum { MOST_CONTINUATION_BYTES = 3 };
    SizeT length = VG_(strnlen)(text, size - 1);
    for (int i = 0; i < MOST_CONTINUATION_BYTES && length && (text[length] & 0xc0) == 0x80; i++)
        length--;
    VG_(memcpy)(buffer, text, length);
    buffer[length] = '\0';
}

bool core_is_readable(Addr start, SizeT size)
{
    return is_accessible(start, size, VKI_PROT_READ);
}

bool core_is_writable(Addr start, SizeT size)
{
    return is_accessible(start, size, VKI_PROT_WRITE);
}

bool core_is_text(Addr start, SizeT limit)
{
    for (Addr at = start; at - start <= limit; at++) {
        if ((at == start || VG_IS_PAGE_ALIGNED(at)) && !core_is_readable(at, 1))
            return false;
        if (!*(const char *)at)
            return true;
    }
    return false;
}
