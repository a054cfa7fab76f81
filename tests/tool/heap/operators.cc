// Every form of new and delete. With -DREPLACED the program has its own, which put a header before a block.
#include <cstdint>
#include <cstdlib>
#include <new>
#include <vector>

#define SCENE extern "C" __attribute__((noinline)) void

void *volatile kept;
volatile std::size_t too_much = SIZE_MAX / 2;

#ifdef REPLACED
__attribute__((noinline)) void *operator new(std::size_t size)
{
    char *start = static_cast<char *>(std::malloc(size + 16));
    if (!start)
        throw std::bad_alloc();
    return start + 16;
}

// The compiler inlines these here, so that only free is seen.
void operator delete(void *block) noexcept
{
    if (block)
        std::free(static_cast<char *>(block) - 16);
}

void operator delete(void *block, std::size_t) noexcept
{
    operator delete(block);
}
#endif

template <class T> T *keep(T *block)
{
    kept = block;
    return static_cast<T *>(kept);
}

struct Plain {
    char bytes[40];
};

struct alignas(128) Wide {
    char bytes[256];
};

SCENE plain_forms()
{
    delete keep(new Plain);
    delete[] keep(new Plain[2]);
    delete keep(new (std::nothrow) Plain);
    operator delete[](keep(new (std::nothrow) Plain[3]), std::nothrow);
    operator delete(keep(operator new(0)));
}

SCENE aligned_forms()
{
    delete keep(new Wide);
    delete[] keep(new Wide[2]);
    delete keep(new (std::nothrow) Wide);
    keep(new (std::nothrow) Wide[3]);
    operator delete(keep(operator new(5, std::align_val_t(64))), std::align_val_t(64));
}

// Without optimisation, the placement form is a real call of an `operator new`.
SCENE placement()
{
    static Plain room;
    keep(new (&room) Plain);
}

SCENE refused()
{
    if (operator new(too_much, std::nothrow))
        std::abort();
#ifndef NEVER_THROWS
    try {
        keep(operator new(too_much));
        std::abort();
    } catch (const std::bad_alloc &) {
    }
#endif
}

SCENE thrower()
{
    throw 1;
}

SCENE holder()
{
    std::vector<char> held(2 << 20);
    keep(held.data());
    thrower();
}

SCENE after_exceptions()
{
    keep(new Plain);
}

int main()
{
    plain_forms();
    placement();
    refused();
    try {
        holder();
    } catch (int) {
    }
    aligned_forms();
    after_exceptions();
}
