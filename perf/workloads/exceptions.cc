// Throws through frames that have destructors, so that most of the time goes to unwinding.
#include <cstdio>
#include <stdexcept>
#include <string>

__attribute__((noinline)) static size_t descend(int depth)
{
    std::string guard(20 + depth, 'x');
    if (depth == 0)
        throw std::runtime_error("bottom");
    return descend(depth - 1) + guard.size();
}

int main()
{
    int caught = 0;
    for (int round = 0; round < 20000; round++) {
        try {
            descend(round % 12);
        } catch (const std::exception &) {
            caught++;
        }
    }
    std::printf("%d\n", caught);
}
