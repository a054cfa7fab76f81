/* Functions whose parameters or results an optimiser changes. main calls each with its count of arguments, 1.
 */
#define TRACED __attribute__((noinline)) static

struct box {
    long unused, value;
};

volatile long sink;

TRACED long v_unused(long unused, long used)
{
    (void)unused;
    return used * 3;
}

TRACED long v_constant(long always_seven, long varies)
{
    sink = always_seven;
    return varies * always_seven;
}

TRACED long v_field(const struct box *box, long after)
{
    return box->value + after;
}

/* The constant is stored, so it has a location, and yet is not passed. */
TRACED long v_stored(long always_nine, long varies)
{
    __asm__ volatile("" : : "r"(&always_nine) : "memory");
    return varies + always_nine;
}

TRACED long v_ignored_result(long n)
{
    sink = n + 1000;
    return n * 5;
}

/* Others may call this one, so it keeps its parameters. Its callers here need not set the first. */
__attribute__((noinline)) long v_exported(long unused, long used)
{
    (void)unused;
    sink = used;
    return used + 1;
}

int main(int count, char **arguments)
{
    (void)arguments;
    struct box box = {0, count + 20};
    sink = v_unused(count + 100, count + 1);
    sink = v_constant(7, count + 2);
    sink = v_field(&box, count + 3);
    sink = v_stored(9, count + 6);
    v_ignored_result(count + 4);
    sink = v_exported(count + 200, count + 5);
    return 0;
}
