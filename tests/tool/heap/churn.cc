// Allocates and frees at random, many times from each place, and prints its own count of the five events of
// `churn`.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <new>

enum Kind { MALLOC, CALLOC, TAIL_CALL, ALIGNED, REALLOC, NEW, NEW_ARRAY, NEW_NOTHROW, FAILS, KINDS };

static struct Slot {
    void *block;
    size_t size;
    Kind kind;
} slots[500];

static size_t allocs, bytes, temporary, peak, live;
static Slot *newest;

static size_t random_below(size_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (state >> 33) % limit;
}

static void count_free(Slot *slot)
{
    temporary += slot == newest;
    live -= slot->size;
    *slot = Slot{};
    newest = slot == newest ? nullptr : newest;
}

static void count_allocation(Slot *slot, void *block, size_t size, Kind kind)
{
    *slot = Slot{block, size, kind};
    newest = slot;
    allocs++;
    bytes += size;
    peak = std::max(peak, live += size);
}

[[gnu::noipa]] static void *resize(void *block, size_t size)
{
    return realloc(block, size);
}

static void *allocate(Kind kind, size_t size)
{
    void *block;
    switch (kind) {
    case CALLOC:
        return calloc(size / 4, 4);
    case TAIL_CALL:
        return resize(nullptr, size);
    case ALIGNED:
        return posix_memalign(&block, 64, size) ? nullptr : block;
    case NEW:
        return operator new(size);
    case NEW_ARRAY:
        return operator new[](size);
    case NEW_NOTHROW:
        return operator new(size, std::nothrow);
    default:
        return malloc(size);
    }
}

static void release(Slot *slot)
{
    if (slot->kind == NEW_ARRAY)
        operator delete[](slot->block);
    else if (slot->kind >= NEW)
        operator delete(slot->block, slot->size);
    else
        free(slot->block);
    count_free(slot);
}

[[gnu::noipa]] static void churn(size_t too_much)
{
    for (int step = 0; step < 30000; step++) {
        Slot *slot = newest && !random_below(4) ? newest : &slots[random_below(500)];
        Kind kind = Kind(random_below(KINDS));
        size_t size = 4 + 4 * random_below(300);
        bool may_resize = slot->kind < NEW;
        if (kind == FAILS) {
            if (resize(may_resize ? slot->block : nullptr, too_much))
                abort();
        } else if (!slot->block) {
            count_allocation(slot, allocate(kind, size), size, kind);
        } else if (kind == REALLOC && may_resize) {
            void *block = resize(slot->block, size);
            count_free(slot);
            count_allocation(slot, block, size, kind);
        } else {
            release(slot);
        }
    }
}

int main()
{
    churn(SIZE_MAX - 100000);
    printf("%zu %zu %zu %zu %zu\n", allocs, bytes, temporary, peak, live);
}
