// Inlined calls several deep, through templates, a lambda and a member function.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace shop {
volatile long sink;

__attribute__((noinline)) void real_leaf(long value) { sink = value; }

__attribute__((always_inline)) inline void inner(long value)
{
    real_leaf(value);
    sink = sink + 1;
}

struct Till {
    __attribute__((always_inline)) void outer(int rounds)
    {
        for (int round = 0; round < rounds; round++)
            inner(round);
    }
};
} // namespace shop

int main(int count, char **)
{
    shop::Till().outer(1000 * count);
    std::map<std::string, int> prices;
    std::vector<int> numbers;
    for (int index = 0; index < 300; index++) {
        prices[std::to_string(index % 50)] += index;
        numbers.push_back(index * 7919 % 101);
    }
    std::sort(numbers.begin(), numbers.end(), [](int left, int right) { return left > right; });
    return prices.size() + numbers.size() != 350;
}
