/* Each function is called once, with values that test_call_values.py knows. Each uses its arguments, so that
 * no compiler leaves them out. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define TRACED __attribute__((noinline))
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")

enum colour { RED, GREEN = 5, BLUE = -2 };
typedef const char *text;
struct pair {
    int whole;
    float part;
};
struct mixed {
    double real;
    long whole;
};
struct large {
    long words[4];
};

volatile long sink;
volatile double real_sink;

TRACED long v_integers(signed char tiny, short small, int usual, unsigned long large, bool flag, char letter)
{
    USE(tiny);
    USE(small);
    USE(large);
    USE(flag);
    USE(letter);
    return usual - 1L;
}

TRACED enum colour v_enums(enum colour named, enum colour negative, enum colour other)
{
    USE(negative);
    USE(other);
    return named;
}

TRACED double v_floats(float single, int between, double twice, double huge)
{
    USE(between);
    real_sink = single;
    real_sink = huge;
    return twice * 2;
}

TRACED const char *v_strings(const char *plain, text escaped, char *cut, const char *none,
                             const uint8_t *data)
{
    USE(escaped);
    USE(cut);
    USE(none);
    USE(data);
    return plain + 1;
}

TRACED void v_bad_pointers(const char *wild, const char *at_edge, int *number)
{
    USE(wild);
    USE(at_edge);
    USE(number);
}

TRACED int v_many(int a, int b, int c, int d, int e, int f, int g, const char *h, double x, short i)
{
    USE(h);
    real_sink = x;
    return a + b + c + d + e + f + g + i;
}

TRACED float v_many_floats(double a, double b, double c, double d, double e, double f, double g, double h,
                           double i, int n, float j)
{
    return (float)(a + b + c + d + e + f + g + h + i + n) + j;
}

TRACED struct large v_records(struct pair pair, int after_pair, struct mixed mixed, double after_mixed,
                              struct large large, long after_large)
{
    real_sink = pair.part + mixed.real + after_mixed;
    large.words[0] = pair.whole + after_pair + mixed.whole + after_large;
    return large;
}

/* Its first statement changes an argument, and it overwrites a string. */
TRACED int v_changes(int n, char *buffer)
{
    n += 10;
    buffer[0] = 'X';
    USE(n);
    return n * 3;
}

TRACED static int v_local(int n, const char *name)
{
    USE(name);
    return n * n;
}

TRACED int v_tail(int n)
{
    return v_local(n + 1, getenv("NAME"));
}

#ifdef __x86_64__
TRACED __int128 v_wide(__int128 wide, long double extended, int last)
{
    real_sink = (double)extended;
    return wide + last;
}
#endif

int main(int count, char **arguments)
{
    (void)arguments;
    char long_text[200] = {0}, buffer[] = "abc";
    memset(long_text, 'x', 79);
    strcat(long_text, "\xc3\xa9 and more");
    char *page = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page + 4093, "end", 3);
    mprotect(page + 4096, 4096, PROT_NONE);

    sink = v_integers(-3, -300, -70000 * count, -1UL, true, 'a');
    sink = v_enums(GREEN * count, BLUE, 7);
    real_sink = v_floats(0.1f, 4, -2.5 * count, 1e300);
    sink = *v_strings(getenv("NAME"), "a\"b\\\n\t\x01 ;", long_text, NULL, (uint8_t *)0x40);
    v_bad_pointers((char *)0x10, page + 4093, (int *)0x20);
    sink = v_many(count, 2, 3, 4, 5, 6, 7, "eighth", 0.5, -9);
    real_sink = v_many_floats(count, 2, 3, 4, 5, 6, 7, 8, 9.5, 10, 0.25f);
    sink = v_records((struct pair){1, 2}, 3, (struct mixed){4, 5}, 6.5, (struct large){{7}}, 8).words[0];
    sink = v_changes(count, buffer);
    sink = v_local(count + 1, buffer);
    sink = v_tail(count + 5);
#ifdef __x86_64__
    sink = (long)v_wide(-((__int128)1 << 100), 1.5L, count);
#endif
    return 0;
}
