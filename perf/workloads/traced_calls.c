/* Calls `measured` a million times, with a number and a string. It does little, so that the cost of tracing
 * it stands out from the noise. */
#include <stdio.h>

__attribute__((noipa)) int measured(int number, const char *text)
{
    unsigned hash = number;
    for (int i = 0; i < number % 16 && text[i]; i++)
        hash = hash * 31 + text[i];
    return (int)hash;
}

int main(void)
{
    long sum = 0;
    for (int i = 0; i < 1000000; i++)
        sum += measured(i, "a text of some length");
    printf("%ld\n", sum);
}
