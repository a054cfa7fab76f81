/* Parallel loops with a dynamic schedule. Between them, the threads spin at a barrier. */
#include <stdio.h>
#include <stdlib.h>

static int is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return 0;
    return number > 1;
}

int main(int count, char **arguments)
{
    long primes = 0;
    for (int round = count > 1 ? atoi(arguments[1]) : 1; round > 0; round--) {
#pragma omp parallel for schedule(dynamic, 100) reduction(+ : primes)
        for (int number = 0; number < 10000; number++)
            primes += is_prime(number);
    }
    printf("%ld\n", primes);
}
