/* Products of matrices through OpenBLAS, which picks its code by what CPUID says. */
#include <cblas.h>
#include <stdio.h>

enum { SIZE = 1000, ROUNDS = 5 };

static double a[SIZE * SIZE], b[SIZE * SIZE], c[SIZE * SIZE];

int main(void)
{
    for (int i = 0; i < SIZE * SIZE; i++) {
        a[i] = i % 7;
        b[i] = i % 11;
    }
    for (int round = 0; round < ROUNDS; round++)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, SIZE, SIZE, SIZE, 1, a, SIZE, b, SIZE, 1, c,
                    SIZE);
    printf("%g\n", c[SIZE + 1]);
}
