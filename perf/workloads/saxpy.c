/* A vectorised loop of fused multiplications and additions. */
#include <stdio.h>

enum { LENGTH = 4096, ROUNDS = 200000 };

float a[LENGTH], b[LENGTH];

__attribute__((noinline)) void saxpy(float k)
{
    for (int i = 0; i < LENGTH; i++)
        a[i] += k * b[i];
}

int main(void)
{
    for (int i = 0; i < LENGTH; i++)
        b[i] = i;
    for (int round = 0; round < ROUNDS; round++)
        saxpy(0.5f);
    printf("%g\n", a[9]);
}
