// As values.c, for what C++ adds.
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#define TRACED __attribute__((noinline))
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")

enum class Mode : unsigned char { slow, fast = 200 };

struct Empty {
};

// Small enough for registers, but its destructor makes it go by a hidden pointer.
struct Owner {
    long value;
    ~Owner()
    {
        USE(value);
    }
};

struct Holder {
    Owner owner;
};

struct Plain {
    long value;
    explicit Plain(long given) : value(given) {}
    Plain(const Plain &) = default;
};

struct Base {
    virtual ~Base() = default;
};

struct v_Derived : virtual Base {
    TRACED explicit v_Derived(int size)
    {
        USE(size);
    }
};

volatile long sink;

namespace shop
{
struct Till {
    long total;
    TRACED bool v_method(int count, const int &price, Mode mode);
};

bool Till::v_method(int count, const int &price, Mode mode)
{
    USE(mode);
    total += count * price;
    return total > 0;
}
} // namespace shop

TRACED std::string v_strings(const std::string &shorter, std::string longer, std::string_view view, int last)
{
    return shorter + longer.substr(0, last) + std::string(view);
}

TRACED Holder v_hidden(Empty, int first, Owner owner, Plain plain, const std::vector<int> &list, int last)
{
    return Holder{{first + owner.value + plain.value + static_cast<long>(list.size()) + last}};
}

template <typename... Types> TRACED long v_pack(Types... rest)
{
    return (rest + ...);
}

TRACED int v_throws(int n)
{
    if (n > 0)
        throw std::runtime_error("no");
    return n;
}

int main(int count, char **)
{
    shop::Till till{0};
    int price = 7 * count;
    sink = till.v_method(3 * count, price, static_cast<Mode>(200 * count));
    std::string_view view = std::string_view(std::getenv("NAME")).substr(0, 3);
    sink = v_strings(std::string("a\0b", 3), std::string(100, 'y'), view, 2 * count).size();
    sink = v_hidden({}, count, Owner{2}, Plain(3), {}, 4 * count).owner.value;
    sink = v_pack(count, 2L * count);
    v_Derived derived(9 * count);
    try {
        sink = v_throws(count);
    } catch (const std::exception &) {
    }
}
