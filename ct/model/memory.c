#include "model/memory.h"

enum { ARENA_BLOCK = 256 * 1024, ALIGNMENT = 8 };

void *memory_grow(void *items, size_t *capacity, size_t item_size)
{
    *capacity = *capacity ? 2 * *capacity : 4;
    return host_resize(items, *capacity * item_size);
}

void *memory_keep(size_t size)
{
    static char *next;
    static size_t left, total;
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > ARENA_BLOCK / 4)
        return host_reserve(size, PAGES_SPARSE);
    if (size > left) {
        /* Only a run that has already needed much pays for clearing a huge page. */
        bool is_large = total >= HOST_HUGE_PAGE / 2;
        left = is_large ? HOST_HUGE_PAGE : ARENA_BLOCK;
        next = host_reserve(left, is_large ? PAGES_HOT : PAGES_SPARSE);
        total += left;
    }
    next += size;
    left -= size;
    return next - size;
}

char *memory_keep_text(const char *text, size_t length)
{
    return __builtin_memcpy(memory_keep(length + 1), text, length);
}
