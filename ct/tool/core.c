/* Small conveniences over Valgrind's core, and the model's host interface. */
#include "tool/core.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_vkiscnums.h"

#include "model/memory.h"

enum { ADVISE_HUGE_PAGES = 14, ADVISE_SMALL_PAGES = 15, HUGE_PAGE = 2 << 20 };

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

void *host_reserve(size_t size, PageUse use)
{
    if (use == PAGES_HOT) {
        size = VG_ROUNDUP(size, HUGE_PAGE);
        Addr start = VG_ROUNDUP(host_reserve(size + HUGE_PAGE, PAGES_SPARSE), HUGE_PAGE);
        core_syscall(__NR_madvise, start, size, ADVISE_HUGE_PAGES, 0);
        return (void *)start;
    }
    SysRes result = VG_(am_mmap_anon_float_valgrind)(VG_PGROUNDUP(size));
    if (sr_isError(result))
        host_fail("out of memory; a lower --max-contexts needs less");
    /* The start stays in small pages, so that a short run does not pay for clearing a huge one. */
    if (use == PAGES_SPARSE)
        core_syscall(__NR_madvise, sr_Res(result), size, ADVISE_SMALL_PAGES, 0);
    else if (size > 2 * HUGE_PAGE)
        core_syscall(__NR_madvise, sr_Res(result) + HUGE_PAGE / 2, size - HUGE_PAGE / 2, ADVISE_HUGE_PAGES,
                     0);
    return (void *)sr_Res(result);
}

void host_unreserve(void *pages, size_t size)
{
    VG_(am_munmap_valgrind)((Addr)pages, VG_PGROUNDUP(size));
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
    char *text = format_through(append, format, arguments);
    va_end(arguments);
    return text;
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

bool core_is_readable(Addr start, SizeT size)
{
    return start + size >= start && VG_(am_is_valid_for_client)(start, size, VKI_PROT_READ);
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
