// Inlined functions that other units cannot call, and to which GCC therefore gives no linkage name.
#define INLINE __attribute__((always_inline))

volatile long sink;

namespace shop {
INLINE static inline void count(int amount) { sink = amount; }

namespace {
struct Till {
    struct Drawer;
    INLINE inline void open();
};

struct Till::Drawer {
    INLINE void open() { sink = 2; }
};

void Till::open()
{
    sink = 3;
    Drawer().open();
}
} // namespace

extern "C" INLINE inline void plain() { sink = 4; }

__attribute__((noinline)) void run(int amount)
{
    [&]() INLINE { sink = 5; }();
    if (amount) {
        auto twice = [&]() INLINE {
            sink = 6;
            sink = 7;
        };
        twice();
    }
    count(amount);
    Till().open();
    plain();
}
} // namespace shop

int main(int count, char **)
{
    shop::run(count);
    return 0;
}
