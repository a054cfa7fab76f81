/* Calls `measured` a million times; each call formats one number, a few hundred instructions. */
#include <stdio.h>

__attribute__((noipa)) int measured(int number)
{
    char text[16];
    return snprintf(text, sizeof text, "%d", number);
}

int main(void)
{
    long digits = 0;
    for (int i = 0; i < 1000000; i++)
        digits += measured(i);
    printf("%ld\n", digits);
}
