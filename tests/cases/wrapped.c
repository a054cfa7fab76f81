/* Valgrind runs a wrapper in the place of `original`, and the wrapper calls the real one twice.
 * True tree: main;original (5 calls), under which the real one runs 10 times. */
#include <valgrind/valgrind.h>
#include "case.h"

FRAME long original(long value)
{
    burn(1000);
    return value + 1;
}

long I_WRAP_SONAME_FNNAME_ZU(NONE, original)(long value)
{
    OrigFn real;
    VALGRIND_GET_ORIG_FN(real);
    for (int i = 0; i < 2; i++)
        CALL_FN_W_W(value, real, value);
    return value;
}

int main(void)
{
    long value = 0;
    for (int i = 0; i < 5; i++)
        value = original(value);
    CHECK(value == 10);
    return 0;
}
