/* Arithmetic on the x87 unit, mixed with calls. */
#include <math.h>
#include <stdio.h>

__attribute__((noinline)) static long double term(long double x)
{
    return sqrtl(x) / (1 + x * x) + logl(x);
}

int main(void)
{
    long double sum = 0;
    for (int i = 1; i < 5000000; i++)
        sum += term(i);
    printf("%.10Lg\n", sum);
}
