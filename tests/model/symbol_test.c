/* Under each name, a letter for each byte gives its part, and a space stands for SYMBOL_NAME. */
#include "common/symbol.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static uint8_t *parse(const char *name)
{
    uint8_t *parts = malloc(strlen(name) + 1);
    symbol_parse(name, parts);
    return parts;
}

static void expect(const char *name, const char *letters)
{
    static const char in_order[] = " RPDTBC";
    uint8_t *parts = parse(name);
    assert(strlen(letters) == strlen(name) && !parts[strlen(name)]);
    for (size_t i = 0; name[i]; i++)
        assert(parts[i] == 1 << (strchr(in_order, letters[i]) - in_order));
    free(parts);
}

static bool prints_as(const char *name, const char *printed)
{
    uint8_t *parts = parse(name);
    bool does = symbol_prints_as(name, parts, printed);
    free(parts);
    return does;
}

static void test_parts(void)
{
    /* clang-format off */
    expect("void std::sort<int*>(int*, int*) [clone .isra.0]",
           "RRRRR         DDDDDDPPPPPPPPPPPPBBBBBBBBBBBBBBBB");
    expect("std::__1::list<int>::size[abi:v1]() const &",
           "     DDDDD    DDDDD      DDDDDDDDPPPPPPPPPP");
    expect("bool operator< <int>(A<(1>2)>)",
           "RRRRR         DDDDDDPPPPPPPPPP");
    expect("run(int)::{lambda(A&)#2}::operator()(A&) const",
           "   DDDDD         DDDD   DDDDDDDDDDDDPPPPPPPPPP");
    expect("virtual thunk to A::f<int>()",
           "                     DDDDDPP");
    expect("<app::Big<u8> as core::Drop>::drop::h0123456789abcdef",
           "T        DDDDTTTTTTTTTTTTTTT      BBBBBBBBBBBBBBBBBBB");
    expect("app[1a2b3c4d]::<impl Eq for Id>::eq::<u8>",
           "   BBBBBBBBBB  TTTTTTTTTTTTT  T    DDDDDD");
    expect("work.part.0",
           "    CCCCCCC");
    expect("broken<name(",
           "            ");
    expect("<signal 3>",
           "          ");
    expect("", "");
    /* clang-format on */
}

static void test_printed_forms(void)
{
    const char *name = "int ns::Box<int, long>::get<4>(char const*) const";
    assert(prints_as(name, name) && prints_as(name, "ns::Box::get") && prints_as(name, "ns::Box::get<4>"));
    assert(prints_as(name, "ns::Box<...long>::get") && prints_as(name, "ns::Box::get(char...) const"));
    assert(!prints_as(name, "get") && !prints_as(name, "ns::Box") && !prints_as(name, "ns::Box::get<5>"));
    assert(!prints_as(name, "ns::...::get") && !prints_as(name, "ns::Box<...char>::get"));
    assert(!prints_as("run(int)::{lambda()#1}::operator()() const", "run") && !prints_as("run", ""));
}

static unsigned parameter_count(const char *name)
{
    uint8_t *parts = parse(name);
    unsigned count = symbol_parameter_count(name, parts);
    free(parts);
    return count;
}

static void test_parameter_counts(void)
{
    assert(parameter_count("main") == 0 && parameter_count("f()") == 0 && parameter_count("f(...)") == 0);
    assert(parameter_count("log(char const*, ...)") == 1);
    assert(parameter_count("A<int, int>::operator()(std::pair<int, long>, void (*)(int, ...)) const &") == 2);
    assert(parameter_count("run(int, int)::{lambda(A)#1}::operator()(A) const [clone .isra.0]") == 1);
}

/* The sanitizers watch for reads past the end of a name that stops anywhere. */
static void test_every_prefix(const char *name)
{
    for (size_t length = 0; length <= strlen(name); length++) {
        char *prefix = strndup(name, length);
        assert(prints_as(prefix, prefix) && parameter_count(prefix) <= 1);
        free(prefix);
    }
}

int main(void)
{
    test_parts();
    test_printed_forms();
    test_parameter_counts();
    test_every_prefix(
        "decltype (a) (anonymous namespace)::f(int)::{lambda(A<B>)#1}::operator()<x>(int) const");
    test_every_prefix("<<a[12345678]::B as C>::D as E>::f::<fn() -> u8>::h0123456789abcdef.llvm.1");
    return 0;
}
