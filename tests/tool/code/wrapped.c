/* Wraps a function of this program and one of the C library, in the way of valgrind.h. Under Valgrind it prints
 * `101 1042`. Built with -DLIBRARY it has the wrappers alone, and with -DHOST it loads those from its argument
 * after it has called both functions once. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <valgrind/valgrind.h>

#ifndef HOST
static long call_original(OrigFn original, long argument)
{
    long result;
    CALL_FN_W_W(result, original, argument);
    return result;
}

long I_WRAP_SONAME_FNNAME_ZU(NONE, same)(long value)
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    return 100 + call_original(original, value);
}

long I_WRAP_SONAME_FNNAME_ZU(libcZdsoZa, atol)(const char *text)
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    return 1000 + call_original(original, (long)text);
}
#endif

#ifndef LIBRARY
__attribute__((noipa)) long same(long value)
{
    return value;
}

int main(int count, char **arguments)
{
    long (*volatile parse)(const char *) = atol;
    if (count > 1 && (same(1) != 1 || parse("42") != 42 || !dlopen(arguments[1], RTLD_NOW)))
        return 1;
    printf("%ld %ld\n", same(1), parse("42"));
}
#endif
